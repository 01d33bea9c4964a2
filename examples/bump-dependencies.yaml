description: Bump each outdated npm dependency on a branch of its own, mend what breaks, and review the result.

inputs:
  model: {default: claude/sonnet, description: The agent that mends.}
  profile: {default: focused, description: Who reviews.}
  most: {type: integer, default: 10, description: The most dependencies in one night.}

budget: {usd: 20}

steps:
  # npm outdated exits 1 when it finds something.
  - id: outdated
    run: npm outdated --json || test $? = 1
    with:
      schema:
        type: object
        additionalProperties: {type: object, required: [latest], properties: {latest: {type: string}}}

  # One dependency that cannot be bumped does not hold up the others.
  - id: bump
    name: "bump {{dependency}}"
    for_each: steps.outdated.data.map(name, name)
    as: dependency
    if: index < inputs.most
    concurrency: 3
    continue_on_error: true
    steps:
      - id: wanted
        set:
          version: steps.outdated.data[dependency].latest

      # Clean-up removes the worktree, so a resume must make it again.
      - id: tree
        reuse: false
        uses: worktree.add
        with:
          branch: "bump/{{dependency}}-{{steps.wanted.version}}"
          existing: true

      - id: work
        cwd: "{{steps.tree.dir}}"
        steps:
          - id: install
            run: npm install {{dependency}}@{{steps.wanted.version}}
            retry: {max: 2, delay: 10s}

          # The first round only tests, so a bump that breaks nothing needs no agent.
          - id: mend
            repeat: {until: steps.test.status == "passed", max: 3}
            steps:
              - id: fix
                if: round.previous != null
                uses: agent.run
                with:
                  model: "{{inputs.model}}"
                  access: write
                  prompt: |
                    {{dependency}} was upgraded to {{steps.wanted.version}}, and the tests now fail. Adapt this project
                    to the new version. Keep the upgrade, and do not weaken a test.

                    {{tail round.previous.test.stdout 60}}
                    {{tail round.previous.test.stderr 60}}
              - id: test
                run: npm test
                timeout: 15m

          - id: commit
            uses: git.commit
            with:
              message: Bump {{dependency}} to {{steps.wanted.version}}

          - id: review
            if: steps.mend.rounds > 1
            workflow: review
            with:
              subject: "{{steps.commit.commit}}"
              profile: "{{inputs.profile}}"
              fail_on: major
    finally:
      # The branch stays. What was never committed is saved under a ref.
      - id: remove
        uses: worktree.remove
        with: {branch: "{{steps.tree.branch}}", keep_branch: true, force: true}

  - id: sorted
    set:
      ready: steps.bump.items.filter(b, b.status == "passed").map(b, b.tree.branch)
      stuck: "steps.bump.items.filter(b, b.error != null).map(b, {'dependency': b.item, 'reason': b.error.message})"

  - assert: size(steps.sorted.stuck) == 0
    message: "{{length steps.sorted.stuck}} of the bumps need a person."

outputs:
  ready: steps.sorted.ready
  stuck: steps.sorted.stuck

reports:
  text: |
    {{#each outputs.ready}}
    ready  {{this}}
    {{/each}}
    {{#each outputs.stuck as |bump|}}
    stuck  {{bump.dependency}}: {{bump.reason}}
    {{/each}}

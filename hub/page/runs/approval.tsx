import { useState } from "preact/hooks";
import type { Question } from "../../../engine/record/result.ts";
import { api, post } from "../data/api.ts";
import { useAction } from "../data/hooks.ts";
import { Problem } from "../parts/notices.tsx";

/** It is no form, so that Enter in the comment approves nothing. */
export function Approval({ run, question: { path, message } }: { run: string; question: Question }) {
  const [comment, setComment] = useState("");
  const { isBusy, error, perform } = useAction();
  const answer = (approved: boolean) => () =>
    perform(() => post(api`/runs/${run}/approve`, { step: path, approved, comment }));
  return (
    <section class="notice approval" data-tone="warn" aria-label={`Approval of ${path}`}>
      <strong>{path} waits for you</strong>
      <div class="verbatim">{message}</div>
      <div class="inline">
        <input
          aria-label="Comment"
          placeholder="Any comment"
          value={comment}
          onInput={(event) => setComment(event.currentTarget.value)}
        />
        <button type="button" class="primary" disabled={isBusy} onClick={answer(true)}>
          Approve
        </button>
        <button type="button" disabled={isBusy} onClick={answer(false)}>
          Reject
        </button>
      </div>
      <Problem title="The answer was not taken" error={error} />
    </section>
  );
}

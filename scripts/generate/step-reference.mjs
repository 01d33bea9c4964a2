const INTRODUCTION = `# Step types

What \`uses\` can name, with the values that each takes under \`with\` and the fields that it gives. Every step also has
\`status\` and \`error\`. \`flow list steps NAME\` prints the same for one type, plugins included.

This page is written by \`npm run generate\`, from the step types' own declarations.
`;

export function stepReference(types, { shell, outline }) {
  const describe = ({ name, description, input, output, effects, spends, timeout }) => {
    const traits = [
      effects === false && "It has no effects, so tests and dry runs call it.",
      spends && "It spends, so it is under the budget.",
      timeout && `Its timeout is ${timeout} by default.`,
    ];
    return [
      `## ${name}`,
      [description.replace(/\.?$/, "."), ...traits].filter(Boolean).join(" "),
      table("`with`", outline(input, { asInput: true, depth: 1 })),
      table("Field", outline(output)),
    ]
      .filter(Boolean)
      .join("\n\n");
  };
  const families = [...new Set(types.map(({ name }) => familyOf(name)))];
  const index = families.map((family) => {
    const links = types
      .filter(({ name }) => familyOf(name) === family)
      .map(({ name }) => `[${name}](#${name.replace(".", "")})`);
    return `- ${links.join(", ")}`;
  });
  return `${[[INTRODUCTION, "- [run](#run)", ...index].join("\n"), ...[shell, ...types].map(describe)].join("\n\n")}\n`;
}

function familyOf(name) {
  return name.split(".")[0];
}

function table(title, rows) {
  const cell = (text) => text.replaceAll("|", "\\|").replaceAll("<", "&lt;").replace(/\s+/g, " ");
  const lines = rows.map(({ name, type, description }) => `| \`${name}\` | ${cell(type)} | ${cell(description)} |`);
  return rows.length === 0 ? "" : [`| ${title} | Type | Meaning |`, "|---|---|---|", ...lines].join("\n");
}

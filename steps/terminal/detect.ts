import { defineStep } from "../../engine/step-type.ts";
import { closed } from "../../tools/schema.ts";
import { detectBackend } from "../../tools/terminals/detect.ts";
import { sessionFields, target } from "./schema.ts";

export default defineStep({
  name: "terminal.detect",
  description: "Finds the tmux or cmux server that the other terminal steps would use, and changes nothing.",
  input: closed({ backend: target.backend }, ["backend"]),
  output: closed({ backend: sessionFields.backend }),

  async run({ backend }, context) {
    return { backend: (await detectBackend(context, backend)).name };
  },
});

import { flag, text, withDefault } from "../../tools/schema.ts";

export const approveHooks = withDefault(flag("Let wt run the project's hooks that you have not approved."), false);
export const mergedInto = text("Commits whose work this branch has, even squashed, count as saved.");

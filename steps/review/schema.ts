// What several of the review's steps take or give.
import { text } from "../../tools/schema.ts";

export const changeInput = text("`change` from review.scope.");
export const dirInput = text("`dir` from review.checkout.");
export const answerSchema = { type: "object", description: "The schema of the agents' answers." } as const;

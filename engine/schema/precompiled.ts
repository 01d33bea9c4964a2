import type { ValidateFunction } from "ajv";

/**
 * Validators by the JSON text of their schema. The build fills this in for the schemas that every run needs,
 * so that a plain workflow never loads ajv's compiler.
 */
export const precompiled = new Map<string, ValidateFunction>();

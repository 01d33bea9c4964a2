const MIB = 1024 * 1024;

export const LIMITS = {
  fileBytes: 4 * MIB,
  /** Keys and values in one file. */
  values: 500_000,
  writtenSteps: 10_000,
  stepRuns: 100_000,
  nesting: 32,
  /** Of YAML maps and lists. Each level of steps takes two, and their values need some of their own. */
  dataNesting: 128,
  /** Of a field that is read from a file. */
  fieldBytes: 16 * MIB,
  /** Linux's limit on one argument or environment variable, less room for the variable's name. */
  wordBytes: 128 * 1024 - 64,
};

export default {
  name: "acme.deploy",
  description: "Deploys.",
  input: {
    type: "object",
    properties: { stage: { enum: ["staging", "production"] }, replicas: { type: "integer", minimum: 1 } },
  },
  output: { type: "object", additionalProperties: false, properties: { url: { type: "string" } } },
  check: ({ replicas }) => (replicas > 10 ? [{ key: "replicas", message: "Ask for a quota above 10 replicas." }] : []),
  run: () => ({}),
};

inputs:
  profile: {enum: [quick, thorough], default: quick}
steps: [{run: "true"}]

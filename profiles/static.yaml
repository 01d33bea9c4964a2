description: Leaked secrets and conflict markers, with no model and no network
agents:
  - {name: secrets, check: secrets}
  - {name: conflict-markers, check: conflict-markers}

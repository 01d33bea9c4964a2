name: pasted
steps: []

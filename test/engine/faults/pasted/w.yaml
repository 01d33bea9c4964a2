```yaml
name: pasted
steps: []
```

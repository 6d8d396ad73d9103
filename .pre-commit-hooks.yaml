- id: mscompat-scan
  name: mscompat scan
  description: Find the lines that a MindSpore upgrade breaks. Give --from and --to in `args`.
  entry: mscompat scan
  language: python
  types_or: [python, jupyter]
  require_serial: true

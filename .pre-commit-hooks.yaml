- id: mscompat-scan
  name: mscompat scan
  description: Find the lines that a MindSpore upgrade breaks. Give --from and --to in `args`.
  entry: mscompat scan
  language: python
  types_or: [python, jupyter]
  require_serial: true
  # A project's own Python is often 3.9, and mscompat needs 3.11 or later.
  language_version: python3.11
  # A line that may behave differently does not fail the hook, and pre-commit would then hide it.
  verbose: true

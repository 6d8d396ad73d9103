"""What `discover` runs inside a target."""

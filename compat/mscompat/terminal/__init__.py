"""Results as lines of text, and progress while they are made."""

"""The command line. It parses and prints; the work is done elsewhere."""

from mscompat.cli.commands import main

__all__ = ["main"]

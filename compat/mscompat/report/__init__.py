"""Stored results as a page, Markdown and JUnit XML."""

"""Results of any command in one shape, from which the page, the Markdown and the JUnit XML are all made."""

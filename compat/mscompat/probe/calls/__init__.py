"""A program's calls of layers and operators, seen one by one, to find where a difference or a cost arises."""

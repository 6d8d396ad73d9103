"""`reduce`: from a whole project to a short script that shows the same difference."""

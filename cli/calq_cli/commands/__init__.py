"""One module for each group of commands. Each imports numerical packages only as it runs."""

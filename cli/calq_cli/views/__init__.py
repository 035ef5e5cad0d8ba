"""The answers of the API, laid out for a terminal of 80 columns."""

"""The results. Each has the keys of the command line's JSON as its attributes."""

"""From a typed table to the complete numbers that tests and distances need."""

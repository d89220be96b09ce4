"""The typed table: what each column is, what it is used for, and its values."""

"""Results in words, tables and figures. `present` is the way in."""

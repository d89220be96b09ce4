"""Races against peers. Each module has `RACES`, a job's name to a function that builds its race."""

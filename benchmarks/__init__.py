"""Timings and long simulations; run them from the repository's root."""

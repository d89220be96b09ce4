"""Populations to sample from, and the one replicate loop."""

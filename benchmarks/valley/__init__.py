"""The error rates of the valley test."""

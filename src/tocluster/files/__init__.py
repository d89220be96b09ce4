"""Bytes to cells as they were written, and back."""

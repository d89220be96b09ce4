"""What is fitted to rows and can then place new ones, and the geometry that it shares."""

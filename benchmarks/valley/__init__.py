"""The error rates of the valley test and the default clusterer."""

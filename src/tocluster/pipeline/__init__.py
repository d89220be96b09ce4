"""Prepare, test, reduce, cluster, select: the analysis that is both simulated and run."""

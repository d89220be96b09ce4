"""Files and frames become one validated `Dataset`."""

"""The studies of the two papers, computed afresh beside their published values."""

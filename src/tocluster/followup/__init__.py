"""What follows once there are clusters: outcomes, survival, markers and the table of a paper."""

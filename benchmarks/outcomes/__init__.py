"""What follows the clusters: outcomes, adjustment and replication."""

"""Outcomes, survival, Table 1 and replication, in words and figures."""

"""After a study: how many clusters, who is in which, and how far to trust them."""

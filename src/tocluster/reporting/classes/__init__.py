"""A latent class analysis in words, tables and figures."""

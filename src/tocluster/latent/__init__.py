"""Latent class and profile analysis."""

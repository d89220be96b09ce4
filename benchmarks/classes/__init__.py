"""Latent class analysis: its speed beside other programs, and its calibration."""

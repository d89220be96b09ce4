"""What every layer shares: errors, option checks, seeds, progress and the result base."""

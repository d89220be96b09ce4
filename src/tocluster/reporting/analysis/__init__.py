"""Words and figures for the results of `tocluster.analysis`, module for module."""

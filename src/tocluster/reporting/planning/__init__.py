"""Words and figures for the results of `tocluster.planning`, module for module."""

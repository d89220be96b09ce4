"""Words and figures for the results of `tocluster.simulation`, module for module."""

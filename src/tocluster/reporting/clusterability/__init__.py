"""Words and figures for the results of `tocluster.clusterability`, module for module."""

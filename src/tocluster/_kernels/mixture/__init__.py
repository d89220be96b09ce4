"""EM for mixtures (Dempster, Laird and Rubin 1977): one loop, and a likelihood for each kind.

Rows come in tiles, (sets, tiles, features, rows of a tile), padded with rows of no weight. A model
is a matrix with a row for each component:

    share, size, p means, p x width entries of its shape, then what `discrete` keeps

`width` is p with correlations (the lower triangle is used) and 1 without. A shape that all
components share is in the first row. Two more matrices have that layout: `ready`, the model as
the E step wants it, and `sums`, what the E step gathers for the M step.
"""

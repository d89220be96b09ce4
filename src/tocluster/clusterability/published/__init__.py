"""The tests of Adolfsson, Ackerman and Brownstein (2017): dip, Silverman and Hopkins."""

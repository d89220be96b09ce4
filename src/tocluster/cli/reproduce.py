"""`tocluster reproduce`."""

from cyclopts import App

command = App(name="reproduce", help="The two papers' tables and figures, computed afresh.")
command.command(
    "tocluster.cli.reproduce_clusterability:command",
    name="clusterability",
    help="Tables 1 and 2 of Adolfsson, Ackerman and Brownstein (2017).",
)
command.command(
    "tocluster.cli.reproduce_power:command",
    name="power",
    help="Tables 1-3 and Figures 1-11 of Dalmaijer, Nord and Astle (2020).",
)

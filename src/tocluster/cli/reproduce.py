"""`tocluster reproduce`."""

from cyclopts import App

from tocluster.cli import reproduce_clusterability, reproduce_power

command = App(name="reproduce", help="The two papers' tables and figures, computed afresh.")
command.command(reproduce_clusterability.command, name="clusterability")
command.command(reproduce_power.command, name="power")

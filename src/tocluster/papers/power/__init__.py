"""The tables and figures of Dalmaijer, Nord and Astle (2020), computed afresh."""

from tocluster.papers.power.reproduction import PowerPaper, reproduce

__all__ = ["PowerPaper", "reproduce"]

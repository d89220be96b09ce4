"""The release, and the version of the JSON that results are saved in."""

__version__ = "0.2.0"

RESULT_FORMAT = 2

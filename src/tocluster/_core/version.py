"""The release, and the version of the JSON that results are saved in."""

__version__ = "0.1.0"

RESULT_FORMAT = 1

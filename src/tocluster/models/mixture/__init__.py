"""Finite mixtures of continuous, categorical and count features, with missing values."""

from tocluster.models.mixture.fitting import Fit, Fits, fit
from tocluster.models.mixture.form import COVARIANCES, Form
from tocluster.models.mixture.model import Mixture, completed, reports
from tocluster.models.mixture.rows import Rows
from tocluster.models.mixture.stack import Stack
from tocluster.models.mixture.starts import search, searches

__all__ = [
    "COVARIANCES",
    "Fit",
    "Fits",
    "Form",
    "Mixture",
    "Rows",
    "Stack",
    "completed",
    "fit",
    "reports",
    "search",
    "searches",
]

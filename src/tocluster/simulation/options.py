"""What describes a population: its keywords, flags, fields on the page and keys in a study file."""

from dataclasses import dataclass
from typing import Any

from tocluster._core.options import declare
from tocluster.simulation import readers
from tocluster.simulation.readers import matrix, numbers

SEPARATIONS = ("delta", "effects", "effect_rate", "centroids")
"""The ways to say how far apart the groups are."""
BY_GROUP = ("probabilities", "rates")
"""What each group answers, said outright."""


@dataclass(frozen=True, kw_only=True)
class PopulationOptions:
    """As given: None leaves an option to its default, which may follow from the others."""

    groups: Any = declare(
        None, "The number of equal groups; 2 by default.", label="Groups", value="2", read=numbers
    )
    weights: Any = declare(
        None,
        "Each group's share, such as 0.2,0.8 or 60/30/10; equal by default.",
        label="Shares",
        read=readers.shares,
    )
    n_features: Any = declare(
        None,
        "The number of variables that you will cluster on.",
        label="Features",
        value="10",
        read=numbers,
    )
    delta: Any = declare(
        None,
        "The distance between the nearest centres, in within-group SDs; 4 by default.",
        label="Separation Δ",
        value="4",
        read=numbers,
    )
    effects: Any = declare(
        None,
        "The difference between the groups on a feature, in SDs (Cohen's d): one for all, a list "
        "(0.3x20,0.5x12) or a preset such as published.",
        label="Cohen's d",
        value="1.3",
        read=readers.effects,
        signed=True,
    )
    effect_rate: Any = declare(
        None, "Effects that are exponentially distributed with this rate.", read=numbers
    )
    centroids: Any = declare(
        None, 'Each group\'s means, as "0,0;5,0" or a file.', read=matrix, signed=True
    )
    probabilities: Any = declare(
        None,
        'Each group\'s chance of a yes to each item, as "0.8x6;0.2x6" or a file. An item with more '
        "answers has a chance for each: 0.7/0.2/0.1.",
        label="Chance of a yes to each item",
        read=readers.probabilities,
    )
    rates: Any = declare(None, 'Each group\'s mean of each count, as "1,2;4,6".', read=matrix)
    dispersion: Any = declare(
        None,
        "Of these counts, whose variance is mean + dispersion x mean²; 0 (Poisson) by default.",
        read=numbers,
    )
    informative: Any = declare(
        None,
        "How many of the features differ between groups; all by default.",
        label="Features that differ",
        read=numbers,
    )
    direction: Any = declare(
        None,
        "The signs of the differences: same (the default) or alternating. With correlated features "
        "this can decide the answer.",
        label="Pattern of differences",
        choices={
            "": "Not sure: plan for higher on all, show both",
            "same": "Higher on all, as severity",
            "alternating": "Higher on some features, lower on others",
        },
    )
    layout: Any = declare(
        None,
        "Of three or more groups: line (the default for effects in one direction), equidistant "
        "or planar.",
        label="Layout of the groups",
        choices={"": "As the pattern implies"} | {x: x for x in ("line", "equidistant", "planar")},
    )
    distribution: Any = declare(
        None,
        "normal (the default), skewed, heavy-tailed, likert, binary, nominal or count.",
        label="Kind of features",
        read=readers.names,
        choices={
            "": "Normal",
            "skewed": "Skewed",
            "heavy-tailed": "Heavy-tailed",
            "likert": "Five-point items",
            "binary": "Yes or no items",
            "count": "Counts",
        },
    )
    categories: Any = declare(
        None, "The answers to a Likert or nominal item; 5 by default.", read=numbers
    )
    answers: Any = declare(
        None,
        "The share of each answer to the items, over all groups: 0.9,0.1, or a list for each "
        "feature with ; between.",
        read=matrix,
    )
    correlation: Any = declare(
        None,
        "Between features, within a group: a number, random, factor or a matrix.",
        label="Correlation",
        value="0",
        read=readers.correlation,
        signed=True,
    )
    strength: Any = declare(
        None, "The size of random (0.3) or factor (0.6) correlations.", read=numbers
    )
    factors: Any = declare(None, "The number of factors; 3 by default.", read=numbers)
    sd: Any = declare(None, "The features' SD, for all groups or for each.", read=numbers)
    covariance: Any = declare(None, "A matrix, instead of a correlation and an SD.", read=matrix)
    reliability: Any = declare(
        None,
        "The share of variance that is not measurement error, for all features or for each.",
        read=numbers,
    )
    missing: Any = declare(
        None,
        "The share of answers that will be missing, such as 0.1; none by default.",
        label="Missing answers",
        read=readers.missing_share,
        flag="missing_share",
    )
    sizes: Any = declare(None, "Group sizes: fixed (the default), or random as in recruitment.")
    uncertainty: Any = declare(
        None,
        "The standard error of the separation, as a share of it. Power is averaged over it.",
        read=numbers,
    )
    structure_seed: Any = declare(
        None, "Chooses random correlations, and the order of exponential effects.", read=numbers
    )
    shares_from: Any = None
    names: Any = None
    notes: Any = None

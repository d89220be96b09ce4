"""What a latent class analysis found, and its methods paragraph."""

import math

from tocluster._core.errors import option
from tocluster.latent.result import LatentClasses
from tocluster.reporting.classes import tables
from tocluster.reporting.classes.figures import class_charts
from tocluster.reporting.classes.profiles import glance
from tocluster.reporting.covariates import adjustment_methods, coincidence_blocks
from tocluster.reporting.data import describe_data
from tocluster.reporting.document import (
    Block,
    Caution,
    Fold,
    Heading,
    Headline,
    Paragraph,
    charts,
    describe,
    methods,
)
from tocluster.reporting.followup.markers import marker_blocks
from tocluster.reporting.followup.result import outcome_methods, outcomes_in_brief, outcomes_in_full
from tocluster.reporting.followup.table_one import table_one_blocks
from tocluster.reporting.references import citing
from tocluster.reporting.wording import count, listing, percent

_FEW_CASES = 10
_COVARIANCES = {
    "tied-diagonal": "uncorrelated, with the same variances in every class",
    "diagonal": "uncorrelated, with variances that differ between classes",
    "tied": "correlated, with the same covariances in every class",
    "full": "correlated, with covariances that differ between classes",
}
_FINDINGS = {
    "separated": ". The data hold groups with a valley between them.",
    "overlapping": ". Classes describe the data far better than one continuous group does.",
    "none": ", but a continuum fits as well{}: they may be slices of one group.",
    "undecided": ", but there are too few rows or items to tell classes from a continuum.",
}

charts.register(LatentClasses, class_charts)


@describe.register
def _describe(result: LatentClasses) -> list[Block]:
    return [
        Headline(_headline(result)),
        *map(Paragraph, filter(None, [_meaning(result)])),
        *map(Caution, _cautions(result)),
        *coincidence_blocks(result.coincides, "classes", result.data),
        *tables.fit_table(result),
        *glance(result),
        *outcomes_in_brief(result),
        *describe_data(result.data),
        Paragraph(f"{_model(result)} Rows are taken to be independent."),
        Fold(),
        *tables.how_fitted(result),
        *tables.estimates(result),
        *(tables.classification(result) if result.k > 1 else []),
        *tables.residuals(result),
        *outcomes_in_full(result),
        *marker_blocks(result),
        *table_one_blocks(result),
    ]


def _headline(result: LatentClasses) -> str:
    fixed, by = len(result.options.k) == 1, tables.CRITERIA[result.options.select]
    if result.k == 1:
        if not fixed and not any(row.sound for row in result.table[1:]):
            return "Only one class could be fitted: no model with more is sound (see ! below)."
        return "One class was fitted." if fixed else f"One class fits best, by {by}."
    shares = listing([percent(share) for share in result.shares])
    fitted = "were fitted" if fixed else f"fit best by {by}"
    finding = _FINDINGS[result.finding].format(" or better" * _behind(result))
    return f"{result.k} classes ({shares}) {fitted}{finding}"


def _meaning(result: LatentClasses) -> str:
    if result.k == 1:
        return (
            "The data do show groups, which this model misses: try the default analysis."
            if result.finding in ("separated", "overlapping") and len(result.table) > 1
            else ""
        )
    if result.finding == "overlapping":
        return "No valley was found between them, so they could be stretches of a curved continuum."
    if result.finding == "separated" and result.k > 2:
        return (
            "That does not make each class a group of its own: a group whose features are skewed "
            "or correlated takes several classes. The default analysis counts the separate groups."
        )
    if result.finding != "none":
        return ""
    return (
        "The criteria and the bootstrap test compare class models with each other, and reward "
        "further classes for the skew and the correlations of a single group too. "
        + (
            "By BIC alone the classes lead the continuum, but not by the wide margin that it takes "
            "to rule a continuum out. "
        )
        * (not _behind(result))
        + "The classes can serve to describe the data, but are not shown to be distinct kinds."
    )


def _behind(result: LatentClasses) -> bool:
    """Whether the single group has the better BIC."""
    return result.one_group.bic <= result.solution.bic


def _cautions(result: LatentClasses) -> list[str]:
    chosen, options, found = result.solution, result.options, list(result.data.cautions)
    if not chosen.identified:
        found.append(
            "This model is not identified: other estimates fit just as well, so do not interpret "
            "these. Use fewer classes, or more items."
        )
    elif not chosen.sound:
        found.append(
            "A class has collapsed onto a few rows or one value, so do not interpret this model. "
            f"Use fewer classes, a simpler {option('covariance')}, or declare a feature with few "
            f"values ordinal with {option('kinds')}."
        )
    elif result.flat:
        found.append(
            "These data do not pin every parameter down, so there are no standard errors. Fewer "
            "classes may do."
        )
    elif result.k > 1 and all(math.isnan(error) for error in result.estimates[0].errors):
        found.append("The model has too many parameters for standard errors to be computed.")
    if result.k > 1 and result.finding in ("separated", "overlapping") and _behind(result):
        freer = "continuous" in result.dataset.kinds.values() and options.covariance != "full"
        found.append(
            "This model fits no better than a continuum does, so its classes may not be the "
            "data's groups. Try "
            f"{option('covariance', 'full') if freer else 'the default analysis'}."
        )
    if not chosen.converged:
        found.append("The fit had not converged, which suggests that classes are hardly distinct.")
    if result.k > 1 and chosen.starts_reached == 1:
        more = option("starts", min(5 * options.starts, 10_000))
        found.append(f"Only one start reached this fit, so there may be a better one: try {more}.")
    if result.k > 1 and (cases := round(chosen.smallest_class * result.n)) < _FEW_CASES:
        found.append(
            f"The smallest class holds about {count(cases, 'case')}, which may be outliers. "
            "Its estimates and standard errors cannot be trusted."
        )
    if result.k > 1 and chosen.n_parameters >= result.n * len(result.data.features):
        found.append(
            f"This model has {chosen.n_parameters} parameters, and the data hold no more values "
            "than that, so its good fit means nothing. Use fewer classes."
        )
    elif len(options.k) > 1 and result.k == options.k[-1]:
        found.append(
            f"This is the most classes that were tried; a larger {option('k')} may fit better."
        )
    return found


def _model(result: LatentClasses) -> str:
    kinds, options = {feature.kind for feature in result.data.features}, result.options
    law = "Poisson" if options.counts == "poisson" else "negative binomial"
    normal = f"continuous features are normal and {_COVARIANCES[options.covariance]}"
    parts = {
        normal: "continuous" in kinds,
        "categorical features are independent, with a probability for each category": bool(
            kinds - {"continuous", "count"}
        ),
        f"counts are independent and {law}": "count" in kinds,
    }
    text = f"Within a class, {'; '.join(part for part, applies in parts.items() if applies)}."
    if result.missing_cells:
        text += (
            f" Missing values ({result.missing_cells:,}) are taken to be missing at random, and "
            "every observed value is used (full-information maximum likelihood)."
        )
    if result.design_effect > 1:
        text += " Sampling weights are scaled to sum to the number of cases."
    return text


@methods.register
def _methods(result: LatentClasses) -> list[Block]:
    options, chosen = result.options, result.solution
    profile = all(feature.kind == "continuous" for feature in result.data.features)
    classes = count(result.k, "class", "classes")
    parts = [
        f"We fit latent {'profile' if profile else 'class'} models with up to "
        f"{count(len(result.table), 'class', 'classes')} to {count(result.n, 'case')} and "
        f"{count(len(result.data.columns), 'feature')} by maximum likelihood, with tocluster "
        f"{result.version} ({count(options.starts, 'start')}, seed {result.seed}).",
        adjustment_methods(result.data),
        _model(result),
        "Each model is tested against that with one class fewer by the bootstrap likelihood-ratio "
        "test (McLachlan 1987)." * any(row.blrt for row in result.table),
        f"The model with {classes} is reported."
        if len(options.k) == 1
        else f"We select {classes} by {tables.CRITERIA[options.select]}"
        + ", allowing for the weights' design effect" * (result.design_effect > 1)
        + ".",
        f"Entropy is {chosen.entropy:.2f}, and standard errors are sandwich estimates."
        * (result.k > 1),
        "As a rival we fit one continuous group of any skew, tails and correlations, with latent "
        "traits behind any items (Lubke and Neale 2006).",
        {
            "separated": "A valley test finds separated groups.",
            "overlapping": "Classes describe the data far better, though no valley is found.",
            "none": "It describes the data as well, so classes may be slices of a continuum.",
            "undecided": "The data are too few to decide between the two.",
        }[result.finding],
        outcome_methods(result),
    ]
    text = " ".join(filter(None, parts))
    return [Heading("Methods"), *citing(text)]

"""The tables of a latent class analysis."""

import math

from tocluster._core.errors import option
from tocluster.latent.criteria import Criteria, OneGroup, Solution, effective
from tocluster.latent.estimates import Estimate
from tocluster.latent.result import LatentClasses
from tocluster.reporting.document import Block, Bullets, Heading, Paragraph, Table
from tocluster.reporting.wording import count, p_number, percent

CRITERIA = {"bic": "BIC", "sabic": "adjusted BIC", "aic": "AIC", "blrt": "the bootstrap test"}
LARGE_RESIDUAL = 3.84
_MOST_ESTIMATES, _MOST_RESIDUALS = 150, 5
_SIDE_BY_SIDE = 4  # classes whose estimates and standard errors fit on one line


def one_group_text(group: OneGroup) -> str:
    """What the best single group is like."""
    if group.traits is None:
        return "features that correlate freely"
    return count(group.traits, "latent trait") if group.traits else "independent features"


def fit_table(result: LatentClasses) -> list[Block]:
    weighted, tested = result.design_effect > 1, any(row.blrt for row in result.table)
    by = "bic" if result.options.select == "blrt" else result.options.select

    def criteria(row: Criteria) -> list[str]:
        scores = [row.aic, row.bic, row.sabic]
        if weighted:
            scores.append(getattr(effective(row, result.n, result.design_effect), by))
        return [f"{row.log_likelihood:.2f}", str(row.n_parameters), *(f"{x:.1f}" for x in scores)]

    header = ["Classes", "Log-lik.", "Param.", "AIC", "BIC", "aBIC"]
    header += [f"Weighted {CRITERIA[by]}"] * weighted + ["Entropy", "Smallest"]
    header += ["BLRT p"] * tested + ["Starts"]
    rows = [
        [
            f"{row.k}{' *' * (row.k == result.k)}{' !' * (not row.sound)}",
            *criteria(row),
            *(_of_classes(row, tested) if row.k > 1 else []),
        ]
        for row in result.table
    ]
    rows.append(["Continuum", *criteria(result.one_group)])
    rows = [row + [""] * (len(header) - len(row)) for row in rows]
    return [Heading("Number of classes"), Table(header, rows), Bullets(_key(result))]


def how_fitted(result: LatentClasses) -> list[Block]:
    """The rest of the table's key."""
    options, key = result.options, []
    if any(row.blrt for row in result.table):
        finer = option("draws", 999)
        sooner = f" It stops once its answer at 0.05 is clear; {finer} gives finer p-values."
        key.append(
            "After ≤, no sample of the bootstrap test reached the data's likelihood ratio."
            + sooner * (options.draws is None)
        )
    if len(result.table) > 1:
        key.append(
            f"Of {count(options.starts, 'start')}, the most promising were run to convergence. "
            "Starts says how many of those reached the best log-likelihood."
        )
        key.append("Entropy runs from 0 to 1, where every case belongs clearly to one class.")
    return [Heading("More on the table"), Bullets(key)] if key else []


def _of_classes(row: Solution, tested: bool) -> list[str]:
    test = row.blrt
    pvalue = "" if test is None else "≤ " * (test.as_large == 0) + p_number(test.pvalue)
    starts = f"{row.starts_reached}/{row.starts_finished}"
    return [f"{row.entropy:.2f}", percent(row.smallest_class, 1), *[pvalue] * tested, starts]


def _key(result: LatentClasses) -> list[str]:
    options = result.options
    why = "as you asked" if len(options.k) == 1 else f"by {CRITERIA[options.select]}"
    key = [f"* is the chosen model, {why}. Lower AIC, BIC and adjusted BIC (aBIC) are better."]
    if result.design_effect > 1:
        key.append(
            f"With their unequal weights, the {result.n:,} cases are worth about "
            f"{result.n / result.design_effect:,.0f}. The weighted criterion allows for that, and "
            "is the one to choose by; the others do not, and tend to find too many classes."
        )
    key.append(
        "Continuum is the best single group of any skew, tails and correlations. Here it has "
        f"{one_group_text(result.one_group)}."
    )
    if any(row.blrt for row in result.table):
        key.append("BLRT is the bootstrap likelihood-ratio test against one class fewer.")
    for row in result.table:
        if not row.identified:
            key.append(
                f"! With {row.k} classes the model is not identified: so few items cannot tell its "
                f"{row.n_parameters} parameters apart, and other estimates fit just as well."
            )
        elif not row.sound:
            key.append(
                f"! With {row.k} classes, a class collapsed: it is empty, or shrank onto a few "
                "rows or onto one value. Its log-likelihood means nothing."
            )
    return key


def classification(result: LatentClasses) -> list[Block]:
    names = [f"Class {j}" for j in range(result.k)]
    rows = [
        [name, f"{size:,.0f}", *("" if math.isnan(x) else f"{x:.3f}" for x in own)]
        for name, size, own in zip(names, result.assigned, result.average_posteriors, strict=True)
    ]
    return [
        Heading("Average posterior probabilities"),
        Table(
            ["Likeliest", "Weighted cases" if result.design_effect > 1 else "Cases", *names], rows
        ),
        Paragraph(
            "Each line holds the cases whose likeliest class it is. Above 0.8 on the diagonal is "
            "usually taken as clear assignment."
        ),
    ]


def estimates(result: LatentClasses) -> list[Block]:
    binary = {one.name: one.levels[0] for one in result.data.features if one.kind == "binary"}
    shown = [one for one in result.estimates if binary.get(one.feature) != one.level]
    rows, previous = [], None
    for one in shown[:_MOST_ESTIMATES]:
        name, (values, errors) = (
            [one.feature * (one.feature != previous), _parameter(one)],
            cells(one),
        )
        if result.k <= _SIDE_BY_SIDE:
            rows.append([*name, *(" ".join(x).strip() for x in zip(values, errors, strict=True))])
        else:
            rows += [[*name, *values], *([["", "", *errors]] if any(errors) else [])]
        previous = one.feature
    header = ["Feature", "Parameter", *(f"Class {j}" for j in range(result.k))]
    lacking = [math.isnan(error) for one in shown for error in one.errors]
    notes = []
    if not all(lacking):
        notes.append("Robust standard errors are in brackets.")
        if any(lacking[result.k :]):
            notes.append("An estimate at its bound, such as a probability of 0 or 1, has none.")
    if len(shown) > _MOST_ESTIMATES:
        notes.append(
            f"{len(shown) - _MOST_ESTIMATES:,} more parameters are in the JSON output and in "
            "estimates_frame()."
        )
    table = Table(header, rows, "ll" + "r" * result.k)
    return [Heading("Estimates"), table, *([Paragraph(" ".join(notes))] if notes else [])]


def _parameter(estimate: Estimate) -> str:
    worded = {"probability": f"P({estimate.level})", "covariance": f"with {estimate.level}"}
    return worded.get(estimate.parameter, estimate.parameter)


def cells(estimate: Estimate) -> tuple[list[str], list[str]]:
    """The values and their errors, to three decimals where those show enough."""
    style, largest = "z.3f", max(map(abs, estimate.values))
    if estimate.parameter in ("mean", "variance", "covariance") and 0 < largest < math.inf:
        digits = math.floor(math.log10(largest))
        style = f"z.{min(max(3 - digits, 0), 3)}f" if -2 <= digits < 9 else ".2e"
    errors = ["" if math.isnan(error) else f"({error:{style}})" for error in estimate.errors]
    return [f"{value:{style}}" for value in estimate.values], errors


def residuals(result: LatentClasses) -> list[Block]:
    blocks: list[Block] = []
    if (fit := result.pattern_fit) and fit.df >= 0:
        blocks.append(
            Paragraph(
                f"Over all response patterns, G² = {fit.g_squared:,.2f} and χ² = "
                f"{fit.chi_squared:,.2f}, with {count(fit.df, 'degree')} of freedom."
                + " Most patterns are too rare for these to be tested."
                * fit.sparse
            )
        )
    if found := result.residuals:
        large = sum(one.value > LARGE_RESIDUAL for one in found)
        rows = [[one.first, one.second, f"{one.value:.2f}"] for one in found[:_MOST_RESIDUALS]]
        kinds = result.dataset.kinds
        continuous = large and kinds[found[0].first] == kinds[found[0].second] == "continuous"
        allow = f" With {option('covariance', 'tied')}, continuous features may correlate."
        meaning = ", so the classes account for the associations between the features."
        if large:
            meaning = (
                ". Such a pair is still associated within the classes, which the model rules out; "
                f"further classes may only be standing in for that.{allow * bool(continuous)}"
            )
        blocks += [
            Table(["Feature", "Feature", "Bivariate residual"], rows, "llr"),
            Paragraph(
                f"Of {count(len(found), 'pair')}, {large or 'none'} "
                f"{'is' if large < 2 else 'are'} above {LARGE_RESIDUAL}{meaning}"
            ),
        ]
    return [Heading("What the classes leave unexplained"), *blocks] if blocks else []

"""What is said of the published tests, whether one is shown or several."""

from collections.abc import Sequence

from tocluster.clusterability.published.dip import MOST_SIMULATED
from tocluster.clusterability.published.hopkins import Hopkins
from tocluster.clusterability.published.modality import ModalityTest
from tocluster.clusterability.published.settings import AS_RECORDED
from tocluster.clusterability.published.views import PublishedTest
from tocluster.reporting.data import preparation_methods
from tocluster.reporting.document import Block, Bullets, Caution, Heading, Quote
from tocluster.reporting.references import WORKS
from tocluster.reporting.wording import ADOLFSSON, count, listing, p_text

VIEWS = {
    "distances": "distances",
    "pca": "first component",
    "sparse-pca": "first sparse component",
    "curve": "curve's arc length",
    "curve-coordinate": "curve coordinate",
    "pooled": "pooled values",
}
_REFERENCES = {
    "dip": "Hartigan, J. A. and Hartigan, P. M. (1985). The dip test of unimodality. Annals of "
    "Statistics 13, 70–84.",
    "silverman": "Silverman, B. W. (1981). Using kernel density estimates to investigate "
    "multimodality. Journal of the Royal Statistical Society B 43, 97–99. Calibrated after Hall, "
    "P. and York, M. (2001), Statistica Sinica 11, 515–536.",
    "hopkins": "Hopkins, B. and Skellam, J. G. (1954). A new method for determining the type of "
    "distribution of plant individuals. Annals of Botany 18, 213–227.",
    "curve": "Hastie, T. and Stuetzle, W. (1989). Principal curves. Journal of the American "
    "Statistical Association 84, 502–516.",
}


def title(test: PublishedTest) -> str:
    """Such as "Dip on the first component"."""
    if not isinstance(test, ModalityTest):
        return "Hopkins"
    return f"{test.test.capitalize()} on the {view_name(test)}"


def view_name(test: ModalityTest) -> str:
    named = test.distance not in (None, "euclidean")
    return f"{test.distance} distances" if named else VIEWS[test.view]


def is_invalid(test: PublishedTest) -> bool:
    """Whether the paper advises against it; on one feature every view but distances is the data."""
    return ("curve" in test.name or "pooled" in test.name) and len(test.data.columns) > 1


def meaning(test: PublishedTest, alpha: float) -> str:
    """What the outcome says, in a few words."""
    rejected = test.pvalue <= alpha
    if not isinstance(test, ModalityTest):
        return "not uniform, be it one cloud or several" if rejected else "could be uniform"
    if test.modes > 1:
        return f"{'' if rejected else 'no sign of '}more than {test.modes} modes"
    if not rejected:
        return "no sign of a second mode"
    if test.test == "silverman":
        return "several modes, from groups or outliers"
    return "several modes, as groups would give"


def remarks(tests: Sequence[PublishedTest]) -> list[Block]:
    """Cautions, then how the tests were run, then the paper's guidance on them."""
    cautions = dict.fromkeys(text for test in tests for text in _cautions(test))
    notes = dict.fromkeys([*_preparation(tests), *(t for test in tests for t in _notes(test))])
    return [*map(Caution, cautions), Bullets([*notes, *_guidance(tests)])]


def _cautions(test: PublishedTest) -> list[str]:
    if not isinstance(test, ModalityTest):
        return []
    said = []
    if is_invalid(test):
        said.append(
            "The paper found the tests on pooled values unpredictable, so they count as invalid "
            "here: features that merely differ in scale or shape give modes, and groups can cancel."
            if test.view == "pooled"
            else "The paper found the tests on a principal curve invalid: they called one normal "
            "group clustered in 18% to 76% of its simulations."
        )
    if test.curve and not test.curve.converged:
        said.append(f"The principal curve did not converge in {test.curve.iterations:,} rounds.")
    if test.distance in AS_RECORDED and test.ties_spread:
        said.append(
            "Many distances are equal, so they were blurred by the gaps between their values. "
            "Coarse data can still leave modes in them that are no groups."
        )
    return said


def _preparation(tests: Sequence[PublishedTest]) -> list[str]:
    first = tests[0]
    scaled = {test.scale for test in tests}
    said = [] if scaled == {False} else ["Each feature was standardised."]
    if len(scaled) == 2:
        said = ["Each feature was standardised, but not for this kind of distance."]
    if encoded := preparation_methods(first.preparation):
        said.append(encoded)
    if any(test.ties_spread for test in tests):
        said.append(f"Tied values were spread over their rounding interval (seed {first.seed}).")
    if first.ties == "keep":
        said.append("Ties were kept: a heap of equal values can count as a mode.")
    for used in sorted({test.n_rows_used for test in tests} - {first.data.n_rows}):
        which = [title(test) for test in tests if test.n_rows_used == used]
        said.append(
            f"{listing(which)} used a random sample of {used:,} of the "
            f"{first.data.n_rows:,} rows (seed {first.seed})."
        )
    return [" ".join(said)] if said else []


def _notes(test: PublishedTest) -> list[str]:
    if isinstance(test, Hopkins):
        source = f"{test.resamples:,} shuffles" if test.resamples else "a beta distribution"
        return [
            "The Hopkins statistic is near 1 for clustered data and 0.5 for uniform data. It tests "
            "uniformity, which one normal cloud also fails, so it is no evidence of groups. Here "
            f"it compares {count(test.n_probes, 'row')} with as many uniform points, by distances "
            f"to the power {test.exponent:g}; its p-value comes from {source}."
        ]
    assert isinstance(test, ModalityTest)
    said = []
    if test.dip_error:
        said.append(
            f"The {test.n_values:,} distances were counted into fine bins, which lowers the dip by "
            f"at most {test.dip_error:.1g}."
        )
    if test.test == "dip" and test.resamples:
        scaled = f", scaled from {MOST_SIMULATED:,} values" * (test.n_values > MOST_SIMULATED)
        said.append(f"{title(test)}: p is from {test.resamples:,} uniform samples{scaled}.")
    if test.modes > 1:
        said.append(
            f"The Hall-York calibration covers one mode only, so Silverman's p-value for "
            f"{test.modes} modes is uncalibrated, and conservative."
        )
    if test.view == "sparse-pca":
        kept = f"{len(test.features):,} of {count(len(test.data.columns), 'feature')}"
        said.append(f"The sparse component keeps {kept}: {listing(test.features)}.")
    elif test.features:
        said.append(f"Gower's distance also takes in the categories of {listing(test.features)}.")
    if test.curve and test.curve.converged:
        said.append(f"The principal curve converged in {count(test.curve.iterations, 'round')}.")
    return said


def _guidance(tests: Sequence[PublishedTest]) -> list[str]:
    if all(isinstance(test, Hopkins) for test in tests):
        return []
    return [
        "Outliers or small clusters: Silverman's test and Hopkins count a few distant points, or a "
        "long tail, as a cluster. The dip ignores them, unless they are so far out that their "
        "distances stand apart. Choose by whether a few such rows would matter to you.",
        "Chains (lines, rings): only the dip on distances told one chain from several.",
        "Many dimensions: the tests on distances and on the first component held up to the 50 "
        "features that the paper tried. With far more features than rows, try sparse-pca.",
    ]


def methods_blocks(tests: Sequence[PublishedTest]) -> list[Block]:
    """A methods paragraph with the results, and its references."""
    results = listing([f"{_in_prose(test)}, {p_text(test.pvalue)})" for test in tests], most=20)
    text = [
        f"Following {ADOLFSSON}, clusterability was assessed with {results}.",
        *_preparation(tests),
        f"The tests were run with tocluster {tests[0].version}.",
    ]
    cited = [entry for key, entry in _REFERENCES.items() if any(key in t.name for t in tests)]
    return [
        Heading("Methods: the published tests"),
        Quote(" ".join(text)),
        Bullets([WORKS[ADOLFSSON], *cited]),
    ]


def _in_prose(test: PublishedTest) -> str:
    if isinstance(test, Hopkins):
        return f"the Hopkins statistic (exponent {test.exponent:g}, H = {test.statistic:.2f}"
    assert isinstance(test, ModalityTest)
    if test.test == "dip":
        return f"the dip test on the {view_name(test)} (D = {test.statistic:.3g}"
    modes = f"for more than {test.modes} modes " * (test.modes > 1)
    return (
        f"Silverman's test {modes}on the {view_name(test)} ({test.resamples:,} resamples, "
        f"critical bandwidth {test.statistic:.3g}"
    )

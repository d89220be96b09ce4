"""`classes`: latent class and profile analysis, with one continuous group as the rival."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from tocluster._core.errors import InputError, option
from tocluster._core.prose import count
from tocluster._core.result import recording_its_call
from tocluster._core.seeds import Seed, resolve_seed, stream
from tocluster.clusterability.continuum import single_group
from tocluster.clusterability.verdict import check
from tocluster.files.options import Listed
from tocluster.followup.design import Design
from tocluster.followup.follow import follow_up
from tocluster.followup.probabilities import ClassModel, Probabilities
from tocluster.latent import criteria, residuals
from tocluster.latent.estimates import estimates
from tocluster.latent.options import ClassOptions
from tocluster.latent.result import LatentClasses
from tocluster.models.mixture import Fit, Form
from tocluster.models.mixture.cases import Cases
from tocluster.models.mixture.errors import MOST_PARAMETERS, standard_errors
from tocluster.models.mixture.series import Series
from tocluster.pipeline.model import Model
from tocluster.pipeline.pipeline import Pipeline
from tocluster.pipeline.placing import Placing
from tocluster.preparation.encoding import Encoding
from tocluster.simulation.replicates import check_jobs, keeping_to_its_jobs
from tocluster.table.dataset import Dataset
from tocluster.table.reading import as_dataset

_STANDINGS = {"separated": "clusters", "overlapping": "classes"}


@recording_its_call
@keeping_to_its_jobs
def classes(
    data: Any,
    k: int | Iterable[int] = ClassOptions.k,
    *,
    covariance: str = ClassOptions.covariance,
    counts: str = ClassOptions.counts,
    starts: int = ClassOptions.starts,
    blrt: bool = ClassOptions.blrt,
    draws: int | None = ClassOptions.draws,
    select: str = ClassOptions.select,
    adjust: Listed | None = None,
    outcomes: Listed | None = None,
    survival: Listed | None = None,
    rng: Seed = 0,
    n_jobs: int = -1,
) -> LatentClasses:
    """Latent class and profile analysis of features of any kinds, as they were recorded.

    Parameters
    ----------
    data
        Whatever `read` takes or returns. Its missing values, weights and frequencies are used.
    k
        The numbers of classes to choose from; one number fixes it. The table starts at 1.
    covariance
        Of continuous features within a class: "tied-diagonal" (equal variances, no covariances),
        "diagonal" (variances differ), "tied" (equal covariances) or "full".
    counts
        The distribution of a count within a class: "negative-binomial" or "poisson".
    starts
        For each k. The best fifth run to convergence.
    blrt, draws
        Whether to run the bootstrap likelihood-ratio test, and on how many samples; by default as
        many as its answer at 0.05 needs.
    select
        What chooses k: "bic", "sabic", "aic" or "blrt".
    adjust
        Columns such as age, sex or site, whose effects are taken out of the features first.
    outcomes
        Columns to compare across the classes, allowing for misplaced rows. They are no features.
    survival
        The columns of a time and an event: `("days", "died")`, or `("days", "status=2")`.
    rng, n_jobs
        The seed, and the number of threads, which does not change the answer.

    Examples
    --------
    >>> classes("example:faithful", k=range(1, 3), blrt=False).to_frame()["bic"].round().tolist()
    [3056.0, 2355.0]
    """
    options = ClassOptions(
        k=k,  # type: ignore[arg-type]
        covariance=covariance,
        counts=counts,
        starts=starts,
        blrt=blrt,
        draws=draws,
        select=select,
    )
    design = Design.of(
        as_dataset(data), adjust=adjust, outcomes=outcomes, survival=survival, as_cases=False
    )
    dataset, seed, n_jobs = design.dataset, resolve_seed(rng), check_jobs(n_jobs)
    cases = Cases.of(dataset.values, dataset.features, dataset.weights, dataset.frequencies)
    series = _fitted(cases, options, seed)
    table = []
    for one in range(1, len(series.fits) + 1):
        tested = options.blrt and one > 1 and series.sound(one)
        test = series.test(one, seed, criteria.ALPHA, options.draws, n_jobs) if tested else None
        table.append(criteria.solution(series, one, test))
    fit = _by_share(series.fits[criteria.chosen(tuple(table), options.k, select, cases) - 1])
    estimable = table[fit.k - 1].sound and fit.n_parameters <= MOST_PARAMETERS
    errors = standard_errors(fit, cases) if estimable else None
    finding = check(dataset, rng=seed).finding
    settings = Pipeline(cluster="classes", covariance=covariance, k=(*options.k, max(fit.k, 2)))
    model = _model(dataset, fit, finding)
    model = replace(model, adjustment=design.adjustment, settings=settings.settings)
    labels, memberships = model.place(dataset.values)
    assigned, average_posteriors = residuals.average_posteriors(fit)
    probabilities = Probabilities(
        memberships, ClassModel(fit.form, dataset.values, dataset.features)
    )
    return LatentClasses(
        **follow_up(design, labels, model.k, lambda: probabilities, seed),
        k=fit.k,
        finding=finding,
        table=tuple(table),
        one_group=_one_group(cases, dataset, select),
        estimates=estimates(fit, errors, dataset.features),
        flat=estimable and errors is None,
        assigned=assigned,
        average_posteriors=average_posteriors,
        residuals=residuals.bivariate_residuals(fit, dataset.features),
        pattern_fit=residuals.pattern_fit(fit, cases.design_effect),
        n=cases.n,
        design_effect=cases.design_effect,
        missing_cells=int(cases.counts @ np.isnan(cases.rows.values).sum(axis=1)),
        options=options,
        seed=seed,
        model=model,
        labels=labels,
        memberships=memberships,
        names=model.names,
        rows=dataset.rows,
        data=dataset.summary,
        dataset=dataset,
    )


def _fitted(cases: Cases, options: ClassOptions, seed: int) -> Series:
    form = Form(options.covariance, overdispersed=options.counts != "poisson")
    if options.k[0] >= cases.n:
        raise InputError(
            f"{count(cases.n, 'case')} are too few for {options.k[0]} classes: "
            f"lower {option('k')}.",
            option="k",
        )
    if Series.fit(cases, form, 1, 1, stream(seed, 0)).fits[0].degenerate:
        raise InputError(
            "The covariances cannot be estimated: a feature follows from the others, as a total "
            "does, or there are too few rows for so many features. Leave such a feature out, or "
            f"use {option('covariance', 'tied-diagonal')}.",
            option="covariance",
        )
    most = max(k for k in options.k if k < cases.n)
    return Series.fit(cases, form, most, options.starts, stream(seed, 0))


def _by_share(fit: Fit) -> Fit:
    order = np.argsort(-fit.mixture.shares, kind="stable")
    return replace(fit, model=fit.mixture.reordered(order).packed(fit.rows.centre, fit.rows.units))


def _model(dataset: Dataset, fit: Fit, finding: str) -> Model:
    placing, names = Placing((), Encoding(), fit.mixture), tuple(map(str, range(fit.k)))
    return Model.fit(dataset.as_cases(), placing, _STANDINGS.get(finding, "segments"), names)[0]


def _one_group(cases: Cases, dataset: Dataset, by: str) -> criteria.OneGroup:
    """The best by the criterion that chooses the classes."""
    one = criteria.effective(criteria.criteria(0.0, 1, cases.n), cases.n, cases.design_effect)
    price = getattr(one, "bic" if by == "blrt" else by) / 2 * cases.design_effect
    group = single_group(cases.rows.values, dataset.features, cases.rows.weights, max(price, 1.0))
    fit = criteria.criteria(group.log_likelihood, group.n_parameters, cases.n)
    return criteria.OneGroup(**vars(fit), traits=group.traits)

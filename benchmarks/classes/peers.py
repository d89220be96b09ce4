"""Processor time beside StepMix, poLCA and mclust: `python -m benchmarks.classes.peers [PART ...]`.

It needs the stepmix package, and Rscript with poLCA and mclust on the PATH. Both sides use one
thread and as many starts; each line also says by how much our log-likelihood is the higher.
"""

import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

import tocluster as tc
from benchmarks.classes.samples import KINDS, sample
from tocluster.models.mixture import Form, search
from tocluster.models.mixture.cases import Cases
from tocluster.models.mixture.series import EXACT

FIXTURES = Path(__file__).parents[2] / "tests" / "fixtures"
STARTS, DRAWS = 20, 99


def _data(name):
    if name in KINDS:
        return sample(name, 500, 8, 3, np.random.default_rng(0))
    folder = "inputs" if name.startswith("lca") else "classes"
    return tc.read(name if ":" in name else FIXTURES / folder / f"{name}.csv")


def _timed(job, repeats=1):
    times = []
    for _ in range(repeats):
        start = time.process_time()
        answer = job()
        times.append(time.process_time() - start)
    return float(np.median(times)), answer


def _fit(data, k, covariance="diagonal"):
    rows = Cases.of(data.values, data.features).rows
    rng = np.random.default_rng(0)
    return search(rows, Form(covariance), k, rng, STARTS, None, *EXACT).log_likelihood


def _stepmix(data, k):
    from stepmix.stepmix import StepMix

    values, kind = data.values, "continuous"
    if data.features[0].categorical:
        values = np.column_stack([np.unique(x, return_inverse=True)[1] for x in values.T])
        kind = "binary" if values.max() == 1 else "categorical"
    model = StepMix(k, measurement=kind, n_init=STARTS, random_state=0, progress_bar=0)
    with warnings.catch_warnings(action="ignore"):
        return model.fit(values).score(values) * len(values)


def _in_r(values, library, call):
    """The time of `call` on the data frame d, and the number that it gives."""
    with tempfile.TemporaryDirectory() as folder:
        np.savetxt(Path(folder) / "d.txt", values)
        script = (
            f"suppressMessages(library({library})); d <- read.table('d.txt'); set.seed(1);"
            f"t <- system.time(x <- {call}); cat(t[1] + t[2], sprintf('%.4f', x))"
        )
        ran = subprocess.run(["Rscript", "-e", script], cwd=folder, capture_output=True, check=True)
    return tuple(map(float, ran.stdout.split()[-2:]))


def _line(job, ours, theirs, target):
    print(
        f"| {job} | {ours[0] * 1000:,.1f} ms | {theirs[0]:.2f} s | {theirs[0] / ours[0]:,.1f}x "
        f"| {target}x | {ours[1] - theirs[1]:+z.2f} |",
        flush=True,
    )


def fits():
    for name, k in [("carcinoma", 3), ("gss82", 3), ("lca_binary", 3), ("example:iris", 3)]:
        data = _data(name)
        ours = _timed(lambda data=data, k=k: _fit(data, k), 5)
        _line(f"{name}, {k} classes: StepMix", ours, _timed(lambda d=data, k=k: _stepmix(d, k)), 20)


def polca():
    for name, k in [("carcinoma", 3), ("gss82", 4), ("lca_binary", 3), ("likert", 3)]:
        data = _data(name)
        items = ", ".join(f"V{f + 1}" for f in range(len(data.features)))
        call = f"poLCA(cbind({items}) ~ 1, d, {k}, nrep={STARTS}, verbose=F, calc.se=F)$llik"
        theirs = _in_r(data.values - data.values.min(axis=0) + 1, "poLCA", call)
        _line(f"{name}, {k} classes: poLCA", _timed(lambda d=data, k=k: _fit(d, k), 5), theirs, 20)


def mclust():
    """mclust has one start, and so has our side here. Both test 2 and 3 classes."""
    models = {"EEI": "tied-diagonal", "VVI": "diagonal", "VVV": "full"}
    for name, model in [
        ("example:iris", "EEI"),
        ("example:faithful", "VVV"),
        ("continuous", "VVI"),
    ]:
        data = _data(name)
        call = (
            f"{{mclustBootstrapLRT(d, '{model}', nboot={DRAWS}, maxG=2, level=0.999, verbose=F);"
            f"Mclust(d, 3, '{model}', verbose=F)$loglik}}"
        )
        options = {"covariance": models[model], "starts": 1, "draws": DRAWS, "n_jobs": 1}
        ours = _timed(lambda d=data, o=options: tc.classes(d, 3, **o).solution.log_likelihood, 3)
        job = f"{name}, {model}, 1 to 3 classes, {DRAWS} draws: mclust"
        _line(job, ours, _in_r(data.values, "mclust", call), 2)


def whole():
    for name in ("carcinoma", "cheating", "lca_binary", "example:iris", "continuous"):
        data = _data(name)
        theirs = _timed(lambda data=data: [_stepmix(data, k) for k in range(1, 5)][-1])
        for blrt in (False, True):
            options = {"covariance": "diagonal", "starts": STARTS, "blrt": blrt, "n_jobs": 1}
            took, found = _timed(lambda d=data, o=options: tc.classes(d, range(1, 5), **o), 3)
            job = f"{name}, the whole call{' with its bootstrap' * blrt}: StepMix's fits"
            _line(job, (took, found.table[-1].log_likelihood), theirs, 10)


def table():
    for kind in KINDS:
        for k in (3, 6):
            data = sample(kind, 2000, 12, k, np.random.default_rng(0))
            took, found = _timed(lambda data=data: tc.classes(data, n_jobs=1))
            print(f"2,000 x 12, {kind}, {k} classes: {took:.1f} s (k = {found.k})", flush=True)


def main():
    for name in ("mixed", "continuous"):
        tc.classes(_data(name), 2)  # compiles
    print("| Job | Ours | Peer's | Ratio | Target | Log-likelihood |\n|---|--:|--:|--:|--:|--:|")
    with threadpool_limits(1):
        for part in (fits, polca, mclust, whole, table):
            if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
                part()


if __name__ == "__main__":
    main()

"""A pipeline in the words of a methods section."""

from collections.abc import Sequence

from tocluster.pipeline.pipeline import Pipeline
from tocluster.reporting.wording import listing

_REDUCERS = {
    "pca": "principal component analysis",
    "mds": "metric multidimensional scaling",
    "umap": "UMAP",
    "tsne": "t-SNE",
}
_SELECTIONS = {
    "silhouette": "the mean silhouette width (Rousseeuw 1987)",
    "fuzzy-silhouette": "the fuzzy silhouette (Campello and Hruschka 2006)",
    "bic": "BIC",
    "blrt": "bootstrap likelihood-ratio tests of each k against one fewer",
    "valleys": "the rule that a valley of low density lies between every two clusters",
}


def candidates_text(ks: Sequence[int]) -> str:
    """Candidate k in prose: "2 to 8", or "2, 4 and 6"."""
    if len(ks) > 2 and ks[-1] - ks[0] == len(ks) - 1:
        return f"{ks[0]} to {ks[-1]}"
    return listing([str(k) for k in ks])


def rule_text(pipeline: Pipeline) -> str:
    """What counts as finding groups."""
    level, threshold = f"at α = {pipeline.alpha:g}", pipeline.step_options.get("threshold")
    return {
        "valley-or-classes": (
            f"tocluster's valley test {level} and, where that finds none, by comparing a mixture "
            "of classes with the best single group"
        ),
        "valley": f"tocluster's valley test {level}",
        "silhouette": f"a mean silhouette width of at least {threshold}",
        "calibrated-silhouette": (
            f"the silhouette, tested {level} against one normal group with the same covariance"
        ),
        "bic": "the BIC of a Gaussian mixture against that of one component",
        "blrt": f"the bootstrap likelihood-ratio test of two latent classes against one {level}",
    }.get(pipeline.rule, f"the {pipeline.rule} test {level}")


def selection_text(pipeline: Pipeline) -> str:
    """What chooses k."""
    if pipeline.assigns_classes:
        return (
            "counting the parts between valleys of low density, and any overlapping classes that "
            "describe the data, or one part, far better than one group does"
        )
    return _SELECTIONS.get(pipeline.selection, pipeline.selection)


def clusterer_text(pipeline: Pipeline) -> str:
    """The clusterer, with the settings that concern it."""
    own = pipeline.step_options.get
    details = {
        "valley-mixture": "Student components, joined wherever no valley divides them",
        "kmeans": f"{own('starts')} k-means++ starts",
        "gmm": f"{own('covariance')} covariance",
        "classes": f"{own('covariance')} covariance of any continuous features",
        "cmeans": "m = 2",
        "ward": own("neighbors") and f"along the {own('neighbors')}-nearest-neighbour graph",
    }.get(str(pipeline.cluster))
    return pipeline.clusterer.title + (f" ({details})" if details else "")


def pipeline_sentence(pipeline: Pipeline) -> str:
    """The whole analysis in a few sentences, in the present tense."""
    parts = [
        "Features are standardised." if pipeline.scale else "Features are used in their own units.",
        f"Whether there are groups is decided by {rule_text(pipeline)}.",
    ]
    if pipeline.min_group is not None:
        share = pipeline.min_group < 1
        size = (
            f"{100 * pipeline.min_group:g}% of the rows" if share else f"{pipeline.min_group} rows"
        )
        parts.append(f"A group holds at least {size}.")
    if isinstance(pipeline.reduce, str):
        dimensions = pipeline.step_options["dimensions"]
        name = _REDUCERS.get(pipeline.reduce, pipeline.reduce)
        parts.append(f"The data are reduced to {dimensions} dimensions by {name}.")
    elif pipeline.reduce is not None:
        parts.append(f"The data are transformed by {pipeline.to_dict()['reduce']}.")
    clustering = f"The clustering method is {clusterer_text(pipeline)}"
    if pipeline.clusterer.finds_k:
        parts.append(f"{clustering}, which finds its own number of clusters.")
    elif pipeline.k is None:
        parts.append(f"{clustering}, with k chosen by {selection_text(pipeline)}.")
    elif pipeline.fixed:
        parts.append(f"{clustering}, with k = {pipeline.candidates[0]}.")
    elif len(pipeline.candidates) == 1:
        parts.append(f"{clustering}, with k = {pipeline.candidates[0]} if there are groups.")
    else:
        ks = candidates_text(pipeline.candidates)
        parts.append(f"{clustering}, with k chosen from {ks} by {selection_text(pipeline)}.")
    return " ".join(parts)

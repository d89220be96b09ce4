"""A paragraph to be quoted, with the works that it cites."""

from tocluster.reporting.document import Block, Bullets, Heading, Quote
from tocluster.reporting.wording import ADOLFSSON, DALMAIJER

WORKS = {
    ADOLFSSON: (
        "Adolfsson A, Ackerman M, Brownstein NC (2017). To cluster, or not to cluster: how to "
        "answer the question. Published as: To cluster, or not to cluster: an analysis of "
        "clusterability methods. Pattern Recognition 88:13–26 (2019)."
    ),
    "Bakk and Vermunt 2016": (
        "Bakk Z, Vermunt JK (2016). Robustness of stepwise latent class modeling with continuous "
        "distal outcomes. Structural Equation Modeling 23:20–31."
    ),
    "Campello and Hruschka 2006": (
        "Campello RJGB, Hruschka ER (2006). A fuzzy extension of the silhouette width criterion "
        "for cluster analysis. Fuzzy Sets and Systems 157:2858–2875."
    ),
    DALMAIJER: (
        "Dalmaijer ES, Nord CL, Astle DE (2020). Statistical power for cluster analysis. "
        "Published in BMC Bioinformatics 23:205 (2022)."
    ),
    "Hennig 2007": (
        "Hennig C (2007). Cluster-wise assessment of cluster stability. Computational Statistics "
        "and Data Analysis 52:258–271."
    ),
    "Lubke and Neale 2006": (
        "Lubke G, Neale MC (2006). Distinguishing between latent classes and continuous factors: "
        "resolution by maximum likelihood? Multivariate Behavioral Research 41:499–532."
    ),
    "McLachlan 1987": (
        "McLachlan GJ (1987). On bootstrapping the likelihood ratio test statistic for the number "
        "of components in a normal mixture. Applied Statistics 36:318–324."
    ),
    "Rousseeuw 1987": (
        "Rousseeuw PJ (1987). Silhouettes: a graphical aid to the interpretation and validation "
        "of cluster analysis. Journal of Computational and Applied Mathematics 20:53–65."
    ),
}


_OWN = ("valley", "single group")
_NOT_REVIEWED = (
    "tocluster's own methods (the valley test, the default clusterer and the comparison with one "
    "group) have not been peer reviewed; its manual describes them and their simulated error rates "
    "(docs/methods.md)."
)


def citing(text: str) -> list[Block]:
    """`text` as a quotation that owns up to our own methods, and the works that it cites."""
    cited = [work for key, work in WORKS.items() if key in text]
    quote = Quote(f"{text} {_NOT_REVIEWED}" if any(word in text for word in _OWN) else text)
    return [quote, Heading("References"), Bullets(cited)] if cited else [quote]

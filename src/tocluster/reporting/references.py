"""The works that methods paragraphs cite."""

from tocluster.reporting.document import Block, Bullets, Heading
from tocluster.reporting.wording import ADOLFSSON, DALMAIJER

_WORKS = {
    ADOLFSSON: (
        "Adolfsson A, Ackerman M, Brownstein NC (2017). To cluster, or not to cluster: how to "
        "answer the question."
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


def references(text: str) -> list[Block]:
    """The works that `text` cites."""
    return [Heading("References"), Bullets([work for key, work in _WORKS.items() if key in text])]

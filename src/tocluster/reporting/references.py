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
    "Rousseeuw 1987": (
        "Rousseeuw PJ (1987). Silhouettes: a graphical aid to the interpretation and validation "
        "of cluster analysis. Journal of Computational and Applied Mathematics 20:53–65."
    ),
}


def references(text: str) -> list[Block]:
    """The works that `text` cites."""
    return [Heading("References"), Bullets([work for key, work in _WORKS.items() if key in text])]

"""The verdict in words."""

from tocluster.clusterability.verdict import Verdict
from tocluster.reporting.document import Block, Headline, describe
from tocluster.reporting.wording import p_text


def verdict_blocks(verdict: Verdict) -> list[Block]:
    """The answer and its evidence, without the account of the data."""
    answer = "Evidence" if verdict.clusterable else "No evidence"
    return [Headline(f"{answer} of separated groups (valley test, {p_text(verdict.pvalue)}).")]


@describe.register
def _describe(verdict: Verdict) -> list[Block]:
    return verdict_blocks(verdict)

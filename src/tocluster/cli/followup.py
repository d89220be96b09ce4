"""The options that adjust the features, and that compare other columns across clusters."""

from tocluster._core.options import declared
from tocluster.cli.flags import Flags, flags
from tocluster.followup.options import AdjustOptions, FollowUpOptions


@flags("The verdict", declared(AdjustOptions))
class AdjustFlags(Flags):
    pass


@flags("Covariates and outcomes", declared(FollowUpOptions))
class FollowUpFlags(Flags):
    pass

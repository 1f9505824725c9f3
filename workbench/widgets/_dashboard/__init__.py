"""The pages that ``workbench dashboard`` serves, for people who write no code."""

from workbench.widgets._dashboard.scoring import ScoringDashboard
from workbench.widgets._dashboard.training import TrainingDashboard
from workbench.widgets._transfers import Transfers

__all__ = ["ScoringDashboard", "TrainingDashboard", "limit_uploads"]


def limit_uploads(megabytes: int | None) -> None:
    """For every view in this kernel, since those inside a dashboard take uploads too."""
    Transfers.most_megabytes = megabytes

"""Models whose score is a weighted sum of the columns."""

from workbench.models._linear.logistic import LogisticRegression
from workbench.models._linear.regression import LinearRegression, Ridge

__all__ = ["LinearRegression", "LogisticRegression", "Ridge"]

"""Turning columns into numbers that a model can learn from, as scikit-learn transformers."""

from workbench.preprocessing._category_encoders import (
    FrequencyEncoder,
    OneHotEncoder,
    OrdinalEncoder,
)
from workbench.preprocessing._target_encoder import TargetEncoder

__all__ = ["FrequencyEncoder", "OneHotEncoder", "OrdinalEncoder", "TargetEncoder"]

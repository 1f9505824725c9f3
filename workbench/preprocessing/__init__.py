"""Turning columns into numbers that a model can learn from, as scikit-learn transformers."""

from workbench.preprocessing._category_encoders import (
    FrequencyEncoder,
    OneHotEncoder,
    OrdinalEncoder,
)
from workbench.preprocessing._date_features import DateFeatures
from workbench.preprocessing._hashed_tfidf import HashedTfidf
from workbench.preprocessing._imputer import SimpleImputer
from workbench.preprocessing._quantile_transformer import QuantileTransformer
from workbench.preprocessing._scalers import MinMaxScaler, RobustScaler, StandardScaler
from workbench.preprocessing._table_encoder import TableEncoder
from workbench.preprocessing._target_encoder import TargetEncoder
from workbench.preprocessing._text_embedder import TextEmbedder

__all__ = [
    "DateFeatures",
    "FrequencyEncoder",
    "HashedTfidf",
    "MinMaxScaler",
    "OneHotEncoder",
    "OrdinalEncoder",
    "QuantileTransformer",
    "RobustScaler",
    "SimpleImputer",
    "StandardScaler",
    "TableEncoder",
    "TargetEncoder",
    "TextEmbedder",
]

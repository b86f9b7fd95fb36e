"""Estimators for scikit-learn, which the extra `em-explorer[sklearn]` installs."""

from em_core.sklearn.mixture_model import MixtureModel
from em_core.sklearn.segmenter import Segmenter

__all__ = ["MixtureModel", "Segmenter"]

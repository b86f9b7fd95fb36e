"""Expectation-maximisation for mixtures and hidden Markov models."""

from em_core.analysis.assessment.enumeration import enumerate_classes
from em_core.analysis.choosing.choice import Choice, select
from em_core.analysis.choosing.verdict import Verdict
from em_core.analysis.resampling.ratio_test import likelihood_ratio_test
from em_core.analysis.resampling.stability import stability
from em_core.analysis.standard_errors import StandardErrors, standard_errors
from em_core.data.ordering import order_rows
from em_core.data.reading.options import AmbiguousInput
from em_core.data.reading.reader import read_table
from em_core.engine.compilation import Compilation
from em_core.engine.fit import MOST_OPTIMA, fit
from em_core.engine.result import Result
from em_core.engine.run import run
from em_core.engine.starts import START_METHODS
from em_core.engine.variants import VARIANTS
from em_core.engine.warm_up import is_compiled, warm_up
from em_core.errors import InputError
from em_core.families.binomial import Binomial
from em_core.families.box_cox import BoxCox
from em_core.families.known import Known
from em_core.families.ordinal import Ordinal
from em_core.families.parameter import Parameter
from em_core.families.params import Params
from em_core.families.prior import Prior, Variational
from em_core.families.regression import Regression
from em_core.families.screening import TAILS
from em_core.families.structures import STRUCTURES, structure_named, structures_for
from em_core.families.von_mises import VonMises
from em_core.family_names import family_titles
from em_core.findings import Finding
from em_core.latent.hidden_markov import HiddenMarkov
from em_core.latent.mixture import Mixture
from em_core.models.fitted import Fitted
from em_core.segments.finding import FoundSegments, find_segments
from em_core.segments.profiles import profile
from em_core.segments.segmentation import Segmentation, segment
from em_core.writing.export import export
from em_core.writing.saved_model import load_model, save_model

__all__ = [
    "MOST_OPTIMA",
    "START_METHODS",
    "STRUCTURES",
    "TAILS",
    "VARIANTS",
    "AmbiguousInput",
    "Binomial",
    "BoxCox",
    "Choice",
    "Compilation",
    "Finding",
    "Fitted",
    "FoundSegments",
    "HiddenMarkov",
    "InputError",
    "Known",
    "Mixture",
    "Ordinal",
    "Parameter",
    "Params",
    "Prior",
    "Regression",
    "Result",
    "Segmentation",
    "StandardErrors",
    "Variational",
    "Verdict",
    "VonMises",
    "enumerate_classes",
    "export",
    "family_titles",
    "find_segments",
    "fit",
    "is_compiled",
    "likelihood_ratio_test",
    "load_model",
    "order_rows",
    "profile",
    "read_table",
    "run",
    "save_model",
    "segment",
    "select",
    "stability",
    "standard_errors",
    "structure_named",
    "structures_for",
    "warm_up",
]

"""A fitted model as named segments of the rows: scoring, profiles and their uncertainty."""

from em_core.segments.agreement import Agreement, cross_table
from em_core.segments.chosen import treatments_chosen
from em_core.segments.outside import compared, outside_columns, with_covariates
from em_core.segments.plane import Plane
from em_core.segments.profiles import Profiles
from em_core.segments.scores import Scores
from em_core.segments.segmentation import LONGEST_NAME
from em_core.segments.sentences import describe, written
from em_core.segments.treatments import DESCRIBE_ONLY, LEFT_OUT, TREATMENTS, Treatment

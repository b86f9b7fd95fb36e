"""What is worked out from results, a folder for each purpose."""

from em_core.analysis.assessment.classification import average_posteriors
from em_core.analysis.assessment.enumeration import Enumeration
from em_core.analysis.assessment.residuals import bivariate_residuals
from em_core.analysis.choosing.density import MOST_PIECES, density_fits, level_holding, log_density_grid
from em_core.analysis.choosing.memory import OrderTest, does_order_matter
from em_core.analysis.effects import coefficients, odds_ratios, weights_along
from em_core.analysis.misclassification import Comparison, bch_weights, corrected_means
from em_core.analysis.resampling.cross_validation import cross_validated_accuracy
from em_core.analysis.resampling.ratio_test import RatioTest
from em_core.analysis.starts.basins import Sweep, basin_map, require_a_mean_to_sweep, variety
from em_core.analysis.starts.best_start import best_start, stands_for_groups, start_toward
from em_core.analysis.starts.ends import Destination, Ends, close_enough
from em_core.analysis.starts.many_starts import MAX_STARTS, ManyStarts, many_starts
from em_core.analysis.views.ellipses import factors, outline
from em_core.analysis.views.emissions import Measure, column_densities, curve_places, measures
from em_core.analysis.views.lines import Lines, lines_of
from em_core.analysis.views.matching import in_steady_order, match_groups, steady_order
from em_core.analysis.views.projection import Projection, onto_columns, principal_components
from em_core.analysis.views.smoothing import (
    histogram,
    jittered,
    kernel_density,
    whole_step_edges,
)
from em_core.analysis.views.states import Paths, expected_stays, long_run_shares
from em_core.engine.optima import SAME_OBJECTIVE

"""Reading files, reviewing columns, generators and bundled samples."""

from em_core.data.chains import MOST_STATES, Chain, Table, as_table, casino, generated
from em_core.data.contents import Contents
from em_core.data.dataset import Dataset, Truth
from em_core.data.generators import AXES, MOST_HIDDEN, Component
from em_core.data.kinds import column_kind
from em_core.data.order_guess import guess_order
from em_core.data.ordering import order_rows
from em_core.data.origin import from_origin, with_choices
from em_core.data.own import own_dataset
from em_core.data.presets import DEFAULT_PRESET, MAX_SEED, PRESETS, preset
from em_core.data.reading.delimited import ENCODINGS, all_encodings
from em_core.data.reading.options import COLUMN_TYPES, AmbiguousInput, ReadOptions
from em_core.data.reading.reader import WEIGHTY_FINDINGS, Reading, mapped_file, read_file
from em_core.data.reading.separators import SEPARATORS
from em_core.data.reading.typed_tables import typed_format
from em_core.data.reading.workbooks import is_workbook
from em_core.data.review import ColumnReview, as_modelled, read_as_labels
from em_core.data.review import review as review_columns
from em_core.data.samples import SAMPLES, sample
from em_core.data.sampling import sampled_rows
from em_core.data.series import Series, guessed_series

"""What leaves the program: exported tables, saved models and scripts."""

from em_core.writing.export import exported, plain_csv
from em_core.writing.files import write_file
from em_core.writing.memo import Memo, segment_memo, sizes_in_words, state_memo
from em_core.writing.script import DATA_FILE
from em_core.writing.script import script as script_for

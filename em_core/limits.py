"""The largest input that is accepted. Whatever takes much memory is a share of what one visitor may have."""

import os

USUAL_VISITOR_MB = 16_000
_SHARE = int(os.environ.get("EM_VISITOR_MB") or USUAL_VISITOR_MB) / USUAL_VISITOR_MB

MAX_FILE_BYTES = max(int(500 * _SHARE), 1) * 2**20
MAX_ROWS = int(10_000_000 * _SHARE)
MAX_CELLS = int(200_000_000 * _SHARE)
MAX_SHEET_CELLS = int(25_000_000 * _SHARE)
MAX_BYTES_IN_TABLES = int(5_000 * 2**20 * _SHARE)
MAX_TRACE_BYTES = int(2**30 * _SHARE)
MAX_MODEL_BYTES = max(int(64 * _SHARE), 1) * 2**20
MAX_BYTES_SET_ASIDE = int(256 * 2**20 * _SHARE)
MAX_GENERATED_ROWS = min(1_000_000, MAX_ROWS)

MAX_COLUMNS = 200
MAX_TABLE_COLUMNS = 5_000
MAX_K = 50
MAX_ITERATIONS = 100_000
MAX_CATEGORIES = 1_000

"""The cells that are bare numbers, which are nearly all of a large file's, by Arrow's cast."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from em_core.data.reading.numbers import EITHER_WAY, matches

_BARE = r"^-?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?$"
_SAMPLE = 200
_SMALLEST_OF_LENGTH = 10.0 ** np.arange(-1, 20)
_SWAPPED_MARKS = bytes.maketrans(b".,", b",.")


def cast_bare(text: pa.ChunkedArray, mark: str) -> pa.ChunkedArray:
    """Each cell's number, with `mark` as the decimal mark. Null where the cell is empty or is anything else."""
    return pa.chunked_array([_cast(part if mark == "." else _swap_marks(part)) for part in text.chunks], pa.float64())


def _cast(text: pa.Array) -> pa.Array:
    if not matches(first := text[:_SAMPLE].drop_null(), _BARE).all():  # Gaps such as NA are quickly set aside.
        words = pc.unique(first.filter(~matches(first, _BARE)))
        text = pc.if_else(pc.is_in(text, words), None, text)
    try:
        return text.cast(pa.float64())
    except pa.ArrowInvalid:  # One stray cell fails them all.
        text = pc.ascii_trim_whitespace(text)
        return pc.if_else(pc.match_substring_regex(text, _BARE), text, None).cast(pa.float64())


def _swap_marks(text: pa.Array) -> pa.Array:
    valid, offsets, characters = text.buffers()
    swapped = pa.py_buffer(bytes(characters or b"").translate(_SWAPPED_MARKS))
    return pa.Array.from_buffers(text.type, len(text), [valid, offsets, swapped], offset=text.offset)


def mark_evidence(bare: pa.ChunkedArray, mark: str) -> tuple[bool, str | None]:
    """Whether a bare number proves `mark` to be the decimal mark, and otherwise one, such as 1,234, that has it."""
    doubtful = None
    for part in (bare[:_SAMPLE], bare[_SAMPLE:]):
        if not any(mark.encode() in bytes(chunk.buffers()[2] or b"") for chunk in part.chunks):
            continue  # Far quicker than asking each cell.
        marked = pc.ascii_trim_whitespace(part.filter(pc.match_substring(part, mark)))
        if not matches(marked, EITHER_WAY).all():
            return True, None
        doubtful = doubtful or (marked[0].as_py() if len(marked) else None)
    return False, doubtful


def has_codes(text: pa.ChunkedArray, numbers: np.ndarray) -> bool:
    """Whether a whole number would not survive as one: it has leading zeros, or more digits than a float holds."""
    # A cell that is longer than its number needs has something in front.
    sizes, lengths = np.abs(numbers), np.asarray(pc.binary_length(text).fill_null(0))
    is_padded = (numbers >= 0) & (lengths > 1) & (sizes < _SMALLEST_OF_LENGTH.take(lengths, mode="clip"))
    return any(
        suspects.any() and matches(text.filter(suspects), pattern).any()
        for suspects, pattern in ((is_padded, r"^\s*0\d+\s*$"), (sizes >= 2**53, r"^\s*-?\d+\s*$"))
    )

"""Tables whose rows sum to one (weights, transitions, category probabilities), for a batch of vectors."""

import math

from em_core.kernels.compiler import kernel, routine
from em_core.kernels.layout import LOG_OF_ZERO, LOG_PRIOR, Q_AFTER, Q_BEFORE, Flags, Floats, Table


@routine
def _derive(table: Table, vector: Floats) -> None:
    for index in range(table.offset, table.offset + table.height * table.width):
        vector[table.derived + index] = math.log(vector[index]) if vector[index] > 0 else LOG_OF_ZERO
        vector[LOG_PRIOR] += table.pseudo_count * vector[table.derived + index]


@kernel
def derive_probabilities(table: Table, vectors: Floats) -> None:
    for start in range(len(vectors)):
        _derive(table, vectors[start])


@kernel
def maximise_probabilities(table: Table, fixed: Flags, statistics: Floats, vectors: Floats, updated: Floats) -> None:
    """Free probabilities divide what the fixed ones leave, by their counts. A row with no counts stays as it was."""
    end = table.offset + table.height * table.width
    for start in range(len(vectors)):
        counts, vector, new = statistics[start], vectors[start], updated[start]
        for row in range(table.offset, end, table.width):
            room, count = 1.0, 0.0
            for index in range(row, row + table.width):
                if fixed[index]:
                    room -= vector[index]
                else:
                    count += counts[index] + table.pseudo_count
            for index in range(row, row + table.width):
                stays = fixed[index] or not count > 0
                new[index] = vector[index] if stays else room * ((counts[index] + table.pseudo_count) / count)
        _derive(table, new)
        for index in range(table.offset, end):
            new[Q_BEFORE] += counts[index] * vector[table.derived + index]
            new[Q_AFTER] += (counts[index] + table.pseudo_count) * new[table.derived + index]

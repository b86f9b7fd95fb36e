"""Eight float64 values as one value, for kernels to do arithmetic on.

LLVM maps them to the vector registers of whatever processor it runs on. Left to itself, numba vectorises neither
`exp` nor a loop that keeps several sums in registers, and those two are most of an EM iteration. This is the only file
that writes LLVM's types through llvmlite.
"""

import math
import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, models, register_model, type_callable

from em_core.kernels.compiler import emit_address, intrinsic

WIDTH = 8
LOWEST_EXPONENT = -600.0  # `exp` gives 0 below this, which keeps slow subnormal numbers out of the sums

_REALS = ir.VectorType(ir.DoubleType(), WIDTH)
_BITS = ir.VectorType(ir.IntType(64), WIDTH)
_LN2_HEAD, _LN2_TAIL = 6.93147180369123816490e-01, 1.90821492927058770002e-10
_ROUNDER = 1.5 * 2.0**52  # adding it leaves the nearest integer in the low bits


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


_lanes = _LanesType()


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes_type: Any) -> None:
        super().__init__(manager, lanes_type, _REALS)


def _reals(value: float) -> Any:
    return ir.Constant(_REALS, [value] * WIDTH)


def _bits(value: int) -> Any:
    return ir.Constant(_BITS, [value] * WIDTH)


def _shuffle(builder: Any, vector: Any, positions: list[int], other: Any = None) -> Any:
    """Positions past the end of `vector` are those of `other`."""
    mask = ir.Constant(ir.VectorType(ir.IntType(32), len(positions)), positions)
    return builder.shuffle_vector(vector, vector if other is None else other, mask)


def _widen(builder: Any, value: Any) -> Any:
    if value.type == _REALS:
        return value
    return _shuffle(builder, builder.insert_element(_reals(0.0), value, ir.IntType(32)(0)), [0] * WIDTH)


def _multiply_add(builder: Any, first: Any, second: Any, addend: Any) -> Any:
    return builder.fadd(builder.fmul(first, second, flags=["contract"]), addend, flags=["contract"])


def _polynomial(builder: Any, x: Any, coefficients: list[float]) -> Any:
    """Estrin's scheme, whose short chains of dependence keep the processor busy."""
    terms = [_reals(coefficient) for coefficient in coefficients]
    while len(terms) > 1:
        paired = [_multiply_add(builder, high, x, low) for low, high in zip(terms[::2], terms[1::2], strict=False)]
        terms, x = paired + terms[2 * len(paired) :], builder.fmul(x, x)
    return terms[0]


def _define_operator(function: Any, instruction: str) -> None:
    @type_callable(function)
    def _(context: Any) -> Any:
        return lambda left, right: _lanes if left == _lanes and right in (_lanes, types.float64) else None

    @lower_builtin(function, _LanesType, _LanesType)
    @lower_builtin(function, _LanesType, types.Float)
    def _(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return getattr(builder, instruction)(args[0], _widen(builder, args[1]), flags=["contract"])


for _function, _instruction in [
    (operator.add, "fadd"),
    (operator.iadd, "fadd"),
    (operator.sub, "fsub"),
    (operator.mul, "fmul"),
    (operator.truediv, "fdiv"),
]:
    _define_operator(_function, _instruction)


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return emit_address(context, builder, signature.args[0], args[0], args[1:3])


@intrinsic
def float_at(typing: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(builder.inttoptr(args[0], ir.DoubleType().as_pointer()), align=1)

    return types.float64(types.int64), generate


@intrinsic
def load(typing: Any, matrix: Any, i: Any, j: Any) -> Any:
    """matrix[i, j : j + WIDTH], unchecked."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(builder.bitcast(_address(context, builder, signature, args), _REALS.as_pointer()), align=8)

    return _lanes(matrix, types.intp, types.intp), generate


@intrinsic
def store(typing: Any, matrix: Any, i: Any, j: Any, value: Any) -> Any:
    """matrix[i, j : j + WIDTH] = value, unchecked."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        target = builder.bitcast(_address(context, builder, signature, args), _REALS.as_pointer())
        builder.store(args[3], target, align=8)

    return types.void(matrix, types.intp, types.intp, _lanes), generate


@intrinsic
def cell(typing: Any, matrix: Any, i: Any, j: Any) -> Any:
    """matrix[i, j], without numba's test for a negative index."""
    return matrix.dtype(matrix, types.intp, types.intp), lambda context, builder, signature, args: builder.load(
        _address(context, builder, signature, args)
    )


@intrinsic
def spread(typing: Any, value: Any) -> Any:
    """The same number in every lane."""
    return _lanes(types.float64), lambda context, builder, signature, args: _widen(builder, args[0])


@intrinsic
def larger(typing: Any, first: Any, second: Any) -> Any:
    """The maximum in each lane."""
    return _lanes(_lanes, _lanes), lambda context, builder, signature, args: builder.select(
        builder.fcmp_ordered(">", *args), *args
    )


@intrinsic
def total(typing: Any, value: Any) -> Any:
    """The sum of the lanes."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = args[0]
        while half := vector.type.count // 2:
            halves = (_shuffle(builder, vector, list(range(first, first + half))) for first in (0, half))
            vector = builder.fadd(*halves)
        return builder.extract_element(vector, ir.IntType(32)(0))

    return types.float64(_lanes), generate


@intrinsic
def totals(typing: Any, first: Any, second: Any, third: Any, fourth: Any) -> Any:
    """The sums of the lanes of four values, for half the work of four `total`s."""
    result = types.UniTuple(types.float64, 4)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def fold(left: Any, right: Any, lows: list[int], apart: int) -> Any:
            return builder.fadd(*(_shuffle(builder, left, [at + by for at in lows], right) for by in (0, apart)))

        neighbours = [0, 8, 2, 10, 4, 12, 6, 14]
        halves = fold(
            fold(args[0], args[1], neighbours, 1), fold(args[2], args[3], neighbours, 1), [0, 1, 4, 5, 8, 9, 12, 13], 2
        )
        sums = fold(halves, halves, [0, 1, 4, 5], 2)
        return context.make_tuple(
            builder, result, [builder.extract_element(sums, ir.IntType(32)(at)) for at in range(4)]
        )

    return result(_lanes, _lanes, _lanes, _lanes), generate


@intrinsic
def plus(typing: Any, first: Any, second: Any) -> Any:
    """A sum that is never fused with a product, and so leaves the multipliers free."""
    return _lanes(_lanes, _lanes), lambda context, builder, signature, args: builder.fadd(*args)


@intrinsic
def exp(typing: Any, value: Any) -> Any:
    """eˣ for x ≤ 0, as 2ⁿ eʳ with |r| ≤ ln(2) / 2 and a Taylor series for eʳ."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        x = args[0]
        rounded = _multiply_add(builder, x, _reals(1 / math.log(2)), _reals(_ROUNDER))
        n = builder.fsub(rounded, _reals(_ROUNDER))
        r = _multiply_add(builder, n, _reals(-_LN2_TAIL), _multiply_add(builder, n, _reals(-_LN2_HEAD), x))
        series = _polynomial(builder, r, [1 / math.factorial(power) for power in range(13)])
        scaled = builder.add(builder.bitcast(series, _BITS), builder.shl(builder.bitcast(rounded, _BITS), _bits(52)))
        in_range = builder.fcmp_ordered(">=", x, _reals(LOWEST_EXPONENT))
        return builder.select(in_range, builder.bitcast(scaled, _REALS), _reals(0.0))

    return _lanes(_lanes), generate


@intrinsic
def log(typing: Any, value: Any) -> Any:
    """ln x for finite x ≥ 1, as n ln 2 + 2 artanh((m − 1) / (m + 1)) with x = 2ⁿ m and √½ ≤ m < √2."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        bits = builder.bitcast(args[0], _BITS)
        exponent = builder.lshr(builder.sub(bits, builder.bitcast(_reals(math.sqrt(0.5)), _BITS)), _bits(52))
        m = builder.bitcast(builder.sub(bits, builder.shl(exponent, _bits(52))), _REALS)
        shifted = builder.add(exponent, builder.bitcast(_reals(_ROUNDER), _BITS))
        n = builder.fsub(builder.bitcast(shifted, _REALS), _reals(_ROUNDER))
        s = builder.fdiv(builder.fsub(m, _reals(1.0)), builder.fadd(m, _reals(1.0)))
        series = _polynomial(builder, builder.fmul(s, s), [2 / (2 * power + 1) for power in range(10)])
        return _multiply_add(builder, n, _reals(math.log(2)), builder.fmul(s, series))

    return _lanes(_lanes), generate

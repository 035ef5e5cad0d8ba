"""A number type for kernels that holds eight floats, on which arithmetic acts lane by lane.

One lane is usually one training set, so a kernel reads as a single PLS fit and computes eight.
LLVM maps the type to the CPU's vector registers, whatever their width.
"""

import operator
import os
from collections.abc import Callable
from ctypes import addressof, c_char
from math import prod
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features
from numba.extending import lower_builtin, models, register_model, type_callable
from numba.np.arrayobj import populate_array

from calq.arrays import Floats

LANES = 8
ONE_REGISTER = "+avx512f" in os.environ.get("NUMBA_CPU_FEATURES", get_host_cpu_features())
"""Whether the lanes fit one register. If they take several, fewer sums can be held at a time."""
Lanes: TypeAlias = Any
LaneArray: TypeAlias = Any
"""What `lanes` gives: an array whose items are `Lanes`."""

intrinsic: Any = (
    extending.intrinsic
)  # Callers leave out the first parameter, which mypy would miss.
_VECTOR = ir.VectorType(ir.DoubleType(), LANES)
_BYTES = 8 * LANES


def padded(count: int) -> int:
    """The count, rounded up to whole vectors."""
    return -(-count // LANES) * LANES


def aligned_zeros(*shape: int) -> Floats:
    """An array that starts on a cache line: a vector that straddles two loads at half the speed."""
    size = prod(shape)
    memory = np.zeros(size + LANES)
    start = -addressof(c_char.from_buffer(memory.data)) % _BYTES // 8
    return memory[start : start + size].reshape(shape)


def lane_zeros(*shape: int) -> Floats:
    """Room for an array of `Lanes` of this shape."""
    return aligned_zeros(*shape[:-1], shape[-1] * LANES)


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


_LANES = _LanesType()


def _shuffled(builder: Any, vector: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(ir.IntType(32), LANES)(order))


def _widened(builder: Any, value: Any) -> Any:
    if value.type == _VECTOR:
        return value
    first = builder.insert_element(_VECTOR(ir.Undefined), value, ir.IntType(32)(0))
    return _shuffled(builder, first, [0] * LANES)


def _define_arithmetic(operation: Any, instruction: str) -> None:
    pairs = [(_LANES, _LANES), (_LANES, types.float64), (types.float64, _LANES)]

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        operands = [_widened(builder, argument) for argument in arguments]
        return getattr(builder, instruction)(*operands, flags=["contract"])

    type_callable(operation)(lambda _: lambda a, b: _LANES if (a, b) in pairs else None)
    for pair in pairs:
        lower_builtin(operation, *pair)(emit)


for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    _define_arithmetic(getattr(operator, _name), _instruction)
    _define_arithmetic(getattr(operator, f"i{_name}"), _instruction)


def _emitting(signature: Any, emit: Callable[..., Any]) -> Any:
    return signature, lambda context, builder, _, arguments: emit(builder, *arguments)


@intrinsic
def lanes(typing: Any, array: Any) -> Any:
    """A view of a C-ordered float array in which each eight along the last axis are one item."""
    viewed = types.Array(_LANES, array.ndim, "C", aligned=False)

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        source = context.make_array(array)(context, builder, arguments[0])
        view = context.make_array(viewed)(context, builder)
        *outer, last = cgutils.unpack_tuple(builder, source.shape)
        populate_array(
            view,
            data=builder.bitcast(source.data, view.data.type),
            shape=[*outer, builder.udiv(last, last.type(LANES))],
            strides=[*cgutils.unpack_tuple(builder, source.strides)[:-1], last.type(_BYTES)],
            itemsize=last.type(_BYTES),
            meminfo=None,
        )
        return view._getvalue()

    return (viewed(array), emit) if array.layout == "C" else None


@intrinsic
def splat(typing: Any, value: Any) -> Any:
    """The value in every lane."""
    return _emitting(_LANES(types.float64), _widened)


@intrinsic
def lane(typing: Any, vector: Any, index: Any) -> Any:
    """The value in one lane."""
    return _emitting(types.float64(_LANES, types.intp), ir.IRBuilder.extract_element)


@intrinsic
def plus(typing: Any, sums: Any, product: Any) -> Any:
    """An addition that is not fused with the product: a short loop waits half as long for it."""
    return _emitting(_LANES(_LANES, _LANES), ir.IRBuilder.fadd)


@intrinsic
def total(typing: Any, vector: Any) -> Any:
    """The sum of the lanes."""

    def emit(builder: Any, sums: Any) -> Any:
        for step in (4, 2, 1):
            sums = builder.fadd(sums, _shuffled(builder, sums, [i ^ step for i in range(LANES)]))
        return builder.extract_element(sums, ir.IntType(32)(0))

    return _emitting(types.float64(_LANES), emit)


@intrinsic
def totals(typing: Any, four: Any) -> Any:
    """The sum of each of four vectors' lanes, twice over, for a third of the cost of four sums."""

    def emit(builder: Any, vectors: Any) -> Any:
        def paired(first: Any, second: Any, order: list[int], step: int) -> Any:
            kind = ir.VectorType(ir.IntType(32), LANES)
            halves = kind(order), kind([i + step for i in order])
            return builder.fadd(*(builder.shuffle_vector(first, second, half) for half in halves))

        a, b, c, d = cgutils.unpack_tuple(builder, vectors)
        even = [0, 8, 2, 10, 4, 12, 6, 14]
        sums = paired(paired(a, b, even, 1), paired(c, d, even, 1), [0, 1, 8, 9, 4, 5, 12, 13], 2)
        return builder.fadd(sums, _shuffled(builder, sums, [i ^ 4 for i in range(LANES)]))

    return _emitting(_LANES(types.UniTuple(_LANES, 4)), emit)


@intrinsic
def root(typing: Any, vector: Any) -> Any:
    """Each lane's square root."""

    def emit(builder: Any, squares: Any) -> Any:
        kind = ir.FunctionType(_VECTOR, [_VECTOR])
        sqrt = cgutils.get_or_insert_function(builder.module, kind, f"llvm.sqrt.v{LANES}f64")
        return builder.call(sqrt, [squares])

    return _emitting(_LANES(_LANES), emit)


@intrinsic
def lower_half(typing: Any, vector: Any) -> Any:
    """The first four lanes, twice."""
    return _emitting(_LANES(_LANES), lambda builder, v: _shuffled(builder, v, [0, 1, 2, 3] * 2))


@intrinsic
def if_above(typing: Any, value: Any, limit: Any, then: Any, otherwise: Any) -> Any:
    """In each lane, `then if value > limit else otherwise`. Any argument may be a float."""

    def emit(builder: Any, *arguments: Any) -> Any:
        a, b, yes, no = (_widened(builder, argument) for argument in arguments)
        return builder.select(builder.fcmp_ordered(">", a, b), yes, no)

    kinds = [kind if kind == _LANES else types.float64 for kind in (value, limit, then, otherwise)]
    return _emitting(_LANES(*kinds), emit)


@intrinsic
def at(typing: Any, array: Any, offset: Any) -> Any:
    """The item at an offset from a C-ordered array's start, with no test for a negative index."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        return builder.load(builder.gep(data, [arguments[1]], inbounds=True), align=8)

    return (array.dtype(array, types.intp), emit) if array.layout == "C" else None


@intrinsic
def prefetch(typing: Any, array: Any, offset: Any) -> Any:
    """Start to bring the item that `at` would give into the nearest cache."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(hint, [address, *map(cgutils.int32_t, (0, 3, 1))])  # Read, keep, data.
        return context.get_dummy_value()

    return types.none(array, types.intp), emit


@intrinsic
def keep_plain(typing: Any) -> Any:
    """Have the calling function neither inlined nor its loops unrolled.

    A loop that fills the vector units needs its addresses in registers, and either would push
    them out to the stack.
    """

    def emit(builder: Any) -> Any:
        for attribute in ("noinline", "optsize"):
            builder.function.attributes.add(attribute)
        return cgutils.voidptr_t(None)

    return _emitting(types.none(), emit)

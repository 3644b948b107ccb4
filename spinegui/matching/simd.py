"""A numba type that holds one number for each of LANES shapes, in the processor's vector registers.

Kernels compute with it as with a plain number: + - * /, abs, min, max, math.sqrt and math.copysign work
lane by lane, and a plain number among their arguments stands for the same number in every lane. Left to
vectorise loops by itself, the compiler keeps running sums in memory, which is several times slower.

The functions here exist only inside kernels.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from itertools import product
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

LANES = 16

_intrinsic: Callable[..., Any] = extending.intrinsic  # Kernels call these without the first argument.


class Lanes(types.Type):
    """LANES float32 or float64. An operation on both kinds is done in float64."""

    def __init__(self, number: types.Float) -> None:
        self.number = number
        super().__init__(name=f"Lanes({number})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Lanes) -> None:
        super().__init__(manager, kind, ir.VectorType(manager.lookup(kind.number).get_value_type(), LANES))


def _convert(context: Any, builder: Any, value: Any, kind: Any, wanted: Lanes) -> Any:
    vector = context.get_value_type(wanted)
    if isinstance(kind, Lanes):
        return value if kind == wanted else builder.fpext(value, vector)
    number = context.cast(builder, value, kind, wanted.number)
    first = builder.insert_element(vector(ir.Undefined), number, cgutils.int32_t(0))
    return builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, LANES)(None))


def _define(function: Any, arity: int, emit: Callable[..., Any]) -> None:
    """Teach numba a function of Lanes and numbers. `emit(builder, *vectors)` writes its instructions."""

    def widest(a: Any, b: Any = None) -> Lanes | None:
        return max((kind for kind in (a, b) if isinstance(kind, Lanes)), key=lambda k: k.number, default=None)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        given = zip(values, signature.args, strict=True)
        return emit(builder, *(_convert(context, builder, *each, signature.return_type) for each in given))

    type_callable(function)(lambda _: (lambda a: widest(a)) if arity == 1 else (lambda a, b: widest(a, b)))
    for kinds in product((Lanes, types.Number), repeat=arity):
        if Lanes in kinds:
            lower_builtin(function, *kinds)(lower)


def _instruction(name: str) -> Callable[..., Any]:
    return lambda builder, a, b: getattr(builder, name)(a, b, flags=["contract"])


def _built_in(name: str) -> Callable[..., Any]:
    def emit(builder: Any, *values: Any) -> Any:
        vector = values[0].type
        full_name = f"llvm.{name}.v{LANES}{vector.element.intrinsic_name}"
        kind = ir.FunctionType(vector, [vector] * len(values))
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, full_name), values)

    return emit


_define(operator.add, 2, _instruction("fadd"))
_define(operator.sub, 2, _instruction("fsub"))
_define(operator.mul, 2, _instruction("fmul"))
_define(operator.truediv, 2, _instruction("fdiv"))
_define(min, 2, lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
_define(max, 2, lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
_define(abs, 1, _built_in("fabs"))
_define(math.sqrt, 1, _built_in("sqrt"))
_define(math.copysign, 2, _built_in("copysign"))


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """The address of `array[index]`, where the index leaves out the last axis, which is LANES long.

    Nothing is checked.
    """
    (kind, index_kind), (array, index) = signature.args[:2], values[:2]
    fields, row = context.make_array(kind)(context, builder, array), cgutils.intp_t(0)
    sizes = cgutils.unpack_tuple(builder, fields.shape)
    for size, number, number_kind in zip(
        sizes, cgutils.unpack_tuple(builder, index), index_kind, strict=False
    ):
        row = builder.add(builder.mul(row, size), context.cast(builder, number, number_kind, types.intp))
    return builder.gep(
        builder.bitcast(fields.data, context.get_value_type(Lanes(kind.dtype)).as_pointer()), [row]
    )


def _is_row(array: Any, index: Any) -> bool:
    return bool(array.layout == "C" and len(index) == array.ndim - 1)


@_intrinsic
def load(typing: Any, array: Any, index: Any) -> Any:
    """`array[index]`, for a tuple of indices that are not negative."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values), align=4)

    return (Lanes(array.dtype)(array, index), emit) if _is_row(array, index) else None


@_intrinsic
def store(typing: Any, array: Any, index: Any, value: Any) -> Any:
    """`array[index] = value`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.store(values[2], _address(context, builder, signature, values), align=4)
        return context.get_dummy_value()

    return (types.void(array, index, value), emit) if _is_row(array, index) and array.mutable else None


@_intrinsic
def prefetch(typing: Any, array: Any, index: Any) -> Any:
    """Start bringing `array[index]` into the cache. An index past the end is harmless."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = builder.bitcast(_address(context, builder, signature, values), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        to_read, to_keep, as_data = map(cgutils.int32_t, (0, 3, 1))
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, to_read, to_keep, as_data])
        return context.get_dummy_value()

    return (types.void(array, index), emit) if _is_row(array, index) else None


@_intrinsic
def everywhere(typing: Any, number: Any) -> Any:
    """A float32 or float64 in every lane."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _convert(context, builder, values[0], number, signature.return_type)

    return Lanes(number)(number), emit


@_intrinsic
def any_within(typing: Any, value: Any, limit: Any) -> Any:
    """Whether some lane is at most the limit."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        within = builder.fcmp_ordered("<=", values[0], _convert(context, builder, values[1], limit, value))
        return cgutils.is_not_null(builder, builder.bitcast(within, ir.IntType(LANES)))

    return types.boolean(value, limit), emit

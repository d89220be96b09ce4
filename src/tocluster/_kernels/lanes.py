"""Sixteen numbers as one value inside a kernel, which the processor works on at once.

The compiler vectorises long plain loops by itself. On a few hundred rows its checks and remainders
cost more than the work, and it cannot vectorise a running sum or a search at all. Lanes take
arithmetic and comparisons like a number; a number beside them counts as their type. LLVM fits
them to whatever registers the processor has.

Like other indexing in a kernel, `load` and `store` check no bounds: pad arrays to whole lanes.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias, cast

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.cpython.unsafe.numbers import trailing_zeros

Lanes: TypeAlias = Any
LANES = 16

lowest_bit: Callable[[int], int] = trailing_zeros
_intrinsic = cast(Callable[[Any], Callable[..., Any]], extending.intrinsic)
_INDEX = ir.IntType(32)
_ARITHMETIC = {  # LLVM's instructions for floats and for integers
    "add": ("fadd", "add"),
    "sub": ("fsub", "sub"),
    "mul": ("fmul", "mul"),
    "truediv": ("fdiv", None),
    "and_": (None, "and_"),
}
_COMPARISONS = {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}


class _Type(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Lanes({dtype})")


@extending.register_model(_Type)
class _Model(extending.models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, models: Any, kind: _Type) -> None:
        each = models.lookup(kind.dtype).get_value_type()
        super().__init__(models, kind, ir.VectorType(each, LANES))


def _common(*kinds: Any) -> Any:
    """The one type of lanes among `kinds`, or None."""
    found = {kind for kind in kinds if isinstance(kind, _Type)}
    return found.pop() if len(found) == 1 else None


def _shuffled(builder: Any, lanes: Any, places: Any) -> Any:
    """The lanes at `places`; from `LANES` on they are 0."""
    order = ir.Constant(ir.VectorType(_INDEX, LANES), list(places))
    return builder.shuffle_vector(lanes, lanes.type(None), order)


def _as(context: Any, builder: Any, value: Any, kind: Any, wanted: _Type) -> Any:
    if kind == wanted:
        return value
    number = context.cast(builder, value, kind, wanted.dtype)
    lanes = builder.insert_element(context.get_constant_null(wanted), number, _INDEX(0))
    return _shuffled(builder, lanes, [0] * LANES)


def _apply(name: str, builder: Any, a: Any, b: Any) -> Any:
    whole = isinstance(a.type.element, ir.IntType)
    if name == "max":
        return builder.select(_apply("gt", builder, a, b), a, b)
    if name in _COMPARISONS:
        return (builder.icmp_signed if whole else builder.fcmp_ordered)(_COMPARISONS[name], a, b)
    return getattr(builder, str(_ARITHMETIC[name][whole]))(a, b)


def _define_operator(name: str, function: Any) -> None:
    def result(a: Any, b: Any) -> Any:
        kind = _common(a, b)
        return _Type(types.boolean) if kind and name in _COMPARISONS else kind

    def emit(context: Any, builder: Any, call: Any, values: Any) -> Any:
        both = zip(values, call.args, strict=True)
        return _apply(
            name, builder, *(_as(context, builder, *x, _common(*call.args)) for x in both)
        )

    extending.type_callable(function)(lambda context: result)
    for kinds in ((_Type, _Type), (_Type, types.Number), (types.Number, _Type)):
        extending.lower_builtin(function, *kinds)(emit)


for _name in _ARITHMETIC | _COMPARISONS:
    _define_operator(_name, getattr(operator, _name))
_define_operator("add", operator.iadd)
_define_operator("sub", operator.isub)


def _address(context: Any, builder: Any, call: Any, values: Any) -> Any:
    kind, index = call.args[:2]
    array, parts = context.make_array(kind)(context, builder, values[0]), [(values[1], index)]
    if isinstance(index, types.BaseTuple):
        parts = list(zip(cgutils.unpack_tuple(builder, values[1]), index, strict=True))
    at = [context.cast(builder, *part, types.intp) for part in parts]
    first = cgutils.get_item_pointer(context, builder, kind, array, at)
    return builder.bitcast(first, context.get_value_type(_Type(kind.dtype)).as_pointer())


@_intrinsic
def load(typing: Any, array: Any, index: Any) -> Any:
    """The values of a C-contiguous array from `index` on."""

    def emit(context: Any, builder: Any, call: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, call, values), align=1)

    return (_Type(array.dtype)(array, index), emit) if array.layout == "C" else None


@_intrinsic
def store(typing: Any, array: Any, index: Any, lanes: Any) -> Any:
    """The reverse of `load`; a number fills every lane."""

    def emit(context: Any, builder: Any, call: Any, values: Any) -> None:
        stored = _as(context, builder, values[2], lanes, _Type(array.dtype))
        builder.store(stored, _address(context, builder, call, values), align=1)

    return (types.void(array, index, lanes), emit) if array.layout == "C" else None


@_intrinsic
def gather(typing: Any, array: Any, places: Any, mask: Any) -> Any:
    """The values of a flattened C-contiguous array at `places`, and 0 where `mask` is false."""
    kind = _Type(array.dtype)

    def emit(context: Any, builder: Any, call: Any, values: Any) -> Any:
        start = context.make_array(array)(context, builder, values[0]).data
        at = builder.select(values[2], values[1], values[1].type(None))
        lanes = nothing = context.get_constant_null(kind)
        for i in map(_INDEX, range(LANES)):
            value = builder.load(builder.gep(start, [builder.extract_element(at, i)]))
            lanes = builder.insert_element(lanes, value, i)
        return builder.select(values[2], lanes, nothing)

    return (kind(array, places, mask), emit) if array.layout == "C" else None


@_intrinsic
def lanes_of(typing: Any, value: Any, dtype: Any) -> Any:
    """A number in every lane, or lanes of another type, as `dtype`."""
    wanted = _Type(dtype.dtype)

    def emit(context: Any, builder: Any, call: Any, values: Any) -> Any:
        if not isinstance(value, _Type):
            return _as(context, builder, values[0], value, wanted)
        if isinstance(value.dtype, types.Integer):
            convert = builder.sitofp
        elif isinstance(wanted.dtype, types.Integer):
            convert = builder.fptosi
        else:
            convert = builder.fpext if wanted.dtype > value.dtype else builder.fptrunc
        return convert(values[0], context.get_value_type(wanted))

    return wanted(value, dtype), emit


@_intrinsic
def add_four(typing: Any, array: Any, target: Any, source: Any) -> Any:
    """Add the four floats from the index `source` on to those from `target` on."""

    def emit(context: Any, builder: Any, call: Any, values: Any) -> None:
        four = ir.VectorType(context.get_value_type(array.dtype), 4).as_pointer()
        to, of = (
            builder.bitcast(_address(context, builder, types.void(array, kind), own), four)
            for kind, own in ((target, values[:2]), (source, values[::2]))
        )
        both = builder.fadd(builder.load(to, align=1), builder.load(of, align=1))
        builder.store(both, to, align=1)

    return (types.void(array, target, source), emit) if array.layout == "C" else None


@_intrinsic
def places(typing: Any) -> Any:
    """0, 1, 2 and so on, as 32-bit integers."""
    return _Type(types.int32)(), lambda *_: ir.VectorType(_INDEX, LANES)(list(range(LANES)))


@_intrinsic
def where(typing: Any, mask: Any, yes: Any, no: Any) -> Any:
    """As numpy's; `yes` or `no` may be a number."""
    kind = _common(yes, no)

    def emit(context: Any, builder: Any, call: Any, values: Any) -> Any:
        both = zip(values[1:], (yes, no), strict=True)
        return builder.select(values[0], *(_as(context, builder, *x, kind) for x in both))

    return kind(mask, yes, no), emit


def _each(name: str) -> Callable[..., Any]:
    """One of LLVM's functions of a float, for each lane."""

    def emit(context: Any, builder: Any, call: Any, values: Any) -> Any:
        kind = ir.FunctionType(values[0].type, [values[0].type])
        full = f"llvm.{name}.v{LANES}f{call.return_type.dtype.bitwidth}"
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, full), values)

    return _intrinsic(lambda typing, lanes: (lanes(lanes), emit))


floor, sqrt = _each("floor"), _each("sqrt")


@_intrinsic
def power_of_two(typing: Any, lanes: Any) -> Any:
    """Of whole numbers from -126 to 127, in single precision."""

    def emit(context: Any, builder: Any, call: Any, values: Any) -> Any:
        whole = ir.VectorType(_INDEX, LANES)
        biased = builder.add(builder.fptosi(values[0], whole), whole([127] * LANES))
        return builder.bitcast(builder.shl(biased, whole([23] * LANES)), values[0].type)

    return (lanes(lanes), emit) if lanes.dtype == types.float32 else None


@_intrinsic
def bits(typing: Any, mask: Any) -> Any:
    """An integer with a bit for each true lane. The `lowest_bit` is the first of them."""

    def emit(context: Any, builder: Any, call: Any, values: Any) -> Any:
        return builder.zext(builder.bitcast(values[0], ir.IntType(LANES)), ir.IntType(64))

    return types.int64(mask), emit


@_intrinsic
def lane(typing: Any, lanes: Any, place: Any) -> Any:
    return lanes.dtype(lanes, place), lambda _, builder, call, values: builder.extract_element(
        *values
    )


def _across(
    name: str, partner: Callable[[int, int], int], *, one: bool = False
) -> Callable[..., Any]:
    """Combine each lane with its `partner(place, step)`, for steps of 8, 4, 2 and 1."""

    def emit(context: Any, builder: Any, call: Any, values: Any) -> Any:
        lanes, step = values[0], LANES
        while step := step // 2:
            others = _shuffled(builder, lanes, (partner(i, step) for i in range(LANES)))
            lanes = _apply(name, builder, lanes, others)
        return builder.extract_element(lanes, _INDEX(0)) if one else lanes

    return _intrinsic(lambda typing, lanes: ((lanes.dtype if one else lanes)(lanes), emit))


total = _across("add", operator.xor, one=True)
highest = _across("max", operator.xor, one=True)
running_total = _across("add", lambda i, step: i - step if i >= step else LANES)
highest_so_far = _across("max", lambda i, step: max(i - step, 0))
highest_to_come = _across("max", lambda i, step: min(i + step, LANES - 1))


@_intrinsic
def zeros(typing: Any, shape: Any, dtype: Any = None) -> Any:
    """`np.zeros` that starts on a cache line, is read faster for it, and compiles in no time."""
    several = isinstance(shape, types.BaseTuple)
    kind = types.Array(getattr(dtype, "dtype", types.float64), len(shape) if several else 1, "C")

    def emit(context: Any, builder: Any, call: Any, values: Any) -> Any:
        lengths = cgutils.unpack_tuple(builder, values[0]) if several else values[:1]
        steps = [context.get_constant(types.intp, kind.dtype.bitwidth // 8)]
        for length in reversed(lengths):
            steps.insert(0, builder.mul(steps[0], length))
        memory = context.nrt.meminfo_alloc_aligned(builder, steps[0], 64)
        start = context.nrt.meminfo_data(builder, memory)
        cgutils.memset(builder, start, steps[0], 0)
        array = context.make_array(kind)(context, builder)
        data = builder.bitcast(start, array.data.type)
        context.populate_array(
            array, data=data, shape=lengths, strides=steps[1:], itemsize=steps[-1], meminfo=memory
        )
        return array._getvalue()

    wanted = types.UniTuple(types.intp, kind.ndim) if several else types.intp
    return kind(wanted, dtype or types.none), emit

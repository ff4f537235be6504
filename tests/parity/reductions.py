"""Reductions along every set of axes."""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
from harness import Case, noise
from numpy.typing import NDArray

THEIRS: dict[str, Any] = {"variance": np.var, "norm": lambda x, **how: np.sqrt(np.sum(abs(x) ** 2, **how))}


def case(name: str, x: NDArray[Any], axis: int | tuple[int, ...] | None, keepdims: bool = False) -> Case:
    wide = x.astype({"f": "f8", "c": "c16"}.get(x.dtype.kind, x.dtype))
    theirs = THEIRS.get(name) or getattr(np, name)
    with warnings.catch_warnings(action="ignore"):
        expected, own = (np.asarray(theirs(each, axis=axis, keepdims=keepdims)) for each in (wide, x))
    axes = "()" if axis is None else list(axis) if isinstance(axis, tuple) else axis
    options = f"#{{ axis: {axes}, keepdims: {str(keepdims).lower()} }}"
    dtype = own.dtype if own.ndim else expected.dtype
    return Case(f"{name}(x, {options})", expected, x=x, dtype=dtype.name, tolerance=2e-6)


def cases() -> Iterator[Case]:
    cube = noise(3, 37, 70) + np.float32(0.5)
    for axis in (None, 0, 1, -1, (0, 2), (0, 1)):
        for name in ("sum", "max", "std"):
            yield case(name, cube, axis, keepdims=axis == 1)
        if not isinstance(axis, tuple):
            yield case("argmin", np.round(cube), axis)
    holed = noise(6, 9)
    holed[1, 3:5] = holed[4] = np.nan
    for name in ("sum", "mean", "min", "max", "argmin", "argmax", "nansum", "nanmean", "nanmin", "nanmax"):
        yield case(name, holed, 1)
    for dtype in ("bool", "int64", "float32", "float64", "complex64", "complex128"):
        x = noise(4, 5, dtype=dtype)
        names = ["sum", "mean", "prod", "variance", "any", "all"]
        for name in names + ([] if dtype.startswith("complex") else ["min", "max", "argmax"]):
            yield case(name, x, 0)
        yield case("mean", x, None)
    yield case("norm", noise(50, 3, dtype="complex64"), 0)
    for shape, axis in (
        ((0, 3), 0),
        ((0, 3), 1),
        ((0,), None),
        ((1, 1), 0),
        ((70000, 2), 0),
        ((2, 70000), 0),
    ):
        yield case("sum", noise(*shape) + np.float32(1), axis)
    yield Case("std(x, #{ ddof: 1 })", np.std(cube.astype("f8"), ddof=1), x=cube)


def large_cases() -> Iterator[Case]:
    uniform = np.random.default_rng(1).random(100_000_000, dtype="f4")
    yield Case("sum(x)", uniform.sum(dtype="f8"), x=uniform, tolerance=1e-6)
    x = uniform[: 9000 * 9001].reshape(9000, 9001)
    for name, axis in (("sum", 0), ("sum", 1), ("argmax", None), ("argmax", 0), ("std", None), ("min", 1)):
        yield case(name, x, axis)
    yield Case("sum(x > 0.25)", np.sum(x > 0.25), x=x)
    square = x[:, 1:]
    yield Case("let s = x[[.., 1..]]; s - s.transpose().flip(#{ axis: 0 })", square - square.T[::-1], x=x)

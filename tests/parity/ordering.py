"""Picking, sorting, running totals and looking up. `compute` puts an array on the device under test."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from harness import Case, noise
from numpy.typing import NDArray

TYPES = ["float32", "float64", "int64", "bool", "complex64", "complex128"]


def awkward(*shape: int, dtype: str = "float32") -> NDArray[Any]:
    """With ties, both zeros, infinities and NaN of both signs."""
    x: NDArray[Any] = np.round(noise(*shape, dtype=dtype) * 4)
    for value, odd in zip([9, -9, 7, -7, 1], [np.nan, -np.nan, np.inf, -np.inf, 1e-42], strict=True):
        x[x == value] = odd
    return x


def wide(x: NDArray[Any]) -> NDArray[Any]:
    return x.astype(np.result_type(x, np.float64))


def sorts(x: NDArray[Any], axis: int = -1) -> Iterator[Case]:
    yield Case(f"sort(x, #{{ axis: {axis} }})", np.sort(x, axis), x=x, tolerance=0)
    yield Case(f"argsort(x, #{{ axis: {axis} }})", np.argsort(x, axis, kind="stable"), x=x)


def sums(x: NDArray[Any], axis: int) -> Case:
    expected = np.cumsum(wide(x), axis)
    return Case(f"cumsum(x, #{{ axis: {axis} }})", expected, x=x, dtype=x.dtype.name, tolerance=5e-7)


def percentiles(x: NDArray[Any], q: float | list[float], axis: int | None) -> Case:
    script = f"percentile(x, {q}, #{{ axis: {'()' if axis is None else axis} }})"
    dtype = "float32" if x.dtype == "float32" else "float64"
    return Case(script, np.percentile(wide(x), q, axis), x=x, dtype=dtype)


def picking() -> Iterator[Case]:
    for dtype in TYPES:
        x, picks = noise(5, 7, 4, dtype=dtype), np.array([[3, -1], [0, 3]])
        for axis in range(3):
            yield Case(f"take(x.compute(), p, #{{ axis: {axis} }})", np.take(x, picks, axis), x=x, p=picks)
        for mask in [noise(*x.shape[:rank], dtype="bool") for rank in (1, 2, 3)]:
            yield Case("x.compute()[m]", x[mask], x=x, m=mask)
            for values in [noise(*x[mask].shape, dtype=dtype), noise(*x[mask].shape[1:] or [1], dtype=dtype)]:
                changed = x.copy()
                changed[mask] = values
                yield Case("x = x.compute(); x[m] = v; x", changed, x=x, m=mask, v=values)
        changed, values = x.copy(), noise(2, 2, 1, 4, dtype=dtype)
        changed[picks] = values
        yield Case("x = x.compute(); x[p] = v; x", changed, x=x, p=picks, v=values)
        sparse = x * noise(5, 7, 4, dtype="bool")
        yield Case("stack(nonzero(x))", np.stack(np.nonzero(sparse)), x=sparse)
    x, mask = noise(3, 9001), noise(9001) > 1
    yield Case("take(x, m, #{ axis: 1 })", x[:, mask], x=x, m=mask)
    yield Case("x[x > 0.5]", x[x > 0.5], x=x)
    yield Case("x[x > 100]", x[x > 100], x=x)
    yield Case("flatnonzero(x > 0)", np.flatnonzero(x > 0), x=x)
    yield Case("x[x < 0] = 0; x", np.maximum(x, 0), x=x)
    yield Case("take(x, argsort(x[1]), #{ axis: 1 })", x[:, np.argsort(x[1], kind="stable")], x=x)
    yield Case("take(x, [])", x[:0], x=x)


def sorting() -> Iterator[Case]:
    for dtype in TYPES:
        x = noise(6, 5, 9, dtype=dtype)
        for axis in range(3):
            yield from sorts(x, axis)
        yield Case("unique(x)", np.unique(x), x=x, tolerance=0)
    for shape in [(1,), (0,), (3, 0), (0, 3), (700, 3), (9, 17), (5, 1501), (2, 4096), (3, 4097), (21000,)]:
        yield from sorts(awkward(*shape))
        yield from sorts(noise(*shape))
    yield from sorts(awkward(2, 5000, dtype="float64"))
    yield from sorts(np.append(1 + 1e-15 * noise(5000, dtype="float64"), [-1e300, 1e300]))
    yield from sorts(np.append(noise(5000, dtype="int64"), [-(2**63), 2**63 - 1]))
    z = np.empty(300, "complex64")
    z.real, z.imag = awkward(300), awkward(300)
    yield Case("argsort(z)", np.argsort(z, kind="stable"), z=z)
    x = awkward(2000, dtype="float64")
    yield Case("unique(x)", np.unique(x), x=x)


def quantiles() -> Iterator[Case]:
    for dtype in TYPES[:4]:
        x = noise(6, 5, 9, dtype=dtype)
        for axis in [None, 0, 1, -1]:
            yield percentiles(x, 37.5, axis)
            yield percentiles(x, [99, 0, 50, 100], axis)
        yield percentiles(noise(2, 9000, dtype=dtype), [1, 50, 50.01, 99.9], 1)
    x = noise(4, 3, 6)
    yield Case("median(x, #{ axis: [-1, 0] })", np.median(x, (0, 2)), x=x)
    x = noise(4, 6)
    x[1, 2] = np.nan
    yield Case("median(x, #{ axis: 1 })", np.median(x, 1), x=x)
    yield Case("median(x, #{ axis: 0, keepdims: true })", np.median(x, 0, keepdims=True), x=x)
    yield Case("median(x[2..], #{ keepdims: true })", np.median(x[2:], keepdims=True), x=x)
    yield Case("quantile(x, 0.3)", np.nan, x=x)
    yield Case("median(x)", np.inf, x=[1, np.inf, np.inf, np.inf])
    yield Case("median(x, #{ axis: 1 })", np.zeros(0, "float32"), x=noise(0, 3))


def running() -> Iterator[Case]:
    for dtype in TYPES:
        x = noise(4, 5, 6, dtype=dtype)
        yield Case("cumsum(x)", np.cumsum(x), x=x)
        for axis in range(3):
            yield Case(f"cumsum(x, #{{ axis: {axis} }})", np.cumsum(x, axis), x=x)
            yield Case(f"cumprod(x, #{{ axis: {axis} }})", np.cumprod(x, axis), x=x)
    for shape in [(0, 3), (3, 0), (1, 1), (900, 7), (9, 1501), (3, 4096), (2, 4097), (5000, 3), (70, 2100)]:
        yield sums(noise(*shape), 0)
        yield sums(noise(*shape), 1)
    yield sums(np.abs(noise(300_000)), 0)
    yield sums(np.abs(noise(100_000, 3)), 0)
    yield sums(noise(2, 5000, dtype="complex64"), 1)
    for dtype in ["float32", "complex64"]:
        x = 1 + noise(2, 5000, dtype=dtype) / 100
        for each, axis in [(x, 1), (x.T.copy(), 0)]:
            script = f"cumprod(x, #{{ axis: {axis} }})"
            yield Case(script, np.cumprod(wide(each), axis), x=each, dtype=dtype, tolerance=2e-5)
    # A stretch that overflows by itself, and infinities that must stay in their lane.
    x = np.array([[0] + [1e30] * 99, [1e-30] + [1e30, 1e30, 1e-30, 1e-30] * 24 + [1, 1, 1]], "float32")
    yield Case("cumprod(x, #{ axis: 1 })", np.cumprod(x, 1), x=x, tolerance=1e-5)
    x = np.array([[1, np.inf, 1], [1, 1, 1], [np.nan, 1, 1], [1, 2, 3]], "float32")
    yield Case("cumsum(x, #{ axis: 1 })", np.cumsum(x, 1), x=x)
    yield Case("cumprod(x, #{ axis: 1 })", np.cumprod(x, 1), x=x)


def looking_up() -> Iterator[Case]:
    for dtype in ["float32", "float64"]:
        for xp in [
            np.linspace(-2, 2, 41),
            np.sort(noise(100, dtype="float64")),
            np.array([-1.0, 0, 0, 1]),
            np.ones(1),
        ]:
            x, fp = (
                np.append(noise(700, dtype=dtype), [*xp, np.inf, -np.inf]).astype(dtype),
                noise(len(xp), dtype=dtype),
            )
            yield Case("interp(x, xp, fp)", np.interp(x, xp, fp), x=x, xp=xp, fp=fp, dtype=dtype)
            ends = "#{ left: -9, right: 9 }"
            yield Case(
                f"interp(x, xp, fp, {ends})", np.interp(x, xp, fp, -9, 9), x=x, xp=xp, fp=fp, dtype=dtype
            )
            x = np.append(np.tile(x, 10), np.nan).astype(dtype)
            for table in [xp, xp.astype("float32")]:
                yield Case("searchsorted(a, x)", np.searchsorted(table, x), a=table, x=x)
                script = 'searchsorted(a, x, #{ side: "right" })'
                yield Case(script, np.searchsorted(table, x, "right"), a=table, x=x)
            if len(xp) > 1:
                yield Case("histogram(x, #{ bins: e })[0]", np.histogram(x, xp)[0], x=x, e=xp)
    x, xp = np.append(noise(20), np.nan).astype("float32"), np.linspace(-1, 1, 5)
    for dtype in TYPES:
        fp = noise(5, 3, dtype=dtype)
        expected = np.stack([np.interp(x, xp, wide(column), 7) for column in fp.T], 1)
        kept = dtype if fp.dtype.kind in "fc" else "float32"
        yield Case("interp(x, xp, fp, #{ axis: 0, left: 7 })", expected, x=x, xp=xp, fp=fp, dtype=kept)
        yield Case("interp(x, xp, fp[[.., 0]], #{ left: 7 })", expected[:, 0], x=x, xp=xp, fp=fp, dtype=kept)
    fp = np.array([1, np.nan, 2, np.inf, 3], "float32")
    x = np.linspace(-1, 1, 9, dtype="float32")
    yield Case("interp(x, xp, fp)", np.interp(x, xp, fp), x=x, xp=xp, fp=fp, dtype="float32")
    yield Case("interp(0.1, [0, 1], [6500000, 6500001])", 6500000.1, tolerance=1e-15)

    a, x = np.sort(awkward(500)), awkward(3, 50)
    for sought in [x, wide(x) + 1e-12, wide(x) - 1e-12, noise(9, dtype="int64")]:
        yield Case("searchsorted(a, x)", np.searchsorted(a, sought), a=a, x=sought)
        yield Case(
            'searchsorted(a, x, #{ side: "right" })', np.searchsorted(a, sought, "right"), a=a, x=sought
        )
    yield Case("searchsorted(a, 4611686018427387905)", 1, a=[2**62, 2**62 + 1])
    yield Case("searchsorted([], [1, 2])", [0, 0])

    for dtype in TYPES[:3]:
        x, weights = noise(30, 40, dtype=dtype), noise(30, 40, dtype="float64")
        for number, part in enumerate(np.histogram(x)):
            yield Case(f"histogram(x)[{number}]", part, x=x)
        expected = np.histogram(x, 8, (-1, 3), density=True, weights=weights)[0]
        options = "#{ bins: 8, range: [-1, 3], density: true, weights: w }"
        yield Case(f"histogram(x, {options})[0]", expected, x=x, w=weights)
    x = noise(40_000)
    yield Case("histogram(x, #{ bins: 8192, range: [-2, 2] })[0]", np.histogram(x, 8192, (-2, 2))[0], x=x)
    yield Case("histogram([3, 3], #{ bins: 2 })[1]", np.histogram([3, 3], 2)[1])
    yield Case("histogram([])[0]", np.histogram([])[0])


def cases() -> Iterator[Case]:
    for group in [picking, sorting, quantiles, running, looking_up]:
        yield from group()


def large_cases() -> Iterator[Case]:
    x = noise(2048, 2048)
    for each in [x, x.ravel(), x.reshape(-1, 32), awkward(7, 300_001)]:
        yield from sorts(each)
    yield percentiles(x, [2, 50], 1)
    yield sums(np.abs(x), 1)
    # Past the default binding limit.
    x = noise(40, 1_000_003)
    yield percentiles(x, [0.1, 50, 99], None)
    yield sums(np.abs(x), 0)
    yield sums(np.abs(x).ravel(), 0)
    yield Case("x[x > 1]", x[x > 1], x=x)
    yield Case("take(x.compute(), [39, 0, 17])", x[[39, 0, 17]], x=x)
    edges = np.linspace(-4, 4, 257)
    yield Case("histogram(x, #{ bins: e })[0]", np.histogram(x, edges)[0], x=x, e=edges)
    fp = (edges**2).astype("float32")
    yield Case("interp(x, e, fp)", np.interp(x, edges, fp), x=x, e=edges, fp=fp, dtype="float32")

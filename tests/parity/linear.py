"""Matrix products and linear systems."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from harness import Case, noise
from numpy.typing import NDArray

Shape = tuple[int, ...]

PRODUCTS: list[tuple[Shape, Shape]] = [
    ((1, 1), (1, 1)),
    ((7,), (7,)),
    ((70001,), (70001,)),
    ((5, 9), (9,)),
    ((9,), (9, 5)),
    ((37, 1201), (1201,)),
    ((1201,), (1201, 37)),
    ((40003,), (40003, 5)),
    ((3, 5003), (5003, 4)),
    ((301, 3), (3, 3)),
    ((67, 1), (1, 70)),
    ((64, 64), (64, 64)),
    ((65, 33), (33, 129)),
    ((30, 1100), (1100, 41)),
    ((100, 3, 3), (100, 3, 2)),
    ((3, 40, 17), (3, 17, 50)),
    ((4, 5, 6), (6, 7)),
    ((5, 6), (4, 6, 7)),
    ((6,), (2, 3, 6, 7)),
    ((2, 3, 5, 6), (6,)),
    ((2, 1, 30, 6), (3, 6, 31)),
    ((1, 1, 2, 3), (1, 3, 4)),
    ((0, 3), (3, 4)),
    ((2, 0), (0, 4)),
    ((0,), (0,)),
    ((0, 2, 3), (1, 3, 4)),
]


def wide(x: NDArray[Any]) -> NDArray[Any]:
    return x.astype(np.result_type(x, np.float64))


def product(a: NDArray[Any], b: NDArray[Any], name: str = "matmul") -> Case:
    dtype = np.result_type(a, b)
    expected = getattr(np, name)(*((a, b) if dtype.kind in "bi" else (wide(a), wide(b))))
    tolerance = 3e-6 if dtype in (np.float32, np.complex64) else 1e-13
    # A plain number has double precision.
    return Case(
        f"{name}(a, b)", expected, a=a, b=b, dtype=dtype.name if expected.ndim else None, tolerance=tolerance
    )


def products() -> Iterator[Case]:
    for left, right in PRODUCTS:
        for dtype in ("float32", "complex64", "float64", "complex128", "int64", "bool"):
            a = noise(*left, dtype=dtype)
            # The one sum of two vectors is made large, so that a relative error means something.
            yield product(a, a.conj() if len(left) == len(right) == 1 else noise(*right, dtype=dtype))
    yield product(noise(4, 5), noise(5, 3, dtype="complex64"))
    yield product(noise(4, 5), noise(5, 3, dtype="int64"))
    yield product(noise(4, 5, dtype="bool"), noise(5, 3))
    yield product(np.array([[2**53 + 1, 1]]), np.array([3, 2]))
    # NaN stays in its own row or column, also next to the ragged edges of tiles.
    for side in (3, 45):
        a, b = noise(side, 19), noise(19, side)
        a[1, 0], b[18, -1] = np.nan, np.nan
        yield product(a, b)
    a = noise(40, 50)
    yield Case("matmul(a.transpose(), a)", wide(a).T @ wide(a), a=a, dtype="float32")
    yield Case("matmul(a[[1..9, 2..5]], [1, 2, 3])", wide(a)[1:9, 2:5] @ [1, 2, 3], a=a, dtype="float32")
    pairs: list[tuple[Shape, Shape]] = [
        ((5,), (5, 2)),
        ((2, 3, 4), (5, 4, 6)),
        ((2, 3, 4), (4,)),
        ((), (2, 3)),
    ]
    for left, right in pairs:
        yield product(noise(*left), noise(*right), "dot")
        yield product(noise(*left, dtype="complex64"), noise(*right), "outer")


def systems() -> Iterator[Case]:
    for dtype, tolerance in (
        ("float32", 1e-6),
        ("complex64", 1e-6),
        ("float64", 1e-10),
        ("complex128", 1e-10),
    ):
        like: dict[str, Any] = {"dtype": dtype, "tolerance": tolerance}
        pairs: list[tuple[Shape, Shape]] = [
            ((1, 1), (1,)),
            ((5, 5), (5,)),
            ((5, 5), (5, 3)),
            ((300, 300), (300, 7)),
            ((40, 4, 4), (4,)),
            ((4, 4), (6, 4, 2)),
            ((3, 1, 4, 4), (2, 4, 1)),
            ((0, 0), (0,)),
            ((0, 3, 3), (3, 2)),
        ]
        for left, right in pairs:
            a, b = noise(*left, dtype=dtype), noise(*right, dtype=dtype)
            # Scaled so that the determinant is within float32's range.
            a = (a / np.sqrt(max(left[-1] * (2 if a.dtype.kind == "c" else 1) / np.e, 1))).astype(dtype)
            yield Case("solve(a, b)", np.linalg.solve(wide(a), wide(b)), a=a, b=b, **like)
            yield Case("inv(a)", np.linalg.inv(wide(a)), a=a, **like)
            yield Case(
                "det(a)", np.linalg.det(wide(a)), a=a, **(like if a.ndim > 2 else {"tolerance": 1e-10})
            )
        for left, right in [
            ((20, 3), (20,)),
            ((200, 150), (200, 2)),
            ((3, 8), (3, 2)),
            ((0, 2), (0,)),
            ((3, 0), (3,)),
        ]:
            a, b = noise(*left, dtype=dtype), noise(*right, dtype=dtype)
            yield Case("lstsq(a, b)", np.linalg.lstsq(wide(a), wide(b), rcond=None)[0], a=a, b=b, **like)
        a, b = noise(9, 3, dtype=dtype)[:, [0, 1, 2, 1, 0]], noise(9, dtype=dtype)
        yield Case("lstsq(a, b)", np.linalg.pinv(wide(a)) @ b, a=a, b=b, **like)
        yield Case("lstsq(a, b, #{ rcond: 0.7 })", np.linalg.pinv(wide(a), 0.7) @ b, a=a, b=b, **like)
    a, b = noise(4, 4, dtype="int64"), noise(4, dtype="int64")
    yield Case("solve(a, b)", np.linalg.solve(a, b), a=a, b=b, tolerance=1e-12)
    yield Case("lstsq(a * 1e-200, b) * 1e-200", np.linalg.solve(a, b), a=wide(a), b=b, tolerance=1e-12)
    # Units that differ widely do not make a system singular.
    rows, columns = np.array([[1e-20], [1], [1e15], [1]]), np.array([1, 1e-18, 1, 1e9])
    yield Case("solve(a, b) * c", np.linalg.solve(a, b), a=a * rows * columns, b=b * rows[:, 0], c=columns)
    yield Case("det(a)", 1.0, a=np.diag([1e200, 1e200, 1e-200, 1e-200]), tolerance=1e-14)


def cases() -> Iterator[Case]:
    yield from products()
    yield from systems()


def large_cases() -> Iterator[Case]:
    shapes: list[tuple[Shape, Shape]] = [
        ((4096, 4096), (4096, 4096)),
        ((2049, 1023), (1023, 3001)),
        ((6000, 6000), (6000,)),
        ((6000,), (6000, 6000)),
        ((50, 1000003), (1000003, 60)),
        ((7, 700, 300), (7, 300, 500)),
        ((6500, 40), (40, 6500)),
        ((1000000, 3, 3), (1000000, 3, 3)),
    ]
    for left, right in shapes:
        yield product(noise(*left), noise(*right))
    yield product(noise(1500, 1001, dtype="complex64"), noise(1001, 1400, dtype="complex64"))
    a = np.abs(noise(50000000))
    yield product(a, a)

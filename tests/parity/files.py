"""Files that NumPy wrote, read back."""

from collections.abc import Iterator

from harness import Case, noise

TYPES = ["float32", "float64", "complex64", "complex128", "int64", "bool"]


def cases() -> Iterator[Case]:
    for dtype in TYPES:
        for shape in [(), (0,), (1,), (5, 0), (3, 4, 5)]:
            x = noise(*shape, dtype=dtype)
            yield Case("x", x, x=x, tolerance=0)
        x = noise(4, 3, dtype=dtype).T
        yield Case("x", x, x=x, tolerance=0)

"""Values that NumPy wrote, read back and sent through each format."""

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
        for name in ["a.rsf", "a.bin"]:
            if name == "a.bin" or dtype not in ("bool", "complex128"):
                options = f'#{{ dtype: "{dtype}", shape: [3, -1] }}' if name == "a.bin" else "#{}"
                yield Case(f'x.write("{name}"); read("{name}", {options})', x, x=x, tolerance=0)
    x = noise(5, 3, dtype="float64")
    for name in ["a.csv", "a.tsv", "a.txt"]:
        yield Case(f'x.write("{name}"); read("{name}")', x, x=x, tolerance=0)
    yield Case('write(2.5, "a.npy"); read("a.npy")', 2.5)

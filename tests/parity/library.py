"""The functions that are written in Rhai."""

from collections.abc import Iterator

import numpy as np
from harness import Case, noise


def cases() -> Iterator[Case]:
    for dtype in ("float32", "float64", "complex64"):
        x = noise(5, 6, 7, dtype=dtype)
        power = np.abs(x.astype("complex128")) ** 2
        real = x.real.dtype.name
        yield Case('array([rms(x)], #{ dtype: "float64" })', np.sqrt([power.mean()]), x=x, tolerance=2e-6)
        yield Case("rms(x, #{ axis: 1 })", np.sqrt(power.mean(1)), x=x, tolerance=2e-6, dtype=real)
        kept = np.sqrt(power.mean((0, 2), keepdims=True))
        yield Case("x.rms(#{ axis: [0, -1], keepdims: true })", kept, x=x, tolerance=2e-6, dtype=real)
    x = noise(5, 40)
    yield Case("ptp(x, #{ axis: -1 })", np.ptp(x, -1), x=x, tolerance=2e-7)
    yield Case("rms(traces(x), #{ axis: 1 })", np.sqrt((x**2).mean(1)), x=x, tolerance=2e-6)

    offsets = np.linspace(100, 6000, 40)
    times = 1 + 1e-4 * offsets + 2e-8 * offsets**2 + 0.01 * noise(40, dtype="float64")
    for degree in (0, 1, 4):
        fitted = np.polyval(np.polyfit(offsets, times, degree), offsets)
        yield Case(f"polyfit(x, y, {degree}).polyval(x)", fitted, x=offsets, y=times, tolerance=1e-10)
    yield Case("polyval([0.5, -2, 3], x)", np.polyval([0.5, -2, 3], x), x=x, tolerance=2e-6, dtype="float32")

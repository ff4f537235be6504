"""Random arrays follow their distributions, as SciPy defines them, and are independent."""

from collections.abc import Iterator

import numpy as np
from harness import Case
from scipy import stats

COUNT = 200_000
# Five deviations of a mean of that many values of variance 1.
CHANCE = 5 / COUNT**0.5


def cases() -> Iterator[Case]:
    shares = np.array([1e-4, 1e-3, 0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99, 0.999, 0.9999])
    for dtype in ["float32", "float64"]:
        for name, law in [("rand", stats.uniform), ("randn", stats.norm)]:
            draw = f'let x = {name}({COUNT}, #{{ seed: 1, dtype: "{dtype}" }});'
            miss = f"abs(searchsorted(sort(x), at) / {COUNT} - p) / sqrt(p * (1 - p))"
            yield Case(f"{draw} all({miss} < {CHANCE})", True, at=law.ppf(shares), p=shares)
            standard = f"{draw} x = (x - {law.mean()}) / {law.std()};"
            lagged = "[1, 2, 3, 4, 256].map(|k| mean(x * roll(x, k)))"
            yield Case(f"{standard} all(abs(array({lagged})) < {CHANCE})", True)
    for dtype in ["complex64", "complex128"]:
        draw = f'let z = randn({COUNT}, #{{ seed: 2, dtype: "{dtype}" }});'
        yield Case(f"{draw} mean(abs(z)**2)", 1.0, tolerance=CHANCE)
        yield Case(f"{draw} mean(real(z)**2)", 0.5, tolerance=2 * CHANCE)
        yield Case(f"{draw} abs(mean(real(z) * imag(z))) < {CHANCE}", True)

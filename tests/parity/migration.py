"""The Fourier methods of migration, against direct sums over widely padded plane waves."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from harness import Case, noise
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter

DT, BIN = 0.004, 20.0


def section(*shape: int) -> NDArray[Any]:
    """Noise of about 25 Hz with steep dips, which fades toward every edge."""
    x = gaussian_filter(noise(*shape, dtype="float64"), [0.6] * (len(shape) - 1) + [3.0])
    x = np.diff(x, 4, prepend=x[..., :2], append=x[..., -2:])
    for axis, count in enumerate(shape):
        x *= np.hanning(count).reshape([-1 if k == axis else 1 for k in range(len(shape))])
    return np.asarray((x / np.abs(x).max()).astype("float32"))


def phase_shift(x: NDArray[Any], rms: Any, t0: float, max_dip: float, pad: int) -> NDArray[Any]:
    """`rms` gives the velocity at an array of times."""
    *bins, count = x.shape
    padded = [n + pad for n in bins]
    data = np.fft.rfftn(x.astype("float64"), [*padded, 4 * count], range(x.ndim))
    f = np.fft.rfftfreq(4 * count, DT) + 1e-9
    k2 = np.square(np.meshgrid(*(np.fft.fftfreq(n, BIN) for n in padded), indexing="ij")).sum(0)[..., None]
    data[..., 1:-1] *= 2
    data *= np.exp(-2j * np.pi * f * t0) / (4 * count)
    times = t0 + DT * np.arange(count + 1)
    edges = np.concatenate([np.linspace(0, t0, 8, endpoint=False) if t0 else [], times])
    interval2 = np.diff(edges * rms(edges) ** 2) / np.diff(edges)
    image = []
    for v2, thickness in zip(interval2, np.diff(edges), strict=True):
        down = np.sqrt(np.maximum(f**2 - v2 * k2 / 4, 1e-30))
        taper = np.clip(5 - 5 * np.sqrt(v2 * k2 / 4) / down / np.tan(np.radians(max_dip)), 0, 1)
        image.append((data * taper).sum(-1))
        data *= np.exp(2j * np.pi * down * thickness)
    whole = np.fft.ifftn(np.stack(image[-count:], -1), axes=range(x.ndim - 1)).real
    return whole[tuple(slice(n) for n in bins)]


def comparisons(shape: tuple[int, ...], t0: float, gradient: float, pad: int) -> Iterator[Case]:
    x = section(*shape)
    expected = phase_shift(x, lambda t: 2000 + gradient * t, t0, 65, pad)
    axes = (
        f'#{{ unit: "m", step: {BIN} }}, ' * (len(shape) - 1) + f'#{{ unit: "s", origin: {t0}, step: {DT} }}'
    )
    velocity = f'array([2000, 2000 + {8 * gradient}]).with_axes([#{{ unit: "s", step: 8 }}])'
    # Stretching only approximates a velocity that changes.
    for method, tolerance in [("stolt", 0.1 if gradient else 0.015), ("phase_shift", 0.025)]:
        script = f'x.with_axes([{axes}]).migrate({velocity}, #{{ method: "{method}", max_dip: 65 }})'
        yield Case(script, expected, x=x, tolerance=tolerance, dtype="float32")


def cases() -> Iterator[Case]:
    yield from comparisons((40, 97), 0, 0, 60)
    yield from comparisons((33, 80), 0.101, 0, 60)
    yield from comparisons((40, 100), 0.05, 800, 60)
    yield from comparisons((14, 17, 41), 0, 0, 20)


def large_cases() -> Iterator[Case]:
    yield from comparisons((120, 700), 0, 0, 180)
    yield from comparisons((120, 600), 0.1, 200, 180)
    yield from comparisons((30, 26, 90), 0, 600, 30)

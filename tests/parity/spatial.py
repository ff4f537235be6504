"""Filters across traces, cubes and coherence, against plain versions in NumPy."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
from harness import Case, noise
from numpy.typing import NDArray
from scipy import ndimage

Values = NDArray[Any]
TIME = '#{ label: "time", unit: "s", step: 0.004 }'


def coherence(cube: Values, half: int = 5, radius: int = 1, steps: int = 4, stride: int = 1) -> Values:
    """The greatest semblance over planes whose slopes are multiples of `stride` half samples a trace."""
    lines, traces, count = cube.shape
    reach = [min(radius, lines - 1), min(radius, traces - 1)]
    margin = half + radius * steps * stride + 4
    padded = np.pad(cube.astype("float64"), [(reach[0],) * 2, (reach[1],) * 2, (margin,) * 2])
    taps = np.sinc(np.arange(8) - 3.5) * np.kaiser(17, 5)[1::2]
    midway = ndimage.correlate1d(padded, taps / taps.sum(), mode="constant", origin=-1)
    fine = np.stack([padded, midway], -1).reshape(*padded.shape[:2], -1)
    live = np.abs(padded).max(-1, keepdims=True) > 0
    around = list(product(*(range(-r, r + 1) for r in reach)))

    def neighbour(values: Values, a: int, b: int) -> Values:
        return values[reach[0] + a :, reach[1] + b :][:lines, :traces]

    def windowed(values: Values) -> Values:
        return np.asarray(np.lib.stride_tricks.sliding_window_view(values, 2 * half + 1, -1).sum(-1))

    fold, best = sum(neighbour(live, a, b).astype(int) for a, b in around), np.zeros(cube.shape)
    times = 2 * (margin + np.arange(-half, count + half))
    for p, q in product(
        *(range(-steps * stride, steps * stride + 1, stride) if r else range(1) for r in reach)
    ):
        shifted = np.array([neighbour(fine, a, b)[..., times + p * a + q * b] for a, b in around])
        stacked, energy = windowed(shifted.sum(0) ** 2), windowed((shifted**2).sum(0))
        best = np.maximum(best, (stacked + 1e-300) / (fold * energy + 1e-300))
    return np.asarray(best * neighbour(live, 0, 0), "float32")


def predicted(x: Values, width: int, order: int, prewhitening: float) -> Values:
    """One frequency's values across the traces, as their neighbours predict them."""
    hop, lags, filters = width // 2, np.arange(1, order + 1), []
    for window in range((len(x) - 1) // hop + 2):
        part = x[np.clip((window - 1) * hop, 0, len(x) - width) :][:width]
        ahead = np.arange(order, width)[:, None]
        known = np.vstack([part[ahead - lags], part[ahead - order + lags].conj()])
        wanted = np.concatenate([part[order:], part[:-order].conj()])
        normal = known.conj().T @ known
        normal += (prewhitening * normal.trace().real / order + 1e-300) * np.eye(order)
        filters.append(np.linalg.solve(normal, known.conj().T @ wanted))
    result = np.zeros_like(x)
    for i in range(len(x)):
        taps = filters[i // hop] + (filters[i // hop + 1] - filters[i // hop]) * (i % hop) / hop
        forward = [taps @ x[i - lags]] if i >= order else []
        backward = [taps.conj() @ x[i + lags]] if i + order < len(x) else []
        result[i] = np.mean(forward + backward)
    return result


def fx_deconvolve(x: Values, size: int, width: int, order: int, prewhitening: float = 0.01) -> Values:
    half, count = size // 2, x.shape[1]
    padded = np.pad(x.astype("float64"), [(0, 0), (half, size)])
    taper, result = np.sin(np.pi * (np.arange(size) + 0.5) / size), np.zeros_like(padded)
    for start in range(0, count + half, half):
        spectra = np.fft.rfft(padded[:, start : start + size] * taper)
        spectra = np.apply_along_axis(predicted, 0, spectra, width, order, prewhitening)
        result[:, start : start + size] += np.fft.irfft(spectra, size) * taper
    return result[:, half : half + count].astype("float32")


def continued(x: Values, count: int) -> Values:
    """The traces after these, by Burg's prediction at each frequency, fading out."""
    x = x[-16:]
    forward, backward, taps = x, x, np.ones((1, x.shape[1]), complex)
    for _ in range(min(4, len(x) // 3)):
        forward, backward = forward[1:], backward[:-1]
        power = (abs(forward) ** 2 + abs(backward) ** 2).sum(0) + 1e-5 * (abs(x) ** 2).sum(0)
        reflection = -2 * (forward * backward.conj()).sum(0) / power
        forward, backward = forward + reflection * backward, backward + reflection.conj() * forward
        taps = np.vstack([taps, 0 * reflection])
        taps = taps + reflection * taps[::-1].conj()
    rows = list(x)
    for _ in range(count):
        rows.append(-(taps[1:] * rows[: -len(taps) : -1]).sum(0))
    fade = np.cos(np.pi / 2 * np.arange(1, count + 1) / (count + 1)) ** 2
    return np.asarray(rows[len(x) :] * fade[:, None])


def fan(x: Values, step: float, velocity: float, taper: float, shape: tuple[int, int]) -> Values:
    """Padded to `shape`."""
    spectra = np.fft.rfft(x.astype("float64"), shape[1])
    between = np.zeros((shape[0] - len(x) - 64, spectra.shape[1]))
    spectra = np.vstack([spectra, continued(spectra, 32), between, continued(spectra[::-1], 32)[::-1]])
    k, f = np.fft.fftfreq(shape[0], step)[:, None], np.fft.rfftfreq(shape[1], 0.004)
    rise = np.clip((1 - np.abs(k) * velocity / np.maximum(f, 1e-12)) * (1 + taper) / taper, 0, 1)
    kept = np.fft.irfft2(np.fft.fft(spectra, axis=0) * rise**2 * (3 - 2 * rise), shape)
    return kept[: x.shape[0], : x.shape[1]].astype("float32")


def layers(*shape: int) -> Values:
    """Dipping layers in noise."""
    *across, time = np.ix_(*map(np.arange, shape))
    phase = time + sum(slope * place for slope, place in zip((0.8, -1.3), across, strict=False))
    return np.asarray(np.sin(0.5 * phase) + np.sin(0.23 * phase) + 0.5 * noise(*shape), "float32")


def cases() -> Iterator[Case]:
    cube, section = layers(4, 5, 30), layers(35, 41)
    ragged = cube * (np.add.outer(np.arange(4), np.arange(5)) > 1)[..., None]
    timed = f"x.with_axes([#{{}}, #{{}}, {TIME}])"
    yield Case("coherence(x)", coherence(cube), x=cube, tolerance=2e-6)
    yield Case("coherence(x * 1e-25)", coherence(ragged), x=ragged, tolerance=2e-6)
    yield Case("coherence(x)", coherence(section[None])[0], x=section, tolerance=2e-6)
    options = "#{ window: 0.012, radius: 2, max_slope: 0.002 }"
    yield Case(f"{timed}.coherence({options})", coherence(cube, 1, 2, 1), x=cube, tolerance=2e-6)
    yield Case(f"{timed}.coherence(#{{ window: 0.004, max_slope: 0 }})", coherence(cube, 0, 1, 0), x=cube)
    long = layers(3, 500)
    steep = "traces(x, #{ dt: 0.004 }).coherence(#{ window: 0.06, max_slope: 0.03 }).data"
    yield Case(steep, coherence(long[None], 7, 1, 8, 2)[0], x=long, tolerance=2e-6)

    options = "#{ window: 0.064, traces: 13, order: 3, prewhitening: 0.05 }"
    script = f"traces(x, #{{ dt: 0.004 }}).fx_deconvolve({options}).data"
    yield Case(script, fx_deconvolve(section, 16, 13, 3, 0.05), x=section, tolerance=2e-5)
    lines = layers(2, 12, 24)
    each = np.array([fx_deconvolve(line, 24, 12, 4) for line in lines])
    yield Case("fx_deconvolve(x * 1e22) * 1e-22", each, x=lines, tolerance=2e-5)

    x = noise(24, 100)
    script = (
        f'x.with_axes([#{{ unit: "km", step: -0.01 }}, {TIME}]).fk_filter(1500, #{{ taper_fraction: 1 }})'
    )
    yield Case(script, fan(x, 10, 1500, 1, (90, 216)), x=x, tolerance=1e-5)
    spectrum = np.abs(np.fft.fftshift(np.fft.rfft2(x[::-1], (48, 100)), 0)) * 2 / x.size
    script = "traces(x, #{ dt: 0.004 }).fk_spectrum(#{ spacing: 5 })"
    yield Case(script, spectrum, x=x, dtype="float32", tolerance=2e-6)

    yield Case("remove_mean_trace(x)", cube - cube.mean(1, keepdims=True), x=cube)
    yield Case("traces(x).remove_mean_trace().data", x - x.mean(0), x=x)
    moving = np.array([x[i] - x[max(i - 3, 0) : i + 4].mean(0) for i in range(len(x))])
    yield Case("x.remove_mean_trace(#{ traces: 7 })", moving, x=x)
    yield Case("traces(x).remove_mean_trace(#{ width: 0.12, spacing: 0.02 }).data", moving, x=x)


def large_cases() -> Iterator[Case]:
    cube, section = layers(12, 19, 701), layers(150, 1001)
    yield Case("coherence(x)", coherence(cube), x=cube, tolerance=2e-6)
    small = cube[:9, :11]
    for half, radius, steps in ((0, 1, 0), (12, 1, 8), (4, 3, 2), (60, 1, 1)):
        options = f"window: {0.008 * half + 0.004}, radius: {radius}, max_slope: {0.002 * steps}"
        script = f"x.with_axes([#{{}}, #{{}}, {TIME}]).coherence(#{{ {options} }})"
        yield Case(script, coherence(small, half, radius, steps), x=small, tolerance=2e-6)
    script = "traces(x, #{ dt: 0.004 }).fk_filter(2000, #{ spacing: 12.5 }).data"
    yield Case(script, fan(section, 12.5, 2000, 0.25, (300, 1440)), x=section, tolerance=2e-5)
    for width, order in ((40, 4), (9, 1), (64, 12)):
        script = f"x.fx_deconvolve(#{{ traces: {width}, order: {order} }})"
        yield Case(script, fx_deconvolve(section, 128, width, order), x=section, tolerance=5e-5)

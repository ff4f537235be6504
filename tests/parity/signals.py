"""Trace-by-trace signal processing."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from harness import Case, noise
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import fft, linalg, signal

Samples = NDArray[Any]
DT = 0.004


def timed(rank: int = 2, dt: float = DT, t0: float = 0, unit: str = "s") -> str:
    """The script's `x`, with a time axis."""
    return f'x.with_axes([{"#{}, " * (rank - 1)}#{{ unit: "{unit}", step: {dt}, origin: {t0} }}])'


def single(script: str, expected: Samples, tolerance: float, x: Samples) -> Case:
    return Case(script, expected, tolerance=tolerance, dtype="float32", x=x.astype("float32"))


def through(x: Samples, gain: Any) -> Samples:
    """A filter with so much padding that nothing wraps round."""
    n = 1 << 17
    return np.asarray(
        fft.irfft(fft.rfft(x.astype("float64"), n) * gain(fft.rfftfreq(n, DT)), n)[..., : x.shape[-1]]
    )


def band(corners: list[float]) -> Any:
    return lambda f: np.sin(np.pi / 2 * np.interp(f, corners, [0, 1, 1, 0])) ** 2


def filters() -> Iterator[Case]:
    for shape in ((3, 1501), (2, 2, 200), (7,), (2, 1)):
        x = noise(*shape)
        expected = through(x, band([5, 10, 60, 80]))
        yield single(f"{timed(len(shape))}.bandpass([5, 10, 60, 80])", expected, 5e-5, x)
    x = noise(3, 500)
    expected = through(x, band([5, 10, 60, 80]))
    yield single("traces(x, #{ dt: 0.004, t0: -0.1 }).bandpass([5, 10, 60, 80]).data", expected, 5e-5, x)
    yield single(f"{timed(2, 4, 0, 'ms')}.bandpass([5, 10, 60, 80])", expected, 5e-5, x)
    yield single(f"{timed(2, 40, 0, 'ps')}.bandpass([5e8, 1e9, 6e9, 8e9])", expected, 5e-5, x)
    yield Case(f"{timed()}.bandpass([5, 10, 60, 80])", expected, tolerance=5e-5, x=x.astype("float64"))
    yield single(f"{timed()}.bandpass([0, 0, 30, 50])", through(x, band([-2, -1, 30, 50])), 5e-5, x)
    yield single(f"{timed()}.bandpass([30, 50, 125, 125])", through(x, band([30, 50, 200, 300])), 5e-5, x)
    dips = through(x, lambda f: (1 - band([48, 50, 50, 52])(f)) * (1 - band([98, 100, 100, 102])(f)))
    yield single(f"{timed()}.notch([50, 100])", dips, 5e-5, x)
    smoothed = signal.lfilter([0.1], [1, -0.9], x)
    script = f"{timed()}.frequency_filter(|f| 0.1 / (1 - 0.9 * exp(complex(0, -2 * PI() * f * 0.004))))"
    yield single(script, smoothed, 5e-5, x)


def agc(x: Samples, half: int) -> Samples:
    def sums(values: Samples) -> Samples:
        padded = np.pad(values, [(0, 0)] * (values.ndim - 1) + [(half, half)])
        return np.asarray(sliding_window_view(padded, 2 * half + 1, -1).sum(-1))

    power = sums(x.astype("float64") ** 2) / sums(np.ones(x.shape[-1]))
    return x / np.sqrt(np.where(power > 0, power, 1))


def gains() -> Iterator[Case]:
    x = noise(6, 301)
    # A mute, an arrival 160 dB above the rest, a dead trace, and samples whose squares float32 cannot hold.
    x[0, :90], x[2] = 0, 0
    x[1, 20:30] *= 1e8
    x[3] *= 1e-25
    x[4] *= 1e25
    for half in (1, 3, 4, 8, 31, 62, 150):
        yield single(f"{timed()}.agc({2 * half * DT})", agc(x, half), 1e-6, x)
    yield single("traces(x, #{ dt: 0.004 }).agc(0.5).data", agc(x, 63), 1e-6, x)
    for shape in ((2,), (2, 3, 9)):
        short = noise(*shape)
        yield single(f"{timed(len(shape))}.agc(0.008)", agc(short, 1), 1e-6, short)

    wide = x.astype("float64")
    for options, level in (
        ("", np.sqrt((wide**2).mean(1))),
        ('measure: "peak"', abs(wide).max(1)),
        ("window: [1.4, 1.8]", np.sqrt((wide[:, 100:201] ** 2).mean(1))),
    ):
        expected = wide / np.where(level > 0, level, 1)[:, None]
        yield single(f"{timed(t0=1)}.balance(#{{ {options} }})", expected, 1e-6, x)

    x = noise(3, 200)
    t = DT * np.arange(-25, 175)
    yield single(
        f"{timed(t0=-0.1)}.time_gain(1.5, #{{ rate: 2 }})", x * abs(t) ** 1.5 * np.exp(2 * t), 1e-6, x
    )
    yield single(f"{timed(t0=-0.1)}.time_gain(2).time_gain(-2)", x * (t != 0), 1e-6, x)


def predicted(x: Samples, taps: int, gap: int, white: float = 0.001, window: slice = slice(None)) -> Samples:
    def one(trace: Samples) -> Samples:
        part = trace[window]
        r = signal.correlate(part, part)[len(part) - 1 :]
        if r[0] == 0:
            return trace
        operator = linalg.solve_toeplitz(np.r_[r[0] * (1 + white), r[1:taps]], r[gap : gap + taps])
        return np.asarray(signal.lfilter(np.r_[1, np.zeros(gap - 1), -operator], 1, trace))

    return np.array([one(trace) for trace in x.astype("float64")])


def deconvolutions() -> Iterator[Case]:
    x = signal.lfilter([1, 0.8], [1, -1.2, 0.6], noise(5, 403)).astype("float32")
    x[3] = 0
    for taps, gap in ((1, 1), (8, 1), (25, 1), (25, 6), (13, 50), (130, 2)):
        script = f"{timed()}.deconvolve({taps * DT}, #{{ gap: {gap * DT} }})"
        yield single(script, predicted(x, taps, gap), 3e-4, x)
    yield single("traces(x, #{ dt: 0.004 }).deconvolve().data", predicted(x, 21, 1), 3e-4, x)
    script = f"{timed(t0=1)}.deconvolve(#{{ length: 0.08, prewhitening: 0.05, window: [1.2, 2] }})"
    yield single(script, predicted(x, 20, 1, 0.05, slice(50, 251)), 1e-5, x)
    for scale in (1e-25, 1e25):
        yield single(f"{timed()}.deconvolve(0.1)", predicted(x * scale, 25, 1), 3e-4, x * scale)


def pulses(t: Samples, hertz: list[float]) -> Samples:
    """A row for each frequency: a tone that swells and fades within two seconds."""
    return np.asarray(np.exp(-(((t - 1) / 0.22) ** 2)) * np.exp(2j * np.pi * np.array(hertz)[:, None] * t))


def resamplings() -> Iterator[Case]:
    t = DT * np.arange(501)
    for dt in (0.001, 0.003, 0.0040001, 0.004 * np.sqrt(2), 0.008, 0.02):
        limit = 0.5 / max(dt, DT)
        kept = [limit * part for part in (0, 0.1, 0.3, 0.5, 0.65)]
        x = pulses(t, kept).real
        if dt > 0.005:
            x += pulses(t, [limit + 4]).real
        expected = pulses(dt * np.arange(int(2 / dt + 1e-9) + 1), kept).real
        yield single(f"{timed()}.resample({dt})", expected, 2e-4, x)
    yield single(f"{timed(1)}.resample(0.007)", np.full(6, 32768), 1e-6, np.full(10, 32768))


def spectra() -> Iterator[Case]:
    for count in (200, 201):
        x = noise(4, count)
        x[1] = 0
        sides = np.where(np.arange(count // 2 + 1) * 2 % count == 0, 1, 2)
        expected = abs(fft.rfft(x.astype("float64"))).sum(0) / 3 * sides / count
        yield single(f"{timed()}.spectrum()", expected, 2e-6, x)
        yield single("traces(x, #{ dt: 0.004 }).spectrum()", expected, 2e-6, x)
        yield Case("hilbert(x)", signal.hilbert(x), tolerance=2e-6, dtype="complex64", x=x)
    yield Case(
        "hilbert(x, #{ axis: 0, n: 6 })", signal.hilbert(x, 6, 0), tolerance=2e-6, dtype="complex64", x=x
    )

    z = pulses(DT * np.arange(501), [12, 40, 110])
    yield single("envelope(x)", abs(z), 2e-6, z.real)
    yield single("rotate_phase(x, 35)", (z * np.exp(1j * np.radians(35))).real, 2e-6, z.real)
    yield single("sin(instantaneous_phase(x))[[.., 200..300]]", (z / abs(z)).imag[:, 200:300], 1e-5, z.real)
    hertz = np.repeat([[12], [40], [110]], 100, 1)
    yield single(f"{timed()}.instantaneous_frequency()[[.., 200..300]]", hertz, 1e-5, z.real)


def cases() -> Iterator[Case]:
    for group in (filters, gains, deconvolutions, resamplings, spectra):
        yield from group()


def large_cases() -> Iterator[Case]:
    x = noise(2000, 1501)
    yield single(
        f"{timed()}.bandpass([5, 10, 60, 80])[1900..]", through(x[1900:], band([5, 10, 60, 80])), 5e-5, x
    )
    yield single(f"{timed()}.agc(0.496)", agc(x, 62), 1e-6, x)
    yield single(f"{timed()}.deconvolve(0.2, #{{ gap: 0.024 }})", predicted(x, 50, 6), 1e-5, x)
    x = noise(2, 200_000)
    yield single(f"{timed()}.agc(16)", agc(x, 2000), 1e-6, x)
    yield single(f"{timed()}.deconvolve(4)", predicted(x, 1000, 1), 1e-5, x)
    z = np.tile(pulses(0.001 * np.arange(2001), [10, 30, 60]).real, (1001, 1))
    yield single(f"{timed(dt=0.001)}.resample(0.004)", z[:, ::4], 2e-4, z)

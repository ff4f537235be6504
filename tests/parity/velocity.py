"""Moveout, semblance and velocity conversions, against their formulas."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from harness import Case, noise
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d
from scipy.special import exprel

DT = 0.004
PICKS = {10: ([0.2, 1.0, 1.4], [1500, 2200, 2100]), 30: ([0.0, 1.6], [1700, 2900])}
PICKED = (
    "picks(#{ cdp: [10, 10, 10, 30, 30], time: [0.2, 1, 1.4, 0, 1.6],"
    " velocity: [1500, 2200, 2100, 1700, 2900] })"
)


def signal(t: NDArray[Any]) -> NDArray[Any]:
    """Up to 40% of the Nyquist frequency, and fading out at both ends of 0 to 1.6 s."""
    return np.asarray(
        np.sin(np.pi * np.clip(t / 1.6, 0, 1)) ** 2 * sum(np.cos(2 * np.pi * f * t + f) for f in (7, 23, 48))
    )


def picked(cdp: NDArray[Any], t: NDArray[Any]) -> NDArray[Any]:
    share = np.clip((cdp - 10) / 20, 0, 1)[:, None]
    first, second = (np.interp(t, *PICKS[key]) ** -2.0 for key in PICKS)
    return np.asarray(((1 - share) * first + share * second) ** -0.5)


def moveout(traces: int, t0: float) -> Iterator[Case]:
    tau = t0 + DT * np.arange(431)
    cdp, offset = np.arange(traces) * 7 % 41, np.linspace(-1490, 1013, traces)
    x = np.tile(signal(tau), (traces, 1)).astype("float32")
    data = f"traces(x, #{{ dt: {DT}, t0: {t0}, headers: #{{ cdp: cdp, offset: offset }} }})"
    inputs: dict[str, Any] = {"x": x, "cdp": cdp, "offset": offset, "tolerance": 2e-3, "dtype": "float32"}
    for name, velocity in ((PICKED, picked(cdp, tau)), ("1900", 1900.0)):
        t = np.hypot(tau, offset[:, None] / velocity)
        for option, most in (("()", 1.5), ("0.2", 1.2), ("false", 1e9)):
            if option != "false" or t0 > 0:
                expected = np.where(t <= most * tau, signal(t), 0)
                yield Case(f"{data}.nmo({name}, #{{ stretch_mute: {option} }}).data", expected, **inputs)

    # The inverse starts at the first whole sample of tau that is not muted.
    fine = t0 + DT / 16 * np.arange(430 * 16 + 1)
    t = np.hypot(fine, offset[:, None] / picked(cdp, fine))
    expected = np.zeros(x.shape)
    for row, times in enumerate(t):
        first = 16 * np.argmax((times <= 1.3 * fine)[::16])
        expected[row] = np.where(tau >= times[first], signal(np.interp(tau, times[first:], fine[first:])), 0)
    yield Case(f"{data}.nmo({PICKED}, #{{ inverse: true, stretch_mute: 0.3 }}).data", expected, **inputs)


def cases() -> Iterator[Case]:
    for t0 in (0.0, -0.1, 0.006):
        yield from moveout(9, t0)

    tau, offset = DT * np.arange(431), 100 + 300 * np.arange(4)
    x = np.tile(signal(tau), (3, 4, 1)).astype("float32")
    t = np.hypot(tau, offset[:, None] / picked(np.array([5, 15, 25]), tau)[:, None])
    axes = (
        '[#{ label: "cdp", origin: 5, step: 10 }, #{ label: "offset", origin: 100, step: 300 },'
        ' #{ label: "time", unit: "ms", step: 4 }]'
    )
    expected = np.where(t <= 1.5 * tau, signal(t), 0).astype("float32")
    yield Case(f"x.with_axes({axes}).nmo({PICKED})", expected, x=x, tolerance=2e-3)
    v = picked(np.array([5, 15, 25]), tau)
    yield Case(f"x.with_axes({axes}).nmo(v)", expected, x=x, v=v, tolerance=2e-3)

    x = noise(3, 50)
    at_zero = "traces(x, #{ dt: 0.004, t0: -0.02, headers: #{ sx: 5, gx: 5 } })"
    yield Case(f"{at_zero}.nmo(2000).data", x, x=x, tolerance=0)
    yield Case(f"{at_zero}.nmo(2000, #{{ inverse: true }}).data", x, x=x, tolerance=0)

    for t0 in (0.0, -0.05):
        yield semblance(13, 300, t0)
    yield from layers()


def large_cases() -> Iterator[Case]:
    yield from moveout(20_001, 0.0)
    yield semblance(5000, 700, 0.0)


def semblance(traces: int, count: int, t0: float) -> Case:
    x = noise(traces, count) * np.arange(traces, dtype="float32")[:, None]
    offset, tau = np.linspace(-403, 911, traces), t0 + DT * np.arange(count)
    live = x[1:] / np.sqrt((x[1:].astype("float64") ** 2).mean(1, keepdims=True))
    panel = []
    for velocity in range(1500, 3001, 250):
        t = np.hypot(tau, offset[1:, None] / velocity)
        counts = (t <= 1.5 * tau) & (t <= tau[-1])
        a = counts * np.array([np.interp(times, tau, trace) for times, trace in zip(t, live, strict=True)])
        sums = [a.sum(0) ** 2, np.maximum(counts.sum(0), 8) * (a**2).sum(0)]
        stack, most = gaussian_filter1d(sums, 0.03 / DT / 2.355, mode="constant", truncate=3)
        panel.append(stack / (most + 1e-4 * len(live) ** 2))
    script = f"""traces(x, #{{ dt: {DT}, t0: {t0}, headers: #{{ offset: offset }} }})
        .semblance(#{{ range: [1500, 3000], step: 250, window: 0.03 }})"""
    return Case(script, panel, x=x, offset=offset, tolerance=1e-4 if traces < 100 else 5e-3, dtype="float32")


def layers() -> Iterator[Case]:
    """In a medium of v0 + k z, the velocity is v0 exp(k t / 2) at the two-way time t."""
    t, v0, k = DT * np.arange(431), 1500, 0.6
    rms = v0 * np.sqrt(exprel(k * t))
    interval = v0 * np.exp(k * np.maximum(t - DT / 2, 0) / 2)
    axes = f'[#{{ label: "time", unit: "s", step: {DT} }}]'
    yield Case(f"v.with_axes({axes}).interval_velocity()", interval, v=rms)
    yield Case(f"traces(v, #{{ dt: {DT} }}).rms_velocity().data[0]", rms, v=interval, dtype="float32")
    depth = 2.5 * np.arange(700)
    expected = signal(2 / k * np.log1p(k * depth / v0))
    script = f"x.with_axes({axes}).time_to_depth(v, #{{ dz: 2.5, max_depth: {depth[-1]} }})"
    yield Case(script, expected, x=signal(t), v=rms, tolerance=2e-3, dtype="float32")

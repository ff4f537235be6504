"""Windows, mutes, statics and stacks, on arrays and on traces that stream."""

from collections.abc import Iterator

import numpy as np
from harness import Case, noise

DT, T0 = 0.004, -0.1
AXES = '[#{ label: "offset", origin: -400, step: 100 }, #{ unit: "ms", origin: -100, step: 4 }]'
HEADERS = "#{ offset: arange(-400, 900, 100) }"
# What goes before a step and after it.
FORMS = {f"x.with_axes({AXES}).": "", f"traces(x, #{{ dt: {DT}, t0: {T0}, headers: {HEADERS} }}).": ".data"}


def shifted(rows: int, count: int) -> Iterator[Case]:
    """Tones under a Gaussian, which have a closed form at any delay."""
    times, shifts = DT * np.arange(count), np.linspace(-0.05, 0.0613, rows)

    def pulse(t: np.ndarray) -> np.ndarray:
        return np.asarray(np.exp(-(((t - 0.4) / 0.03) ** 2)) * np.cos(2 * np.pi * 50 * (t - 0.4)))

    x = np.tile(pulse(times), (rows, 1)).astype("float32")
    for code in (
        f"x.with_axes([#{{}}, #{{ step: {DT} }}]).statics(s)",
        f"traces(x, #{{ dt: {DT} }}).statics(s).data",
    ):
        yield Case(code, pulse(times - shifts[:, None]), x=x, s=shifts, tolerance=1e-3, dtype="float32")


def cases() -> Iterator[Case]:
    x = noise(13, 201)
    times, offsets = T0 + DT * np.arange(201), np.arange(-400, 900, 100)
    edge = np.interp(abs(offsets), [100, 700], [0.05, 0.41])[:, None]

    def ramp(length: np.ndarray) -> np.ndarray:
        part = np.clip(length / 0.06, 0, 1)
        return np.asarray(part**2 * (3 - 2 * part))

    steps = {
        "window([0.1, 0.3])": x[:, 50:101],
        "mute([[100, 0.05], [700, 0.41]], #{ taper: 0.06 })": x * ramp(times - edge),
        'mute([[100, 0.05], [700, 0.41]], #{ taper: 0.06, side: "bottom" })': x * ramp(edge - times),
        "mute(0.2, #{ taper: 0 })": x * (np.arange(201) >= 75),
        "kill([2, -1])": x * ~np.isin(np.arange(13), [2, 12])[:, None],
        "statics(0.008)": np.pad(x, [(0, 0), (2, 0)])[:, :-2],
    }
    for form, ending in FORMS.items():
        for step, expected in steps.items():
            yield Case(form + step + ending, expected, x=x, tolerance=1e-5, dtype="float32")
    yield from shifted(9, 203)

    muted = x * (times > edge)
    mean = muted.sum(0) / np.maximum((muted != 0).sum(0), 1)
    yield Case("stack(x)", mean, x=muted, tolerance=1e-6, dtype="float32")
    yield Case("traces(x).stack(#{ key: [] }).data[0]", mean, x=muted, tolerance=1e-6, dtype="float32")


def large_cases() -> Iterator[Case]:
    yield from shifted(30_000, 1501)

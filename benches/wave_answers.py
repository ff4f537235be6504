"""What the wave benchmarks must give: plain NumPy solvers with no absorbing layer, and a closed form."""

import numpy as np

LIGHT_SPEED = 299792458.0
MU_0 = 1.25663706127e-6
EPSILON_0 = 1 / (MU_0 * LIGHT_SPEED**2)
# Of the second derivative, to eighth order.
WEIGHTS = [-205 / 72, 8 / 5, -1 / 5, 8 / 315, -1 / 560]


def ricker(peak: float, time: np.ndarray) -> np.ndarray:
    """At times from its start, as a simulation counts them."""
    a = (np.pi * (peak * time - np.sqrt(2))) ** 2
    return np.asarray((1 - 2 * a) * np.exp(-a))


def acoustic(
    velocity: np.ndarray, d: float, dt: float, sources: np.ndarray, wavelet: np.ndarray
) -> np.ndarray:
    """The pressure after a step for each sample of the wavelet. Sources are rows of indexes."""
    gain, at = ((velocity * dt / d) ** 2).astype("f4"), tuple(sources.T)
    now, before = np.zeros_like(gain), np.zeros_like(gain)
    for sample in wavelet:
        total = now.ndim * WEIGHTS[0] * now
        for axis in range(now.ndim):
            for shift, weight in enumerate(WEIGHTS[1:], 1):
                total += weight * (np.roll(now, shift, axis) + np.roll(now, -shift, axis))
        total[at] += sample / d ** (now.ndim - 2)
        now, before = 2 * now - before + gain * total, now
    return np.asarray(now)


def yee(
    eps_r: np.ndarray,
    d: float,
    dt: float,
    sources: np.ndarray,
    currents: np.ndarray,
    receiver: tuple[int, ...],
) -> tuple[np.ndarray, np.ndarray]:
    """Ez after the last step, and at the receiver before each. Metal has an infinite `eps_r`.

    The model repeats along each axis, so one that is a single cell thick in z is two-dimensional.
    """
    gains, at = [], tuple(sources.T)
    for axis in range(3):
        mean = eps_r
        for other in {0, 1, 2} - {axis}:
            mean = (mean + np.roll(mean, 1, other)) / 2
        gains.append((dt / (EPSILON_0 * mean * d)).astype("f4"))
    e, h = np.zeros((2, 3, *eps_r.shape), "f4")
    e_axes, h_axes = ([2], [0, 1]) if eps_r.shape[2] == 1 else ([0, 1, 2], [0, 1, 2])

    def curl(field: np.ndarray, axis: int, side: int) -> np.ndarray:
        a, b = (axis + 1) % 3, (axis + 2) % 3
        return np.asarray(
            side * (np.roll(field[b], -side, a) - field[b] - np.roll(field[a], -side, b) + field[a])
        )

    trace = []
    for current in currents:
        trace.append(e[2][receiver])
        for axis in h_axes:
            h[axis] -= dt / (MU_0 * d) * curl(e, axis, 1)
        for axis in e_axes:
            e[axis] += gains[axis] * curl(h, axis, -1)
        e[2][at] -= gains[2][at] * current / d
    return e[2], np.array(trace)


def line_current(peak: float, distance: float, times: np.ndarray) -> np.ndarray:
    """Ez beside a Ricker wavelet's current: -(mu / 2 pi) times the integral of I'(t - (r/c) cosh s)."""
    s, ds = np.linspace(0, 4, 4000, endpoint=False, retstep=True)
    delayed, nudge = times[:, None] - distance / LIGHT_SPEED * np.cosh(s + ds / 2), 1e-4 / peak
    rate = (ricker(peak, delayed + nudge) - ricker(peak, delayed - nudge)) / (2 * nudge)
    return np.asarray(-MU_0 / (2 * np.pi) * rate.sum(axis=1) * ds)

"""Finite elements, plane waves and far fields, against closed forms. The wavelength in vacuum is 1 m."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from harness import Case
from numpy.typing import NDArray
from scipy import spatial, special
from scipy.constants import c, epsilon_0, mu_0

Values = NDArray[Any]
K = 2 * np.pi
ANGLES = np.radians(np.arange(360))
PULSE = f"ricker({c})"
FALLS = """let powers = [300, 50000].map(|steps| {
        sim.fem_step(steps);
        sum([].pad(200, 0).map(|k| norm(sim.fem_step(7).field())**2))
    });
    powers[1] < powers[0]"""


def square(half: float) -> str:
    return f'#{{ name: "air", rectangle: [[{-half}, {-half}], [{half}, {half}]] }}'


def line_current(mode: str, distance: float, eps_r: float = 1, mu_r: float = 1, sigma: float = 0) -> Values:
    """Rows of time and of Ez from a Ricker current, or of Hz from a magnetic one."""
    count, step = 1 << 14, 1 / (256 * c)
    times = (np.arange(count) - 512) * step
    phase = (np.pi * c * times) ** 2
    omega = 2 * np.pi * np.fft.rfftfreq(count, step)[1:]
    eps, mu = epsilon_0 * eps_r + sigma / (1j * omega), mu_0 * mu_r
    green = (
        -omega * (mu if mode == "tm" else eps) / 4 * special.hankel2(0, omega * np.sqrt(eps * mu) * distance)
    )
    return np.array([times, np.fft.irfft(np.fft.rfft((1 - 2 * phase) * np.exp(-phase)) * np.r_[0, green])])


def trace_error(shapes: str, size: float, options: str, receiver: list[float], periods: float) -> str:
    """A block whose value is a trace's relative error against `exact`. The source is near the origin."""
    return f"""{{
        let sim = maxwell(mesh([{shapes}], #{{ size: {size} }}), #{{ {options} }});
        sim.add_source([0.013, 0.007], {PULSE}).add_receivers([{receiver[0] + 0.013}, {receiver[1] + 0.007}]);
        let found = sim.run({periods / c}).record();
        let wanted = interp(times(found), exact[0], exact[1]);
        norm(found.data[0] - wanted) / norm(wanted)
    }}"""


def two_wavelengths(order: int, per_wavelength: int) -> str:
    shapes = "#{ rectangle: [[-1, -1], [3, 1]] }" if per_wavelength < 10 * 2 // order else square(2.8)
    return trace_error(shapes, 1 / per_wavelength, f"order: {order}, pml: 0.65", [2, 0], 5)


def scattered(mode: str, eps_r: float | None, radius: float = 0.5) -> Values:
    """The far field of a cylinder, which is a conductor without `eps_r`, in a plane wave along +x."""
    n, x = np.arange(-25, 26), K * radius
    j, dj, h, dh = special.jv(n, x), special.jvp(n, x), special.hankel2(n, x), special.h2vp(n, x)
    if eps_r is None:
        weights = -j / h if mode == "tm" else -dj / dh
    else:
        index = np.sqrt(eps_r)
        inner, slope = (
            special.jv(n, index * x),
            special.jvp(n, index * x) * (index if mode == "tm" else 1 / index),
        )
        weights = -(inner * dj - slope * j) / (inner * dh - slope * h)
    return np.asarray(np.sqrt(2j / (np.pi * K)) * np.exp(1j * np.outer(ANGLES, n)) @ weights, "complex64")


def cylinder(mode: str, eps_r: float | None, size: float, periods: int, radius: float = 0.5) -> str:
    material = '"pec"' if eps_r is None else f"#{{ eps_r: {eps_r} }}"
    rod = f'#{{ name: "rod", disc: [0, 0], radius: {radius}, size: {size / np.sqrt(eps_r or 1)} }}'
    return f"""let m = mesh([{square(radius + 0.5 + 3 * size)}, {rod}], #{{ size: {size} }});
        let sim = maxwell(m, #{{ mode: "{mode}", pml: 0.5, materials: #{{ rod: {material} }} }});
        sim.add_plane_wave(ricker({0.7 * c})).add_monitor({c}).run({periods / c});"""


def radiated(mode: str, at: list[float]) -> Values:
    """The far field of a unit line current."""
    phase = K * (at[0] * np.cos(ANGLES) + at[1] * np.sin(ANGLES))
    strength = K * c * (mu_0 if mode == "tm" else epsilon_0) / 4
    return np.asarray(-strength * np.sqrt(2j / (np.pi * K)) * np.exp(1j * phase), "complex64")


def resonance(mode: str, expected: float) -> Case:
    """The frequency at which a cavity of radius 1 m rings, from the turn of its phase between two windows."""
    script = f"""let m = mesh([#{{ disc: [0, 0], radius: 1 }}], #{{ size: 0.25 }});
        let sim = maxwell(m, #{{ mode: "{mode}" }});
        let guess = {1.01 * expected};
        sim.add_source([0.4, 0.1], ricker(guess / 2)).add_receivers([0.3, -0.1]);
        let found = sim.run(30 / guess).record();
        let t = times(found);
        let phase = |middle| {{
            let part = found.data[0] * exp(-(((t * guess - middle) / 3)**2));
            atan2(-sum(part * sin(2 * PI() * guess * t)), sum(part * cos(2 * PI() * guess * t)))
        }};
        let turn = phase.call(17) - phase.call(12);
        guess * (1 + atan2(sin(turn), cos(turn)) / (10 * PI()))"""
    return Case(script, expected, tolerance=2e-3)


def echo(mode: str, order: int, size: float) -> Case:
    """The largest echo over the direct wave's peak. The near mesh is a part of the far one.

    The far one is so large that nothing returns in time even from its seams, which scatter at -50 dB.
    """
    script = f"""let far = mesh([{square(3.2)}, #{{ name: "near", rectangle: [[-1.2, -1.2], [1.2, 1.2]] }}],
            #{{ size: {size} }});
        let corners = far.triangles.take(far.regions.near, #{{ axis: 0 }});
        let used = unique(corners);
        let near = mesh(far.nodes.take(used, #{{ axis: 0 }}), searchsorted(used, corners));
        let dt = 0.9 * maxwell(far, #{{ order: {order} }}).dt;
        let traces = [near, far].map(|m| {{
            let sim = maxwell(m, #{{ mode: "{mode}", order: {order}, pml: 0.5, dt: dt }});
            sim.add_source([0, 0], {PULSE}).add_receivers([[0.6, 0], [0.6, 0.6], [-0.3, 0.65]]);
            sim.run({4.6 / c}).record().data
        }});
        max(max(abs(traces[0] - traces[1]), #{{ axis: 1 }}) / max(abs(traces[1]), #{{ axis: 1 }}))"""
    return Case(script, 0.0, tolerance=10 ** (-50 / 20))


def rough_band(order: int) -> Case:
    """Whether the field falls in a thin PML of very irregular triangles, where it grows without viscosity."""
    nodes = np.stack(np.meshgrid(*[np.linspace(-1, 1, 11)] * 2, indexing="ij"), axis=-1).reshape(-1, 2)
    is_inner = np.abs(nodes).max(axis=1) < 0.999
    nodes[is_inner] += 0.084 * np.random.default_rng(109).uniform(-1, 1, (is_inner.sum(), 2))
    script = f"""let m = mesh(nodes, triangles);
        let options = #{{ order: {order}, pml: 0.3 }};
        options.dt = maxwell(m, options).max_dt;
        let sim = maxwell(m, options);
        for at in [[0.68, 0.68], [-0.68, 0.1], [0.1, -0.68]] {{ sim.add_source(at, [0, 1, -3, 3, -1, 0]); }}
        {FALLS}"""
    return Case(script, True, nodes=nodes, triangles=spatial.Delaunay(nodes).simplices.astype("int64"))


def leftover(mode: str, order: int) -> Case:
    """Whether the field falls at the longest step, after a spike that stirs even the trapped modes."""
    rod = '#{ name: "rod", disc: [0.1, 0], radius: 0.15 }'
    script = f"""let m = mesh([{square(1)}, {rod}], #{{ size: {0.06 * order} }});
        let options = #{{ mode: "{mode}", order: {order}, pml: 0.5, materials: #{{ rod: "pec" }} }};
        options.dt = maxwell(m, options).max_dt;
        let sim = maxwell(m, options).add_source([-0.2, 0.2], [0, 1, -2, 1, 0]);
        {FALLS}"""
    return Case(script, True)


def cases() -> Iterator[Case]:
    yield Case(two_wavelengths(2, 5), 0.0, tolerance=1.3 * 0.075, exact=line_current("tm", 2))
    yield Case(two_wavelengths(1, 10), 0.0, tolerance=1.3 * 0.39, exact=line_current("tm", 2))
    for mode in ["tm", "te"]:
        options = (
            f'mode: "{mode}", pml: 0.5, materials: #{{ air: #{{ eps_r: 0.8, mu_r: 1.25, sigma: 0.004 }} }}'
        )
        exact = line_current(mode, 0.5, 0.8, 1.25, 0.004)
        yield Case(trace_error(square(1), 0.11, options, [0.3, 0.4], 3.5), 0.0, tolerance=0.01, exact=exact)

        # A thin wall across the whole mesh is a mirror on the source's side.
        wall = f'{square(1.1)}, #{{ name: "wall", line: [[-1.1, -0.293], [1.1, -0.293]] }}'
        image = line_current(mode, 1.0)[1] * (-1 if mode == "tm" else 1)
        exact = line_current(mode, 0.4) + np.array([0 * image, image])
        options = f'mode: "{mode}", pml: 0.5, materials: #{{ wall: "pec" }}'
        yield Case(trace_error(wall, 0.11, options, [0, 0.4], 4), 0.0, tolerance=0.01, exact=exact)

        lit = f".add_source([0.21, -0.13], {PULSE}).add_monitor({c}).run({7 / c}).far_field({c})"
        on_mesh = f'maxwell(mesh([{square(1.1)}], #{{ size: 0.14 }}), #{{ mode: "{mode}", pml: 0.5 }})'
        axes = '#{ unit: "m", origin: -0.3, step: 0.025 }, #{ unit: "m", origin: -0.4, step: 0.02 }'
        on_grid = f'maxwell(ones([30, 40]).with_axes([{axes}]), #{{ mode: "{mode}" }})'
        for sim in [on_mesh, on_grid]:
            yield Case(sim + lit, radiated(mode, [0.21, -0.13]), tolerance=0.01)
            # Where nothing scatters it, a plane wave is its wavelet, delayed.
            script = f"""let sim = {sim}.add_plane_wave(ricker({0.7 * c}), #{{ angle: 120 }});
                let found = sim.add_receivers([0.2, 0.1]).run({6 / c}).record();
                let phase = (0.7 * PI() * (times(found) * {c} - {0.1 * np.sqrt(0.75) - 0.1}))**2;
                max(abs(found.data[0] - (1 - 2 * phase) * exp(-phase)))"""
            yield Case(script, 0.0, tolerance=0.01)

        script = cylinder(mode, None, 0.16, 9, 0.25) + f"sim.far_field({c})"
        yield Case(script, scattered(mode, None, 0.25), tolerance=0.01)
    yield resonance("tm", special.jn_zeros(0, 1)[0] * c / K)
    yield resonance("te", special.jnp_zeros(1, 1)[0] * c / K)


def large_cases() -> Iterator[Case]:
    exact = line_current("tm", 2)
    for order, per_wavelength, error in [(1, 20, 0.087), (1, 40, 0.022), (2, 10, 0.01), (2, 20, 0.0025)]:
        yield Case(two_wavelengths(order, per_wavelength), 0.0, tolerance=1.3 * error, exact=exact)
    # Over two halvings: across one, the errors in space and in time cancel by too uneven an amount.
    for order, coarse in [(1, 10), (2, 5)]:
        errors = [two_wavelengths(order, per_wavelength) for per_wavelength in [coarse, 4 * coarse]]
        yield Case(f"log2({errors[0]} / {errors[1]}) / 2 >= 1.9", True, exact=exact)
    yield from map(rough_band, [1, 2])
    for mode in ["tm", "te"]:
        yield from (echo(mode, order, size) for order, size in [(1, 0.05), (1, 0.04), (2, 1 / 7.5)])
        for order, size in [(1, 0.025), (2, 0.1)]:
            yield echo(mode, order, size)
            yield leftover(mode, order)
        for eps_r in [None, 4]:
            width = 2 * np.pi * np.abs(scattered(mode, eps_r)) ** 2
            script = cylinder(mode, eps_r, 0.1, 12 if eps_r is None else 150) + f"sim.scattering_width({c})"
            yield Case(script, width, tolerance=0.02)

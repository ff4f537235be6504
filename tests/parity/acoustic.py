"""The acoustic solver against closed forms and sums of plane waves. Cells are 10 m, and wavelengths 100 m."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from harness import Case, noise
from numpy.typing import ArrayLike, NDArray
from scipy.special import hankel2

V, F, DT = 2000.0, 20.0, 0.0005
START = -np.sqrt(2) / F
MINUS_50_DB = 10 ** (-50 / 20)


def ricker(t: NDArray[Any]) -> NDArray[Any]:
    phase = (np.pi * F * t) ** 2
    return np.asarray((1 - 2 * phase) * np.exp(-phase))


def trace(response: Callable[[NDArray[Any]], Any], steps: int, dt: float = DT) -> NDArray[Any]:
    """The wavelet through a response, by frequencies that are damped so that nothing wraps round."""
    t = dt * np.arange(4 * steps)
    damping = 10 / t[-1]
    spectrum = np.fft.rfft(ricker(START + t) * np.exp(-damping * t))
    w = 2 * np.pi * np.fft.rfftfreq(t.size, dt) - 1j * damping
    band = w.real < 2 * np.pi * 5 * F
    spectrum[band] *= response(w[band])
    return np.asarray((np.fft.irfft(spectrum * band) * np.exp(damping * t))[:steps], "float32")


def line(w: NDArray[Any], distance: float) -> Any:
    return -0.25j * hankel2(0, w * distance / V)


def reflected(w: NDArray[Any], offset: float, path: float, velocity: float, density: float) -> Any:
    """The echo of a line source from a half-space whose density is so many times the first's."""
    kx = np.linspace(0, 0.5, 4000)[:, None]
    above, below = (-1j * np.sqrt(kx**2 - (w / v) ** 2) for v in (V, velocity))
    coefficient = (density * above - below) / (density * above + below)
    waves = coefficient * np.exp(-1j * above * path) * np.cos(kx * offset) / (2j * above)
    return np.trapezoid(waves, kx, axis=0) / np.pi


def recorded(model: str, source: list[float], receiver: list[float], steps: int, options: str = "") -> str:
    return (
        f"acoustic({model}, #{{ dt: {DT}, {options} }}).add_source({source}, ricker({F}))"
        f".add_receivers({receiver}).fdtd_step({steps}).record().data[0]"
    )


def direct_waves() -> Iterator[Case]:
    plane, bar = f"model([41, 31], 10, {V})", f"model([39, 9, 9], 10, {V})"
    exact = trace(lambda w: line(w, 300), 700)
    for source, receiver in [([50.0, 50], [350.0, 50]), ([45, 33.3], [285, 213.3])]:
        yield Case(recorded(plane, source, receiver, 700, "pml: 10"), exact, tolerance=0.01)
    oblong = f"model([41, 41], [10, 7], {V}, #{{ origin: [5000, 70] }})"
    yield Case(recorded(oblong, [5045, 103], [5285, 283], 700, "pml: 10"), exact, tolerance=0.01)
    exact = (ricker(START + DT * np.arange(560) - 300 / V) / (4 * np.pi * 300)).astype("float32")
    for source, receiver in [([40.0, 40, 40], [340.0, 40, 40]), ([45, 35, 42.5], [345, 35, 42.5])]:
        yield Case(recorded(bar, source, receiver, 560, "pml: 8"), exact, tolerance=0.01)

    # Lower orders, on the finer grids that they need.
    exact = trace(lambda w: line(w, 100), 400)
    for order, cell, tolerance in [(2, 2.0, 0.01), (4, 5.0, 0.01), (6, 8.0, 0.01)]:
        model = f"model([{140 // cell + 1}, {40 // cell + 1}], {cell}, {V})"
        script = recorded(model, [20, 20], [120, 20], 400, f"order: {order}, pml: 12")
        yield Case(script, exact, tolerance=tolerance)

    # The default step, and the same wave as a monitor's transform.
    sim = f"acoustic({plane}, #{{ pml: 10 }}).add_source([50, 50], ricker({F}))"
    script = f"{sim}.add_receivers([350, 50]).run(0.4).record().resample(0.002).data[[0, 0..175]]"
    yield Case(script, trace(lambda w: line(w, 300), 175, 0.002), tolerance=0.01)
    field = np.array([line(np.array(2 * np.pi * 15), r) for r in range(50, 360, 10)])
    script = f"{sim}.add_monitor([15, 30]).run(0.6).monitor(15)[[10.., 5]]"
    yield Case(script, field.astype("complex64"), tolerance=0.005)


def boundaries() -> Iterator[Case]:
    water = f"model([41, 31], 10, {V})"
    # The source and the receiver are near enough to the surface for their sincs to cross it.
    direct, ghost = np.hypot(300, 27 - 12.5), np.hypot(300, 27 + 12.5)
    exact = trace(lambda w: line(w, direct) - line(w, ghost), 700)
    surface = "pml: 10, free_surface: true"
    yield Case(recorded(water, [50, 12.5], [350, 27], 700, surface), exact, tolerance=0.01)
    unfelt = f"density: {water}.paint_box([0, 300], [10, 310], 2001)"
    yield Case(recorded(water, [50, 12.5], [350, 27], 700, f"{surface}, {unfelt}"), exact, tolerance=0.01)

    # An interface lies half way between two samples. Its echo is what it adds to the direct wave.
    fine = f"model([31, 51], 5, {V})"
    for velocity, density in [(2600, 1.0), (2000, 2.5), (2600, 1.6), (1700, 0.7)]:
        model = f"{fine}.paint_layer(200, {velocity})"
        options = f"pml: 12, density: {fine}.paint_layer(200, {V * density})"
        with_layer = recorded(model, [40, 50], [110, 50], 620, options)
        without = recorded(fine, [40, 50], [110, 50], 620, "pml: 12")
        exact = trace(partial(reflected, offset=70, path=295, velocity=velocity, density=density), 620)
        yield Case(f"{with_layer} - {without}", exact, tolerance=0.02)

    # The PML's echo is the difference from a model whose edges are too far away to be heard.
    for source, receivers in [([150, 150], [[150, 0], [0, 0]]), ([20, 0], [[300, 0], [0, 200]])]:
        script = f"""
            let records = [0, 45].map(|more| {{
                let wide = model([31 + 2 * more, 31 + 2 * more], 10, {V}, #{{ origin: -10 * more }});
                acoustic(wide, #{{ pml: 10, dt: 0.002 }})
                    .add_source({source}, ricker({F})).add_receivers({receivers}).run(0.55).record().data
            }});
            max(abs(records[0] - records[1]).max(#{{ axis: 1 }}) / abs(records[1]).max(#{{ axis: 1 }}))"""
        yield Case(script, 0.0, tolerance=MINUS_50_DB)


def long_run(velocity: NDArray[Any], options: str, rho: ArrayLike = 1.0) -> Case:
    """What is left after 50,000 steps at the stability limit, over the field soon after the shot."""
    script = f"""
        let options = #{{ spacing: 10, {options} }};
        options.dt = acoustic(v, options).max_dt;
        let sim = acoustic(v, options).add_source(full([v.shape.len()], 43), ricker(8));
        let early = norm(sim.run(0.2).field());
        norm(sim.fdtd_step(50000).field()) / early"""
    return Case(script, 0.0, tolerance=1e-4, v=velocity, rho=rho)


def rough(*shape: int) -> NDArray[Any]:
    return np.asarray(V * np.exp(0.2 * noise(*shape)))


def surveys() -> Iterator[Case]:
    script = f"""acoustic(model([41, 21], 10, {V}), #{{ pml: 10, dt: {DT} }})
        .shots([[20, 50], [33, 50], [46.5, 150]], ricker({F}), 0.36,
               #{{ offsets: [[200, 0], [300, 0]], dt: 0.002 }}).data"""
    exact = np.array([trace(partial(line, distance=r), 180, 0.002) for r in [200, 300] * 3])
    yield Case(script, exact, tolerance=0.01)

    # A reflector's image is symmetric about its depth, 195 m, and has its sign.
    for density in (2600, 1500):
        script = f"""
            let water = model([121, 26], 10, {V});
            let spread = stack([linspace(0, 1200, 121), zeros([121])], #{{ axis: 1 }});
            let record = |density| acoustic(water, #{{ pml: 8, dt: 0.001, density: density }})
                .shots([[550, 0], [650, 0]], ricker({F}), 0.56, #{{ receivers: spread, dt: 0.004 }});
            let echo = record.call(water.paint_layer(200, {density})) - record.call(water);
            let column = rtm(echo, water, ricker({F}), #{{ pml: 8, dt: 0.001 }})[60];
            column[19..21] / max(abs(column))"""
        yield Case(script, np.full(2, np.sign(density - V), "float32"), tolerance=0.1)


def cases() -> Iterator[Case]:
    yield from direct_waves()
    yield from boundaries()
    yield from surveys()
    yield long_run(rough(12, 12), "pml: 6, free_surface: true, density: rho", rho=rough(12, 12) ** 3)


def large_cases() -> Iterator[Case]:
    for order in (2, 4, 6, 8):
        yield long_run(np.full((60, 50), V), f"order: {order}")
        yield long_run(rough(20, 18, 22), f"order: {order}, free_surface: true")
    air = np.where(np.arange(24) < 3, 1.2, 2500.0) * np.ones((20, 20, 1))
    yield long_run(np.where(air < 2, 340.0, V), "density: rho", rho=air)
    source, receiver = [303.0, 655, 421], [503.0, 555, 621]
    exact = (ricker(START + DT * np.arange(900) - 300 / V) / (4 * np.pi * 300)).astype("float32")
    yield Case(recorded(f"model([130, 141, 152], 10, {V})", source, receiver, 900), exact, tolerance=0.01)

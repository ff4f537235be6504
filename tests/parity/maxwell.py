"""Maxwell's equations on grids, against closed forms, gprMax's traces and a plain Yee scheme in NumPy."""

import os
from collections.abc import Callable, Iterator
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from harness import Case, noise
from numpy.typing import NDArray
from scipy.constants import c, epsilon_0, mu_0
from scipy.special import hankel2

Values = NDArray[Any]
FILES = Path(os.environ.get("UNDULA_TEST_FILES", Path(__file__).parents[3] / "shared")) / "data/em"
COMPONENTS = {"tm": ["ez", "hx", "hy"], "te": ["hz", "ex", "ey"], "": ["ex", "ey", "ez", "hx", "hy", "hz"]}
WATER = "debye: [#{ delta: 75.2, tau: 9.231e-12 }]"


def ricker(time: Values, frequency: float) -> Values:
    phase = (np.pi * (frequency * time - np.sqrt(2))) ** 2
    return np.asarray((1 - 2 * phase) * np.exp(-phase))


def gaussian_slope(time: Values, frequency: float) -> Values:
    sharpness, delayed = 2 * (np.pi * frequency) ** 2, time - 1 / frequency
    return np.asarray(-2 * sharpness * delayed * np.exp(-sharpness * delayed**2))


def filtered(current: Values, dt: float, response: Callable[[Values], Values]) -> Values:
    """The current through a response that is given by angular frequency."""
    length = 64 * len(current)
    omega = 2 * np.pi * np.fft.rfftfreq(length, dt)[1:]
    spectrum = np.fft.rfft(current, length) * np.append(0, response(omega))
    return np.fft.irfft(spectrum, length)[: len(current)].astype("float32")


def line_field(omega: Values, distance: float, eps_r: Any = 1, mu_r: float = 1) -> Values:
    return np.asarray(-omega * mu_0 * mu_r / 4 * hankel2(0, omega / c * np.sqrt(eps_r * mu_r) * distance))


def dipole_field(omega: Values, offset: Values, length: float, eps_r: Any = 1) -> Values:
    """Ez of a current of 1 A along z."""
    r, k = np.linalg.norm(offset), omega / c * np.sqrt(eps_r + 0j)
    along = (offset[2] / r) ** 2
    shape = k**2 * (1 - along) / r + (3 * along - 1) * (1 / r**3 + 1j * k / r**2)
    return np.asarray(length * shape * np.exp(-1j * k * r) / (4j * np.pi * omega * epsilon_0 * eps_r))


def plain_yee(
    media: dict[str, Values], spacing: list[float], dt: float, source: str, signal: Values
) -> Values:
    """Every component in a metal box, in float64, with each pole's whole polarisation."""
    shape, axes = media["eps"].shape, range(len(spacing))

    def mean(values: Values, across: list[int]) -> Values:
        for axis in across:
            values = (values + np.roll(values, 1, axis)) / 2
        return values

    def curl(field: list[Values], a: int, shift: int) -> Values:
        def slope(axis: int, of: int) -> Any:
            return (
                shift * (field[of] - np.roll(field[of], shift, axis)) / spacing[axis] if axis in axes else 0
            )

        return np.asarray(slope((a + 1) % 3, (a + 2) % 3) - slope((a + 2) % 3, (a + 1) % 3))

    e, h, p = [np.zeros(shape)] * 3, [np.zeros(shape)] * 3, [[np.zeros(shape)] * 2 for _ in range(3)]
    along, current = "xyz".index(source[1]), np.zeros(shape)
    current[(2,) * len(shape)] = (spacing[along] if len(shape) == 3 else 1) / np.prod(spacing)
    for step in range(len(signal) // 2):
        for a in range(3):
            drive = signal[2 * step] * current * (source == "h" + "xyz"[a])
            h[a] = h[a] - dt / mu_0 * mean(1 / media["mu"], [a] * (a in axes)) * (curl(e, a, -1) + drive)
        for a in range(3):
            across = [axis for axis in axes if axis != a]
            eps, loss = mean(media["eps"], across), mean(media["sigma"], across) * dt / (2 * epsilon_0)
            deltas: list[Any] = [mean(media["delta"], across), 1.5]
            taus = [mean(media["delta"] * media["tau"], across) / deltas[0], 4e-12]
            keep = [(2 * tau - dt) / (2 * tau + dt) for tau in taus]
            gain = [delta * dt / (2 * tau + dt) for delta, tau in zip(deltas, taus, strict=True)]
            drive = signal[2 * step + 1] * current * (source == "e" + "xyz"[a])
            known = (eps - loss - sum(gain)) * e[a] + dt / epsilon_0 * (curl(h, a, 1) - drive)
            new = (known + sum((1 - keep[n]) * p[a][n] for n in (0, 1))) / (eps + loss + sum(gain))
            new[mean(1.0 * media["pec"], across) > 0] = 0
            for axis in across:
                np.moveaxis(new, axis, 0)[0] = 0
            p[a], e[a] = [keep[n] * p[a][n] + gain[n] * (new + e[a]) for n in (0, 1)], new
    return np.array(e + [377 * part for part in h], "float32")


def rough_media() -> Iterator[Case]:
    for mode, source in [("tm", "ez"), ("tm", "hy"), ("te", "hz"), ("te", "ex"), ("", "ey"), ("", "hz")]:
        shape, spacing = ((9, 21), [1e-3, 1.5e-3]) if mode else ((7, 6, 19), [1.2e-3, 1e-3, 1.5e-3])
        media = {name: np.exp(noise(*shape) / 2) for name in ["eps", "mu", "sigma", "delta"]}
        media |= {"tau": 1e-11 * np.exp(noise(*shape)), "pec": noise(*shape) > 2}
        media["pec"][:4] = False
        dt, steps = 4e-13, 120
        signal = ricker(dt / 2 * np.arange(2 * steps), 6e10)
        expected = plain_yee(media, spacing, dt, source, signal)
        is_staggered = [("xyz"[axis] == source[1]) == (source[0] == "e") for axis in range(len(shape))]
        place = [(2 + half / 2) * step for half, step in zip(is_staggered, spacing, strict=True)]
        chosen = f'"{mode}"' if mode else "()"
        yield Case(
            f"""let poles = [#{{ delta: delta, tau: tau }}, #{{ delta: 1.5, tau: 4e-12 }}];
            let sim = maxwell(eps, #{{ spacing: {spacing}, mode: {chosen}, sigma: sigma,
                mu_r: mu, pec: pec, debye: poles, pml: 0, dt: {dt} }});
            let wavelet = signal.with_axes([#{{ unit: "s", step: {dt / 2} }}]);
            sim.add_source({place}, wavelet, #{{ component: "{source}" }});
            sim.fdtd_step({steps});
            let scaled = |name| sim.field(name).flatten() * if name[0] == 'h' {{ 377 }} else {{ 1 }};
            stack({str(COMPONENTS[mode]).replace("'", '"')}.map(scaled))""",
            np.array([expected[COMPONENTS[""].index(name)].ravel() for name in COMPONENTS[mode]]),
            tolerance=1e-5,
            signal=signal,
            **media,
        )


def recording(sim: str, source: Any, receivers: Any, steps: int, component: str = "ez") -> str:
    """A script for the traces of `current`, which has a sample for each step."""
    return f"""let sim = maxwell({sim});
        sim.add_source({source}, current, #{{ component: "{component}" }});
        sim.add_receivers({receivers}, #{{ component: "{component}" }});
        sim.fdtd_step({steps}).record().data"""


def line_sources() -> Iterator[Case]:
    dt, steps = 4e-12, 560
    current = ricker(dt * np.arange(steps), 2e9)
    source, receiver = np.array([0.0111, 0.0127]), np.array([0.0593, 0.0382])
    distance = float(np.linalg.norm(receiver - source))
    soil = "debye: [#{ delta: 1.5, tau: 1e-10 }, #{ delta: 0.5, tau: 2e-11 }]"
    media: list[tuple[str, float, Callable[[Values], Any]]] = [
        ("sigma: 0", 1, lambda _: 1),
        ("mu_r: 2", 2, lambda _: 1),
        ("sigma: 0.1", 1, lambda w: 1 + 0.1 / (1j * w * epsilon_0)),
        (soil, 1, lambda w: 1 + 1.5 / (1 + 1e-10j * w) + 0.5 / (1 + 2e-11j * w)),
    ]
    for (material, mu_r, eps_r), mode in product(media, ["tm", "te"]):

        def response(omega: Values, mode: str = mode, mu_r: float = mu_r, eps_r: Any = eps_r) -> Values:
            dual = epsilon_0 * eps_r(omega) / (mu_0 * mu_r) if mode == "te" else 1
            return np.asarray(dual * line_field(omega, distance, eps_r(omega), mu_r))

        sim = f'ones([36, 32]), #{{ spacing: [0.002, 0.0016], mode: "{mode}", {material}, dt: {dt} }}'
        script = recording(sim, source.tolist(), receiver.tolist(), steps, COMPONENTS[mode][0])
        yield Case(script, [filtered(current, dt, response)], tolerance=0.005, current=current)


def fresnel() -> Iterator[Case]:
    """A plane wave between conducting walls meets a half space, which returns (Z - 1) / (Z + 1) of it."""
    dt, steps, gap = 1.1e-12, 1500, 0.03
    current = ricker(dt * np.arange(steps), 3e9)
    for eps_r, mu_r, sigma in [(9, 1, 0), (1, 4, 0), (4, 1, 0.5)]:

        def response(omega: Values, eps_r: float = eps_r, mu_r: float = mu_r, sigma: float = sigma) -> Values:
            impedance = np.sqrt(mu_r / (eps_r + sigma / (1j * omega * epsilon_0)))
            echo = (impedance - 1) / (impedance + 1) * np.exp(-2j * omega / c * gap)
            return np.asarray(-mu_0 * c / (2 * 0.0005) * np.exp(-1j * omega / c * 0.01) * (1 + echo))

        below = "(arange(1200) >= 600).reshape([1, -1])"
        sim = f"""where({below}, {eps_r}, 1), #{{ spacing: 0.0005, mode: "te", pml: 0, dt: {dt},
            mu_r: where({below}, {mu_r}, 1), sigma: where({below}, {sigma}, 0) }}"""
        script = recording(sim, [0.00025, 0.29 - gap], [0.00025, 0.3 - gap], steps, "ex")
        yield Case(script, [filtered(current, dt, response)], tolerance=0.002, current=current)


def echo(
    model: str, options: str, cells: int, margin: int, component: str, steps: int, frequency: float
) -> Case:
    """From a source two cells inside the edge, each corner must be within -50 dB of a larger model's."""
    dimensions = 3 if "n, n, n" in model else 2
    source = [2] * (dimensions - 1) + [cells // 2 - 1]
    corners = [list(corner) for corner in product([1, cells - 1], repeat=dimensions)]
    return Case(
        f"""let run = |margin, pml| {{
            let n = {cells} + 2 * margin;
            let sim = maxwell({model}, #{{ spacing: 0.001, pml: pml, {options} }});
            let at = |cells| (array(cells) + margin) * 0.001;
            sim.add_source(at.call({source}), ricker({frequency}), #{{ component: "{component}" }});
            sim.add_receivers(at.call({corners}), #{{ component: "{component}" }});
            sim.fdtd_step({steps}).record().data
        }};
        let far = run.call({margin}, 16);
        max(abs(run.call(0, 10) - far).max(#{{ axis: 1 }}) / abs(far).max(#{{ axis: 1 }}))""",
        0.0,
        tolerance=10 ** (-50 / 20),
    )


def echoes(mode: str, component: str) -> Iterator[Case]:
    polarised = f'mode: "{mode}"'
    yield echo("ones([n, n])", polarised, 40, 30, component, 200, 2e10)
    yield echo("ones([n, n])", f"{polarised}, sigma: 0.2, mu_r: 2", 24, 20, component, 400, 5e9)
    yield echo("ones([n, n])", f"{polarised}, {WATER}", 24, 20, component, 1000, 2e9)
    ground = "broadcast_to(where(arange(n) < n / 2, 1, 81), [n, n])"
    yield echo(ground, polarised, 24, 20, component, 1200, 2e9)


def endurance(shape: list[int], mode: str, pml: int, steps: int) -> Case:
    """Rough, lossless materials at the stability limit must end no louder than they were early on."""
    options = f"spacing: 0.001, mu_r: mu, pml: {pml}" + (f', mode: "{mode}"' if mode else "")
    return Case(
        f"""let sim = maxwell(eps, #{{ {options}, dt: maxwell(eps, #{{ {options} }}).max_dt }});
        sim.add_source({[0.0021] * len(shape)}, ricker(3e10)).add_receivers({[0.0043] * len(shape)});
        let trace = abs(sim.fdtd_step({steps}).record().data[0]);
        trace[{steps * 9 // 10}..{steps}].max() < {1e-3 if pml else 2} * trace[0..{steps // 10}].max()""",
        True,
        eps=np.where(noise(*shape) > 0, 1.0, 6.0),
        mu=np.where(noise(*shape) > 1, 3.0, 1.0),
    )


def gprmax_in_2d() -> Iterator[Case]:
    for name, cell, model, wavelet, frequency, source, receiver in [
        ("2D_EzHxHy", 0.001, "ones([80, 80]), #{ spacing: 0.001", gaussian_slope, 1e9, [40, 40], [60, 60]),
        ("cylinder_Ascan_2D", 0.002, PIPE, ricker, 1.5e9, [40, 10], [60, 10]),
    ]:
        traces, dt = np.load(FILES / f"{name}.npy"), float(cell / c / np.sqrt(2))
        steps = traces.shape[1]
        sim = f"{model}, dt: {dt} }}"
        script = recording(sim, [cell * i for i in source], [cell * i for i in receiver], steps)
        yield Case(
            script, traces[2:3], tolerance=0.002, current=wavelet(dt * np.arange(steps + 16), frequency)
        )


# Upside down, so that the last axis is depth: the surface is at 0.02 m, and the pipe's top at 0.1 m.
PIPE = """model([100, 85], 0.002, 1).paint_layer(0.02, 6),
    #{ pec: model([100, 85], 0.002, false).paint_disc([0.1, 0.11], 0.01, true)"""


def dipole(material: str, steps: int, cells: int, away: int, frequency: float) -> tuple[str, Values, float]:
    dt = float(0.001 / c / np.sqrt(3))
    source = np.array([0, 0, 0.0005]) + 0.001 * (cells // 2)
    sim = f"{material}, spacing: 0.001, dt: {dt} }}".replace("SHAPE", str([cells] * 3))
    script = recording(sim, source.tolist(), (source + 0.001 * away).tolist(), steps)
    return script, gaussian_slope(dt * np.arange(steps + 16), frequency), dt


def gprmax_bscan() -> Case:
    traces, dt = np.load(FILES / "cylinder_Bscan_2D.npy"), float(0.002 / c / np.sqrt(2))
    return Case(
        f"""let sim = maxwell({PIPE}, dt: {dt} }});
        sim.shots(places, current, {637 * dt}, #{{ offsets: [[0.04, 0]] }}).data[[.., 0..637]]""",
        traces,
        tolerance=0.002,
        places=[[0.02 + 0.002 * shot, 0.02] for shot in range(60)],
        current=ricker(dt * np.arange(660), 1.5e9),
    )


def dielectric_cylinder() -> Case:
    """Total over incident field around a cylinder, in TE at 80 cells a wavelength."""
    table = np.loadtxt(FILES / "cylinder_line_source_ratio.csv", delimiter=",")
    angles = np.radians(table[:, 0])
    return Case(
        f"""let air = model([216, 176], 1 / 80, 1, #{{ origin: [-1.6, -1.1] }});
        let spectra = [air.paint_disc([0, 0], 0.5, 4), air].map(|eps| {{
            let sim = maxwell(eps, #{{ mode: "te" }});
            let t = sim.add_source([-1.5, 0], ricker({c})).add_receivers(ring).run({150 / c}).record();
            (t.data * exp(complex(0, -2 * PI() * {c}) * times(t))).sum(#{{ axis: 1 }})
        }});
        (spectra[0] / spectra[1]).astype("complex64")""",
        (table[:, 7] + 1j * table[:, 8]).astype("complex64"),
        tolerance=0.025,
        ring=np.stack([np.cos(angles), np.sin(angles)], 1),
    )


def cases() -> Iterator[Case]:
    yield from rough_media()
    yield from line_sources()
    yield from fresnel()
    yield from echoes("te", "ey")
    yield endurance([8, 8], "te", 10, 50_000)
    if FILES.exists():
        yield from gprmax_in_2d()


def large_cases() -> Iterator[Case]:
    yield from echoes("tm", "ez")
    yield from echoes("te", "hz")
    yield endurance([8, 8], "tm", 0, 50_000)
    yield endurance([8, 8], "te", 0, 50_000)
    yield endurance([8, 8], "tm", 10, 50_000)
    yield endurance([8, 8, 8], "", 0, 50_000)
    yield endurance([8, 8, 8], "", 10, 50_000)
    yield echo("ones([n, n, n])", "sigma: 0", 24, 20, "ez", 200, 2e10)
    yield echo("ones([n, n, n])", f"sigma: 0.1, {WATER}", 16, 12, "ex", 1000, 2e9)

    script, current, dt = dipole(f"full(SHAPE, 4.9), #{{ {WATER}", 1559, 80, 20, 1e9)
    water = filtered(
        current, dt, lambda w: dipole_field(w, np.full(3, 0.02), 0.001, 4.9 + 75.2 / (1 + 9.231e-12j * w))
    )
    yield Case(script, [water[:1559]], tolerance=0.025, current=current)
    if FILES.exists():
        yield gprmax_bscan()
        yield dielectric_cylinder()
        script, current, _ = dipole("ones(SHAPE), #{ sigma: 0", 1559, 80, 20, 1e9)
        yield Case(script, np.load(FILES / "hertzian_dipole_fs.npy")[2:3], tolerance=0.01, current=current)

"""Times the wave solvers beside their peers, and checks each result against NumPy or a closed form.

  cpu    acoustic against Devito with OpenMP, Yee against Meep on one core, TD-FEM against a SciPy sparse step
  gpu    acoustic and Yee against plain CUDA stencils written for this project, TD-FEM against the CPU path

A grid's size includes its PML of 10 cells, which only Meep has too. Sources stand every 32 cells in a model
that varies, so the whole field is alive. In a `decayed` row ours is at the edge of the denormal numbers,
and the peer's is as before.
A time is the median of five batches of 64 steps. The B-scan's is that of the whole command.
The exit status is 1 if a result is wrong.
"""

import argparse
import functools
import itertools
import json
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import wave_answers as answers
import wave_peers as peers
from harness import BENCHES, TARGET, program
from primitives import WARM_UP_SECONDS

PML = 10
# Steps before the check. No wave crosses from the edge of the reference's window to its core in so few.
CHECKED, WINDOW, CORE = 96, 40, 10
# The spacing, the time step and the wavelet's peak frequency.
SETTINGS = {"acoustic": (10, 1e-3, 25), "yee": (1e-3, 1.25e-12, 2e10)}
BSCAN_SECONDS = 2
# The share of a copy's bandwidth that TD-FEM must reach on a GPU, and its aim.
BANDWIDTH = (0.6, 0.85)


@dataclass
class Row:
    name: str
    shape: list[int]
    small: list[int]
    peer: str
    # How many times the peer's speed it must reach, and its aim.
    target: tuple[float, float] | None = None
    flags: dict[str, Any] = field(default_factory=dict)


CUBE, DECAYED = [80] * 3, {"decayed": "true"}
# A mesh's size is in wavelengths.
ROWS = {
    "cpu": [
        Row("acoustic 3-D", [256] * 3, CUBE, "Devito", (1, 2)),
        Row("acoustic 3-D, decayed", [256] * 3, CUBE, "Devito", (1, 2), DECAYED),
        Row("acoustic 2-D", [2048] * 2, [200] * 2, "Devito", (1, 2)),
        Row("acoustic 2-D, decayed", [2048] * 2, [200] * 2, "Devito", (1, 2), DECAYED),
        Row("yee, one core", [160] * 3, CUBE, "Meep", (4, 8), {"threads": 1}),
        Row("yee, one core, decayed", [160] * 3, CUBE, "Meep", (4, 8), {"threads": 1, **DECAYED}),
        Row("fem", [76] * 2, [8] * 2, "SciPy"),
        Row("bscan", [120, 105], [120, 105], ""),
    ],
    "gpu": [
        Row("acoustic 3-D", [512] * 3, CUBE, "CUDA", (1 / 1.35, 1)),
        Row("yee", [384] * 3, CUBE, "CUDA", (1 / 1.35, 1.3)),
        Row("fem", [76] * 2, [8] * 2, "our CPU", (10, 10)),
        Row("bscan", [120, 105], [120, 105], ""),
    ],
}


@dataclass
class Outcome:
    seconds: float
    # The cells or unknowns that those seconds update.
    count: float
    error: float
    tolerance: float
    peer: Callable[[], float] | None = None
    note: str = ""


def difference(result: np.ndarray, expected: np.ndarray) -> float:
    return float(np.linalg.norm(result.astype("f8") - expected) / np.linalg.norm(expected.astype("f8")))


def middle(values: np.ndarray, reach: int) -> np.ndarray:
    return values[tuple(slice(max(n // 2 - reach, 0), n // 2 + reach + 1) for n in values.shape)]


def lattice(shape: tuple[int, ...], step: int, margin: int) -> np.ndarray:
    """Indexes at even steps from the middle."""
    axes = [[k for k in range(n // 2 % step, n - margin, step) if k >= margin] for n in shape]
    return np.array(list(itertools.product(*axes)))


@dataclass
class Bench:
    undula: Path
    folder: Path
    device: str
    is_small: bool
    # What a row's decayed twin shares with it.
    known: dict[str, Any] = field(default_factory=dict)

    @property
    def batches(self) -> int:
        return 1 if self.is_small else 5

    def once(self, key: str, work: Callable[[], Any]) -> Any:
        if key not in self.known:
            self.known[key] = work()
        return self.known[key]

    def run(self, sources: np.ndarray, **flags: Any) -> tuple[dict[str, Any], np.ndarray]:
        """What waves.rhai prints, and its result."""
        np.save(self.folder / "sources.npy", sources)
        flags = {"device": self.device, "batches": self.batches, **flags}
        flags["warm_up"] = WARM_UP_SECONDS if flags["device"] == "gpu" else 0
        flags["shape"] = ",".join(map(str, flags["shape"]))
        command = [
            str(self.undula),
            "run",
            str(BENCHES / "waves.rhai"),
            "--quiet",
            *(f"--{k}={v}" for k, v in flags.items()),
        ]
        run = subprocess.run(command, cwd=self.folder, text=True, capture_output=True)
        if run.returncode:
            raise RuntimeError(run.stderr.strip() or f"undula ended with status {run.returncode}")
        report = json.loads(run.stdout)
        if "decayed" in flags and not 0 < report["peak"] < 1e-30:
            raise RuntimeError(f"the decayed field's peak is {report['peak']:.1e}")
        if "decayed" not in flags and not report.get("alive", 1) > 0.9:
            raise RuntimeError(f"only {report['alive']:.0%} of the field is alive")
        return report, np.load(self.folder / "result.npy")

    def grid(self, row: Row, shape: list[int], kind: str) -> Outcome:
        (d, dt, peak), cells = SETTINGS[kind], tuple(n - 2 * PML for n in shape)
        edge = np.array([0, 0, 0.5]) if kind == "yee" else 0
        reach = max(cells) if row.peer == "Devito" else WINDOW
        settings = {"kind": kind, "shape": cells, "spacing": d, "dt": dt, "peak": peak, "checked": CHECKED}
        report, result = self.run(
            (lattice(cells, 32, 4) + edge) * float(d), reach=reach, **settings, **row.flags
        )
        model = np.load(self.folder / "model.npy")
        window, steps = middle(model, WINDOW), np.arange(CHECKED)
        near = lattice(window.shape, 32, 4)

        def answer() -> np.ndarray:
            if kind == "acoustic":
                return answers.acoustic(window, d, dt, near, answers.ricker(peak, steps * dt))
            return answers.yee(window, d, dt, near, answers.ricker(peak, (steps + 0.5) * dt), (0, 0, 0))[0]

        expected = middle(self.once(f"{kind} {shape}", answer), CORE)

        def peer() -> float:
            if row.peer == "CUDA":
                return peers.cuda(kind, shape[0])
            if row.peer == "Meep":
                return peers.meep(shape[0], 16, self.batches)
            whole, sources = np.pad(model, PML, "edge"), lattice(cells, 32, 4) + PML
            seconds, theirs = peers.devito(
                whole, d, dt, sources, answers.ricker(peak, steps * dt), self.batches
            )
            if not difference(middle(theirs, CORE), expected) < 1e-3:
                raise RuntimeError("Devito's field is wrong")
            return seconds

        error, timed = difference(middle(result, CORE), expected), f"{row.peer} {shape}"
        return Outcome(report["seconds"], float(np.prod(shape)), error, 1e-3, lambda: self.once(timed, peer))

    def fem(self, shape: list[int]) -> Outcome:
        """The check is a wavelength, 1 m, from the middle source, before any other's wave comes."""
        peak = answers.LIGHT_SPEED
        sources = (lattice(tuple(2 * n for n in shape), 12, 3) - shape) / 2
        run = functools.partial(self.run, sources, kind="fem", shape=shape, spacing=0.1, peak=peak)
        report, [trace] = run(copied=0 if self.device == "cpu" else 1 << (16 if self.is_small else 26))
        expected = answers.line_current(peak, 1, report["dt"] * np.arange(len(trace)))
        unknowns = int(re.findall(r"(\d+) unknowns", report["summary"])[0])
        outcome = Outcome(report["seconds"], unknowns, difference(trace, expected), 0.013)
        if self.device == "cpu":
            outcome.peer = lambda: peers.scipy_sparse(unknowns, self.batches)
            return outcome
        outcome.peer = lambda: float(run(device="cpu")[0]["seconds"])
        # A step reads all that the simulation holds, and writes each unknown.
        [(size, unit)] = re.findall(r"memory +([\d.]+) (\w)iB", report["summary"])
        moved = float(size) * 1024 ** (1 + "KMG".index(unit)) + 4 * unknowns
        share = moved / report["seconds"] / report["bandwidth"]
        outcome.note = (
            f"{moved / unknowns:.0f} bytes an unknown, at {share:.0%} of a copy's"
            f" {report['bandwidth'] / 1e9:.0f} GB/s;"
            f" must {BANDWIDTH[0]:.0%}, aim {BANDWIDTH[1]:.0%}: {verdict(share, BANDWIDTH)}"
        )
        return outcome

    def bscan(self, shape: list[int]) -> Outcome:
        """60 traces over a metal pipe in ground of permittivity 6. The one over the pipe is checked."""
        d, peak, steps, pad = 0.002, 1.5e9, 637, 200
        dt, shots = d / answers.LIGHT_SPEED / np.sqrt(2), range(30, 32) if self.is_small else range(60)
        sources, cells = np.array([[20 + shot, 85] for shot in shots]), [n - 2 * PML for n in shape]
        start = time.perf_counter()
        _, traces = self.run(
            sources * d, kind="bscan", shape=cells, spacing=d, dt=dt, peak=peak, checked=steps
        )
        seconds = time.perf_counter() - start
        x, y = np.ogrid[0.5 - pad : shape[0] + pad, 0.5 - pad : shape[1] + pad]
        eps_r = np.where(np.hypot(x - 60, y - 40) <= 5, np.inf, np.where(y < 85, 6.0, 1.0))[..., None]
        currents = answers.ricker(peak, (np.arange(steps) + 0.5) * dt)
        source, receiver = np.array([[50 + pad, 85 + pad, 0]]), (70 + pad, 85 + pad, 0)
        expected = answers.yee(eps_r, d, dt, source, currents, receiver)[1]
        error = difference(traces[shots.index(30), :steps], expected)
        outcome = Outcome(seconds, float(np.prod(shape)) * steps * len(shots), error, 0.002)
        outcome.note = f"{len(shots)} traces in {seconds:.2f} s, the whole command"
        if self.device == "cpu" and not self.is_small:
            met = "met" if seconds < BSCAN_SECONDS else "SHORT"
            outcome.note += f"; must be under {BSCAN_SECONDS} s: {met}"
        return outcome

    def show(self, row: Row) -> bool:
        """Prints a row, and says whether its result is right."""
        shape, kind = row.small if self.is_small else row.shape, re.split("[ ,]", row.name)[0]
        print(f"{row.name:24}", end="", flush=True)
        others = {"fem": self.fem, "bscan": self.bscan}
        outcome = others[kind](shape) if kind in others else self.grid(row, shape, kind)
        size = f"{outcome.count:.0f} unknowns" if kind == "fem" else " x ".join(map(str, shape))
        ours = f"{size:18}{1e3 * outcome.seconds:10.3f}{outcome.count / outcome.seconds / 1e9:9.3f}"
        theirs, said = "", ""
        try:
            if outcome.peer:
                seconds = outcome.peer()
                theirs = f"{row.peer:8}{1e3 * seconds:9.3f}{seconds / outcome.seconds:7.2f}"
                if row.target:
                    theirs += f"{row.target[0]:6.2g}{row.target[1]:5g}"
                    said = verdict(seconds / outcome.seconds, row.target)
        except ImportError as absent:
            theirs = f"{row.peer:8}absent: no module {absent.name}"
        is_right = outcome.error <= outcome.tolerance
        said = said if is_right else f"WRONG: above {outcome.tolerance:g}"
        print(f"{ours}  {theirs:35}  {outcome.error:.1e}  {said}".rstrip(), flush=True)
        if outcome.note:
            print(f"{'':24}{outcome.note}", flush=True)
        return is_right


def verdict(value: float, target: tuple[float, float]) -> str:
    return "SHORT" if value < target[0] else "met" if value < target[1] else "aim met"


def main() -> bool:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("device", choices=list(ROWS))
    parser.add_argument(
        "filters", nargs="*", metavar="TEXT", help="only the rows whose names hold one of these"
    )
    parser.add_argument("--undula", type=program, default=str(TARGET / "release/undula"))
    parser.add_argument(
        "--small", action="store_true", help="to try it out; the targets are for the usual sizes"
    )
    options = parser.parse_intermixed_args()
    rows = [row for row in ROWS[options.device] if any(text in row.name for text in options.filters or [""])]
    if not rows:
        parser.error(
            f"no row has such a name; they are {'; '.join(row.name for row in ROWS[options.device])}"
        )
    subprocess.run([options.undula, "devices"], check=True)
    ours = f"{'work':24}{'size':18}{'undula ms':>10}{'G/s':>9}"
    print(f"\n{ours}  {'peer':8}{'peer ms':>9}{'ratio':>7}{'must':>6}{'aim':>5}  error")
    is_right = True
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(options.undula, Path(folder), options.device, options.small)
        for row in rows:
            try:
                is_right &= bench.show(row)
            except RuntimeError as failure:
                print(f"FAILED: {failure}", flush=True)
                is_right = False
    return is_right


if __name__ == "__main__":
    sys.exit(0 if main() else 1)

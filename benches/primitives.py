"""Times the array primitives of workloads.rhai beside their peers, and checks each result against the peer's.

  cpu    against NumPy and SciPy on all cores, with 8 Mi values
  gpu    against CuPy, cuFFT and cuBLAS, with 64 Mi values that are already on the GPU
  auto   --device auto against cpu and gpu, from a fresh process, for small to large arrays

A time is the median of five after a warm-up. On the GPU, ten operations are queued for each wait.
Where a peer has several ways to do a job, the fastest counts. The exit status is 1 if a result is wrong.
"""

import argparse
import importlib
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from harness import BENCHES, TARGET, program

MEBI = 1 << 20
# For a GPU to raise its clock, as in workloads.rhai.
WARM_UP_SECONDS = 0.3
# How many times the peer's speed each row must reach, and its aim.
TARGETS: dict[str, dict[str, tuple[float, float]]] = {
    "gpu": {
        "sqrt(x*x + y*y) * exp(-0.5*x) + 1": (7, 9),
        **dict.fromkeys(["sum(x*y)", "sum(x*y) as a number"], (1.3, 2)),
        **dict.fromkeys(["fft of 1024", "fft of 4096", "rfft"], (1 / 1.3, 1)),
        **dict.fromkeys(["fft of 1500", "fft of 1048576", "fft2"], (1 / 1.6, 1)),
        "fft of 1501": (1, 2),
        "irfft(rfft(x) * gain)": (2.5, 5),
        "convolve, 127 taps": (3, 8),
        "convolve, 9 x 9": (4, 10),
        "matmul": (1 / 2, 1),
    },
    "cpu": {
        "sqrt(x*x + y*y) * exp(-0.5*x) + 1": (3, 5),
        **{f"fft of {length}": (1, 2) for length in (1024, 4096, 1500, 1501, MEBI)},
        **dict.fromkeys(["fft2", "rfft", "irfft(rfft(x) * gain)"], (1, 2)),
        **dict.fromkeys(["convolve, 127 taps", "convolve, 9 x 9"], (1, 2)),
    },
}
AUTO_ROWS = ["sqrt(", "irfft(", "stencil"]
AUTO_SECONDS = 1.5
AUTO_SIZES = [2048, MEBI // 4, 16 * MEBI]


@dataclass
class Undula:
    path: Path
    folder: Path

    def run(self, device: str, code: str) -> Any:
        """The list that `code` prints, after the definitions of workloads.rhai."""
        script = (BENCHES / "workloads.rhai").read_text() + code
        command = [str(self.path), "--quiet", "--device", device]
        run = subprocess.run(command, input=script, cwd=self.folder, text=True, stdout=subprocess.PIPE)
        if run.returncode:
            raise RuntimeError(f"undula ended with status {run.returncode}")
        return json.loads(run.stdout)

    def rows(self, values: int, filters: list[str]) -> list[tuple[int, str, str, float]]:
        """The number, name, shape and tolerance of each workload whose name holds one of the filters."""
        rows = self.run("cpu", f"print(workloads({values}).map(|job| [job.name, job.shape, job.tolerance]));")
        numbered = [(number, name, str(shape), limit) for number, (name, shape, limit) in enumerate(rows)]
        return [row for row in numbered if any(text in row[1] for text in filters)]

    def devices(self) -> str:
        return subprocess.run([self.path, "devices"], text=True, stdout=subprocess.PIPE, check=True).stdout


class Peer:
    def __init__(self, on_gpu: bool) -> None:
        self.on_gpu = on_gpu
        self.xp = importlib.import_module("cupy" if on_gpu else "numpy")
        scipy = "cupyx.scipy" if on_gpu else "scipy"
        self.fft, self.ndimage, self.signal = (
            importlib.import_module(f"{scipy}.{name}") for name in ("fft", "ndimage", "signal")
        )

    def ways(self, name: str) -> list[Callable[..., Any]]:
        xp, fft, ndimage, signal = self.xp, self.fft, self.ndimage, self.signal
        ways: dict[str, list[Callable[..., Any]]] = {
            "x + 1": [lambda x: x + 1],
            "sqrt(x*x + y*y) * exp(-0.5*x) + 1": [lambda x, y: xp.sqrt(x * x + y * y) * xp.exp(-0.5 * x) + 1],
            "sum(x*y)": [lambda x, y: (x * y).sum()],
            "sum(x*y) as a number": [lambda x, y: (x * y).sum()],
            "fft": [fft.fft],
            "fft2": [fft.fft2],
            "rfft": [fft.rfft],
            "irfft(rfft(x) * gain)": [lambda x, gain: fft.irfft(fft.rfft(x) * gain)],
            "convolve, 127 taps": [
                lambda x, taps: signal.fftconvolve(x, taps[None], "same", axes=1),
                lambda x, taps: ndimage.convolve1d(x, taps, mode="constant"),
            ],
            "convolve, 9 x 9": [
                lambda image, box: signal.fftconvolve(image, box, "same"),
                lambda image, box: ndimage.convolve(image, box, mode="constant"),
            ],
            "matmul": [lambda a, b: a @ b],
            "stencil of slices, 20 steps": [lambda u: diffuse(u.copy(), 20)],
        }
        return ways["fft" if name.startswith("fft of") else name]

    def seconds(self, way: Callable[..., Any], inputs: list[Any], queued: int) -> float:
        wait = self.xp.cuda.Device().synchronize if self.on_gpu else lambda: None
        repeats, times = queued if self.on_gpu else 1, []
        began = time.perf_counter()
        while self.on_gpu and time.perf_counter() - began < WARM_UP_SECONDS:
            way(*inputs)
            wait()
        for _ in range(6):
            wait()
            start = time.perf_counter()
            for _ in range(repeats):
                way(*inputs)
            wait()
            times.append((time.perf_counter() - start) / repeats)
        return statistics.median(times[1:])

    def take(self, path: Path) -> Any:
        values = self.xp.asarray(np.load(path))
        path.unlink()
        return values

    def difference(self, result: Any, expected: Any) -> float:
        """The relative L2 difference, summed in float64."""
        if (
            expected.ndim
            and result.shape != expected.shape
            or expected.ndim
            and result.dtype != expected.dtype
        ):
            return float("inf")
        squares = [(abs(x) ** 2).sum(dtype="f8") for x in (result - expected, expected)]
        return float(squares[0] / squares[1]) ** 0.5  # type: ignore[no-any-return]


def diffuse(u: Any, steps: int) -> Any:
    for _ in range(steps):
        u[1:-1, 1:-1] = 0.2 * (u[1:-1, 1:-1] + u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:])
    return u


def against_peer(undula: Undula, device: str, values: int, filters: list[str]) -> bool:
    peer, is_right = Peer(device == "gpu"), True
    print(f"{'work':35}{'shape':15}{'peer ms':>9}{'undula ms':>11}{'ratio':>7}{'must':>6}{'aim':>5}  error")
    for number, name, shape, tolerance in undula.rows(values, filters):
        code = f"""
            let job = workloads({values})[{number}];
            let inputs = inputs_of(job);
            let time = seconds(job, inputs, {json.dumps(peer.on_gpu)}, 1e9);
            for (input, k) in inputs {{ input.write(`${{k}}.npy`); }}
            result_of(job, inputs).write("result.npy");
            print([time, inputs.len(), job.queued]);"""
        try:
            ours, count, queued = undula.run(device, code)
        except RuntimeError as failure:
            print(f"{name:35}{shape:15}FAILED: {failure}", flush=True)
            is_right = False
            continue
        inputs = [peer.take(undula.folder / f"{k}.npy") for k in range(count)]
        theirs = min(peer.seconds(way, inputs, queued) for way in peer.ways(name))
        error = peer.difference(peer.take(undula.folder / "result.npy"), peer.ways(name)[0](*inputs))
        ratio, target = theirs / ours, TARGETS[device].get(name)
        goal = f"{target[0]:6.2g}{target[1]:5g}" if target else " " * 11
        verdict = (
            "" if not target else "SHORT" if ratio < target[0] else "met" if ratio < target[1] else "aim met"
        )
        if not error <= tolerance:
            verdict, is_right = f"WRONG: above {tolerance:g}", False
        times = f"{1e3 * theirs:9.3f}{1e3 * ours:11.3f}{ratio:7.2f}"
        print(f"{name:35}{shape:15}{times}{goal}  {error:.1e}  {verdict}".rstrip(), flush=True)
    return is_right


def auto_against_each(undula: Undula, devices: list[str], sizes: list[int], filters: list[str]) -> bool:
    """A turn makes the inputs, does the work and gets one number from the result, as a script would."""
    print(f"Times in ms. The first turn opens the GPU; the mean is of all turns in {AUTO_SECONDS} s.")
    columns = "".join(f"{device:>10}" for device in [*devices, "auto/best"])
    print(f"{'':50}{'first turn':<{len(columns)}}{'mean'}\n{'work':35}{'shape':15}{columns}{columns}")
    is_right = True
    for values in sizes:
        for number, name, shape, _ in undula.rows(values, filters):
            code = f"""
                let job = workloads({values})[{number}];
                let times = [];
                let totals = [];
                let began = timestamp();
                while times.len() < 3 || began.elapsed < {AUTO_SECONDS} {{
                    let start = timestamp();
                    let make = job.inputs;
                    totals.push(sum(abs(result_of(job, make.call(job.shape)))));
                    times.push(1e3 * start.elapsed);
                }}
                print([times[0], mean(times), totals[0]]);"""
            first, later, totals = zip(*(undula.run(device, code) for device in devices), strict=True)
            cells = "".join(
                f"{x:10.3f}" for times in (first, later) for x in (*times, times[-1] / min(times[:-1]))
            )
            agrees = np.allclose(totals, totals[0], rtol=1e-5, atol=0)
            print(
                f"{name:35}{shape:15}{cells}{'' if agrees else '  WRONG: the devices disagree'}", flush=True
            )
            is_right &= agrees
    return is_right


def main() -> bool:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("device", choices=["cpu", "gpu", "auto"])
    parser.add_argument(
        "filters", nargs="*", metavar="TEXT", help="only the rows whose names hold one of these"
    )
    parser.add_argument("--undula", type=program, default=str(TARGET / "release/undula"))
    parser.add_argument(
        "--size", type=float, help="Mi values in an array; the targets are for the usual size"
    )
    options = parser.parse_intermixed_args()
    with tempfile.TemporaryDirectory() as folder:
        undula = Undula(options.undula, Path(folder))
        found = undula.devices()
        print(found)
        if options.device == "auto":
            devices = ["cpu", "gpu", "auto"] if "GPU;" in found else ["cpu", "auto"]
            sizes = [int(options.size * MEBI)] if options.size else AUTO_SIZES
            return auto_against_each(undula, devices, sizes, options.filters or AUTO_ROWS)
        values = int(MEBI * (options.size or {"cpu": 8, "gpu": 64}[options.device]))
        if options.device == "gpu":
            return against_peer(undula, "gpu", values, options.filters or [""])
        with importlib.import_module("scipy.fft").set_workers(os.cpu_count()):
            return against_peer(undula, "cpu", values, options.filters or [""])


if __name__ == "__main__":
    sys.exit(0 if main() else 1)

#!/usr/bin/env python3
"""Times read, band-pass, AGC, NMO, stack and write of SEG-Y on the CPU, beside the same flow in Python.

The Python flow uses segyio, NumPy and SciPy in float32, a shot at a time, with transforms on every core.
There are two velocities: picks that vary along the line, and one function of time. With the second, Python
computes its moveout tables only once, since every shot has the same offsets. Its time leaves out starting
Python; Undula's is the whole command. The exit status is 1 if a check fails.
"""

import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import segyio
from harness import BENCHES, command_line, verdict
from numpy.typing import NDArray
from scipy import fft, ndimage

CHANNELS, SAMPLES, DT = 240, 1501, 0.004
CORNERS, WINDOW, STRETCH = (5, 10, 60, 80), 0.5, 0.5
# Rows of cdp, time and velocity.
PICKS = {
    "picks along the line": [[1, 0, 1800], [1, 6, 4000], [3000, 0, 1850], [3000, 6, 4400]],
    "one function of time": [[1, 0, 1800], [1, 6, 4200]],
}
Floats = NDArray[np.float32]


def make_shots(undula: Path, cache: Path, gigabytes: float) -> Path:
    shots = round(gigabytes * 1e9 / (CHANNELS * (240 + 4 * SAMPLES)))
    path = cache / f"shots-{shots}.sgy"
    if not path.exists():
        print(f"writing {path}", file=sys.stderr)
        cache.mkdir(parents=True, exist_ok=True)
        # The offsets are whole metres, which is all that their header holds.
        layout = f"shots: {shots}, channels: {CHANNELS}, shot_step: 24, group_step: 12"
        code = f'synthetic_shots(#{{ {layout}, samples: {SAMPLES}, noise: 0.2 }}).write(param("path", ""))'
        subprocess.run([undula, "eval", code, f"--path={path}", "--quiet"], check=True)
    return path


def moveout_table(offsets: NDArray[np.int32], sloth: Floats) -> tuple[NDArray[np.intp], Floats, Floats]:
    """For a flattened shot, the sample before each result, and the weights of it and the next."""
    vertical = np.arange(SAMPLES, dtype="f4")
    slant = np.sqrt(vertical**2 + (offsets[:, None].astype("f4") / DT) ** 2 * sloth)
    is_kept = slant < np.minimum(vertical * (1 + STRETCH), SAMPLES - 1)
    slant *= is_kept
    before = np.floor(slant)
    slant -= before
    return before.astype(np.intp) + SAMPLES * np.arange(len(offsets))[:, None], is_kept - slant, slant


def python_flow(source: Path, picks: Path, output: Path) -> float:
    start = time.perf_counter()
    table = np.loadtxt(picks).reshape(-1, 2, 3)
    sloths = np.array([np.interp(DT * np.arange(SAMPLES), *at[:, 1:].T) ** -2 for at in table], "f4")
    length = fft.next_fast_len(SAMPLES + SAMPLES // 4, real=True)
    ramps = np.interp(fft.rfftfreq(length, DT), CORNERS, [0, 1, 1, 0])
    gain = (np.sin(np.pi / 2 * ramps) ** 2).astype("f4")
    with segyio.open(source, ignore_geometry=True) as shots:
        shots.mmap()
        cdps, bins = np.unique(shots.attributes(segyio.su.cdp)[:], return_inverse=True)
        offsets = shots.attributes(segyio.su.offset)[:]
        along = np.interp(cdps[bins], table[:, 0, 0], range(len(table))).astype("f4")[:, None]
        places, near, far = moveout_table(offsets[:CHANNELS], sloths[0])
        sums, counts = np.zeros((2, len(cdps), SAMPLES), "f4")
        for first in range(0, shots.tracecount, CHANNELS):
            spectra = fft.rfft(shots.trace.raw[first : first + CHANNELS], length, workers=-1)
            shot = fft.irfft(spectra * gain, length, workers=-1)[:, :SAMPLES]
            power = ndimage.uniform_filter1d(shot * shot, 2 * math.floor(WINDOW / DT / 2 + 0.5) + 1)
            shot = (shot / np.sqrt(np.maximum(power, 1e-30))).ravel()
            if len(sloths) > 1:
                sloth = sloths[0] + along[first : first + CHANNELS] * (sloths[1] - sloths[0])
                places, near, far = moveout_table(offsets[first : first + CHANNELS], sloth)
            flat = shot.take(places) * near + shot[1:].take(places) * far
            # No two traces of a shot share a bin.
            sums[bins[first : first + CHANNELS]] += flat
            counts[bins[first : first + CHANNELS]] += flat != 0
    segyio.tools.from_array2D(str(output), sums / np.maximum(counts, 1), dt=round(1e6 * DT), format=5)
    return time.perf_counter() - start


def undula_flow(command: list[str]) -> tuple[float, float]:
    """Its seconds, and its peak resident memory in MB."""
    start = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawn(command[0], command, os.environ), 0)
    if status != 0:
        sys.exit(f"{' '.join(command)} failed with status {os.waitstatus_to_exitcode(status)}")
    return time.perf_counter() - start, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


def correlation(first: Path, second: Path) -> float:
    with segyio.open(first, ignore_geometry=True) as one, segyio.open(second, ignore_geometry=True) as other:
        a, b = (np.asarray(stack.trace.raw[:], float) for stack in (one, other))
    return float((a * b).sum() / np.linalg.norm(a) / np.linalg.norm(b))


def compare(
    undula: Path, source: Path, rows: list[list[int]], repeats: int, pool: ProcessPoolExecutor
) -> bool:
    ours, theirs = [], []
    with tempfile.TemporaryDirectory(dir=source.parent) as scratch:
        picks, stack, reference = (Path(scratch, name) for name in ("picks.txt", "ours.sgy", "theirs.sgy"))
        np.savetxt(picks, rows, "%d")
        command = [str(undula), "run", str(BENCHES / "process.rhai"), "--device=cpu", "--memory=256M"]
        command += ["--quiet", f"--input={source}", f"--picks={picks}", f"--output={stack}"]
        for _ in range(repeats):
            theirs.append(pool.submit(python_flow, source, picks, reference).result())
            ours.append(undula_flow(command))
        likeness = pool.submit(correlation, stack, reference).result()

    seconds, peer = statistics.median(run[0] for run in ours), statistics.median(theirs)
    peak = max(run[1] for run in ours)
    speed = f"Undula takes {seconds:.2f} s and Python {peer:.2f} s: {peer / seconds:.1f} times, at least 4"
    results = [
        verdict(speed, peer >= 4 * seconds),
        verdict(f"peak resident memory with --memory 256M is {peak:.0f} MB, under 512 MB", peak < 512),
        # Python's linear interpolation dulls the high frequencies, so the two cannot be equal.
        verdict(f"the two stacks correlate by {likeness:.3f}, at least 0.98", likeness >= 0.98),
    ]
    return all(results)


def main() -> bool:
    parser = command_line(__doc__)
    parser.add_argument("--size", type=float, default=1.0, help="of the file, in GB")
    parser.add_argument("--repeats", type=int, default=5, help="runs of each flow, in turn")
    options = parser.parse_args()
    source, results = make_shots(options.undula, options.cache, options.size), []
    # A child's peak memory starts from its parent's, so NumPy's work has a process of its own.
    with ProcessPoolExecutor(1) as pool:
        for name, rows in PICKS.items():
            print(f"{source.stat().st_size / 1e9:.2f} GB, with {name}", flush=True)
            results.append(compare(options.undula, source, rows, options.repeats, pool))
    return all(results)


if __name__ == "__main__":
    sys.exit(0 if main() else 1)

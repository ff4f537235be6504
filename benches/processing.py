#!/usr/bin/env python3
"""Times read, band-pass, AGC, NMO, stack and write of SEG-Y on the CPU, beside the same flow in Python.

The Python flow uses segyio, NumPy and SciPy in float32, a shot at a time, with transforms on every core.
It computes its moveout tables once, since every shot has the same offsets. Its time leaves out starting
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
PICKS = np.array([[0.0, 1800.0], [6.0, 4200.0]])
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


def moveout_table(offsets: NDArray[np.int32]) -> tuple[NDArray[np.intp], Floats, Floats]:
    """For a flattened shot, the sample before each result, and the weights of it and the next."""
    vertical = DT * np.arange(SAMPLES)
    slant = np.hypot(vertical, offsets[:, None] / np.interp(vertical, *PICKS.T))
    is_kept = (np.gradient(slant, DT, axis=1) * (1 + STRETCH) >= 1) & (slant < vertical[-1])
    before, part = np.divmod(np.where(is_kept, slant / DT, 0), 1)
    places = before.astype(np.intp) + SAMPLES * np.arange(len(offsets))[:, None]
    return places, ((1 - part) * is_kept).astype("f4"), (part * is_kept).astype("f4")


def python_flow(source: Path, output: Path) -> float:
    start = time.perf_counter()
    length = fft.next_fast_len(SAMPLES + SAMPLES // 4, real=True)
    ramps = np.interp(fft.rfftfreq(length, DT), CORNERS, [0, 1, 1, 0])
    gain = (np.sin(np.pi / 2 * ramps) ** 2).astype("f4")
    with segyio.open(source, ignore_geometry=True) as shots:
        shots.mmap()
        cdps, bins = np.unique(shots.attributes(segyio.su.cdp)[:], return_inverse=True)
        places, near, far = moveout_table(shots.attributes(segyio.su.offset)[:CHANNELS])
        sums, counts = np.zeros((2, len(cdps), SAMPLES), "f4")
        for first in range(0, shots.tracecount, CHANNELS):
            spectra = fft.rfft(shots.trace.raw[first : first + CHANNELS], length, workers=-1)
            shot = fft.irfft(spectra * gain, length, workers=-1)[:, :SAMPLES]
            power = ndimage.uniform_filter1d(shot * shot, 2 * math.floor(WINDOW / DT / 2 + 0.5) + 1)
            shot = (shot / np.sqrt(np.maximum(power, 1e-30))).ravel()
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


def samples(path: Path) -> NDArray[np.float64]:
    with segyio.open(path, ignore_geometry=True) as stack:
        return np.asarray(stack.trace.raw[:], float)


def main() -> bool:
    parser = command_line(__doc__)
    parser.add_argument("--size", type=float, default=1.0, help="of the file, in GB")
    parser.add_argument("--repeats", type=int, default=3, help="runs of each flow, in turn")
    options = parser.parse_args()
    source = make_shots(options.undula, options.cache, options.size)
    ours, theirs = [], []
    # A child's peak memory starts from its parent's, so the Python flow has a process of its own.
    with tempfile.TemporaryDirectory(dir=options.cache) as scratch, ProcessPoolExecutor(1) as pool:
        picks, stack, reference = (Path(scratch, name) for name in ("picks.txt", "ours.sgy", "theirs.sgy"))
        np.savetxt(picks, PICKS)
        command = [str(options.undula), "run", str(BENCHES / "process.rhai"), "--device=cpu", "--memory=256M"]
        command += ["--quiet", f"--input={source}", f"--picks={picks}", f"--output={stack}"]
        for _ in range(options.repeats):
            theirs.append(pool.submit(python_flow, source, reference).result())
            ours.append(undula_flow(command))
        a, b = samples(stack), samples(reference)

    seconds, peer = statistics.median(run[0] for run in ours), statistics.median(theirs)
    peak, likeness = max(run[1] for run in ours), (a * b).sum() / np.linalg.norm(a) / np.linalg.norm(b)
    print(f"{source.stat().st_size / 1e9:.2f} GB: Undula {seconds:.2f} s, Python {peer:.2f} s")
    results = [
        verdict(f"Undula is {peer / seconds:.1f} times as fast, at least 4", peer >= 4 * seconds),
        verdict(f"peak resident memory with --memory 256M is {peak:.0f} MB, under 512 MB", peak < 512),
        # Python's linear interpolation dulls the high frequencies, so the two cannot be equal.
        verdict(f"the two stacks correlate by {likeness:.3f}, at least 0.98", likeness >= 0.98),
    ]
    return all(results)


if __name__ == "__main__":
    sys.exit(0 if main() else 1)

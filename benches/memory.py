#!/usr/bin/env python3
"""Migrates a survey ten times the size of `--memory` on the CPU, and reports the peak resident memory.

By default the survey takes 2.7 GB of disk. The exit status is 1 if the peak or the image fails its check.
"""

import math
import os
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from harness import command_line, inner_mean, migration, prepare, read_image, verdict
from survey import Survey

FOLD = 40


def main() -> bool:
    parser = command_line(__doc__)
    parser.add_argument("--memory", type=int, default=256, help="the budget in MiB")
    parser.add_argument("--limit", type=int, default=512, help="the resident memory to stay under, in MB")
    parser.add_argument("--aperture", type=float, default=150.0, help="in metres; it sets the time taken")
    options = parser.parse_args()
    side = math.ceil(math.sqrt(10 * options.memory * 2**20 / (FOLD * 4 * Survey.nt)))
    survey = Survey(nx=side, ny=side, bin=25.0, fold=FOLD, aperture=options.aperture)
    # A child's peak starts from its parent's, so this process must stay small.
    with ProcessPoolExecutor(1) as pool:
        folder = pool.submit(prepare, survey, options.cache).result()

    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        output = Path(scratch, "image.sgy")
        command = migration(options.undula, survey, folder, output, device="cpu", memory=f"{options.memory}M")
        start = time.perf_counter()
        _, status, usage = os.wait4(os.posix_spawn(command[0], command, os.environ), 0)
        seconds = time.perf_counter() - start
        if status != 0:
            sys.exit(f"{' '.join(command)} failed with status {os.waitstatus_to_exitcode(status)}")
        image = read_image(output, survey)

    size = (folder / "survey.sgy").stat().st_size
    ratio = size / (options.memory << 20)
    print(f"{size / 1e9:.2f} GB, {ratio:.1f} times --memory, migrated in {seconds:.1f} s")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    # So narrow an aperture changes a reflector's amplitude and phase, but not where its energy lies.
    energy, tau = inner_mean(image) ** 2, np.arange(survey.nt) * survey.dt
    near = abs(tau[:, None] - survey.reflectors()).min(1) < 0.05
    focused = energy[near].sum() / energy.sum()
    results = [
        verdict(f"peak resident memory is {peak:.0f} MB, under {options.limit} MB", peak < options.limit),
        verdict("every sample is finite", np.isfinite(image).all()),
        verdict(
            f"{focused:.0%} of the mean trace's energy is at the reflectors, at least 80%", focused >= 0.8
        ),
    ]
    return all(results)


if __name__ == "__main__":
    sys.exit(0 if main() else 1)

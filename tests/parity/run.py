"""Compares Undula's results with NumPy's and SciPy's.

A topic is a file in this folder whose `cases()` yields `harness.Case`s. It may also have `large_cases()`.
"""

import argparse
import importlib.util
import sys
import textwrap
import time
from collections.abc import Iterator
from pathlib import Path

# Last, so that a topic named `random` or `signal` does not hide Python's own module.
sys.path.append(sys.path.pop(0))
from harness import Case, check, restart_noise

FOLDER = Path(__file__).parent
TOPICS = sorted({path.stem for path in FOLDER.glob("*.py")} - {"run", "harness"})


def cases_of(topic: str, large: bool) -> Iterator[Case]:
    # By path, since a topic may share its name with a module of Python's own.
    spec = importlib.util.spec_from_file_location(f"parity_{topic}", FOLDER / f"{topic}.py")
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    restart_noise()
    yield from module.cases()
    if large and hasattr(module, "large_cases"):
        yield from module.large_cases()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("topics", nargs="*", metavar="TOPIC", help=f"by default all: {', '.join(TOPICS)}")
    parser.add_argument("--undula", type=Path, default=FOLDER / "../../target/debug/undula")
    parser.add_argument("--device", default="cpu", choices=["auto", "cpu", "gpu", "both"])
    parser.add_argument("--large", action="store_true", help="also the cases that need a real GPU")
    parser.add_argument("--only", default="", metavar="TEXT", help="only cases whose description has TEXT")
    parser.add_argument("--verbose", action="store_true", help="show every case's error")
    options = parser.parse_args()
    if unknown := set(options.topics) - set(TOPICS):
        parser.error(f"unknown topic {min(unknown)}; choose from {', '.join(TOPICS)}")

    command = [str(options.undula.resolve()), "--device", options.device, "--quiet"]
    total = failures = 0
    for topic in options.topics or TOPICS:
        started, count, failed, worst, worst_case = time.monotonic(), 0, 0, 0.0, ""
        cases = (case for case in cases_of(topic, options.large) if options.only in str(case))
        for outcome in check(command, cases):
            count += 1
            if outcome.failure is not None:
                failed += 1
                print(f"FAILED {topic}: {outcome.case}\n{textwrap.indent(outcome.failure, '    ')}")
            elif options.verbose or outcome.warnings:
                print(f"{outcome.error:.1e} {outcome.case}", *outcome.warnings, sep="\n    ")
            if outcome.error > worst:
                worst, worst_case = outcome.error, f" in {textwrap.shorten(str(outcome.case), 100)}"
        print(
            f"{topic} on {options.device}: {count - failed} of {count} passed"
            f" in {time.monotonic() - started:.1f} s; worst error {worst:.1e}{worst_case}",
            flush=True,
        )
        total, failures = total + count, failures + failed
    return 1 if failures or not total else 0


if __name__ == "__main__":
    sys.exit(main())

"""Runs scripts in Undula and compares their values with NumPy's and SciPy's."""

import re
import subprocess
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

# Cases share a process until their arrays reach this size.
BATCH_BYTES = 1 << 30
TIMEOUT_SECONDS = 900
# Starts the lines that the harness's own part of the script prints.
MARK = "@parity"

_random = np.random.default_rng(0)


def restart_noise() -> None:
    """Makes a topic's values the same whichever topics ran before it."""
    global _random
    _random = np.random.default_rng(0)


def noise(*shape: int, dtype: str = "float32") -> NDArray[Any]:
    """Seeded normal values, new at each call. Integers have a deviation of 100; half of bools are true."""
    kind = np.dtype(dtype).kind
    values = _random.standard_normal(shape)
    if kind == "c":
        return np.asarray(values + 1j * _random.standard_normal(shape), dtype)
    return np.asarray(values > 0 if kind == "b" else values * (100 if kind == "i" else 1), dtype)


class Case:
    """A script, which is statements that end in a value, and the value expected of it.

    Each further keyword is an array that the script sees as a variable. `tolerance` bounds the relative L2
    error; integers and bools must be exact. `dtype` is that of the result, by default the expected one's.
    """

    def __init__(
        self,
        script: str,
        expected: ArrayLike,
        /,
        *,
        tolerance: float = 1e-6,
        dtype: str | None = None,
        **inputs: ArrayLike,
    ) -> None:
        self.script = script
        self.expected: NDArray[Any] = np.asarray(expected)
        self.tolerance = tolerance
        self.dtype = np.dtype(dtype or self.expected.dtype)
        self.inputs: dict[str, NDArray[Any]] = {name: np.asarray(value) for name, value in inputs.items()}

    def __str__(self) -> str:
        inputs = ", ".join(f"{name}: {x.dtype}{list(x.shape)}" for name, x in self.inputs.items())
        return " ".join(self.script.split()) + (f"  with {inputs}" if inputs else "")


@dataclass
class Outcome:
    case: Case
    error: float = 0.0
    failure: str | None = None
    warnings: list[str] = field(default_factory=list)


def check(command: Sequence[str], cases: Iterable[Case]) -> Iterator[Outcome]:
    """`command` starts Undula, which reads its script from standard input."""
    batch: list[Case] = []
    size = 0
    for case in cases:
        batch.append(case)
        size += case.expected.nbytes + sum(x.nbytes for x in case.inputs.values())
        if size >= BATCH_BYTES:
            yield from _check_batch(command, batch)
            batch, size = [], 0
    yield from _check_batch(command, batch)


def _check_batch(command: Sequence[str], cases: list[Case]) -> Iterator[Outcome]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for key, x in {id(x): x for case in cases for x in case.inputs.values()}.items():
            np.save(folder / f"in{key}.npy", x)
        yield from _run(command, folder, cases)


def _run(command: Sequence[str], folder: Path, cases: list[Case]) -> Iterator[Outcome]:
    while cases:
        script = "".join(_wrap(number, case) for number, case in enumerate(cases))
        before, *reports = re.split(rf"^{MARK} begin\n", _output(command, folder, script), flags=re.M)
        if not reports and len(cases) > 1 and "<stdin>" in before:
            # One case's syntax error stops them all, so halve until it stands alone.
            half = len(cases) // 2
            yield from _run(command, folder, cases[:half])
            cases = cases[half:]
        elif not reports:
            yield from (Outcome(case, failure=before.strip()) for case in cases)
            return
        else:
            for number, (case, report) in enumerate(zip(cases, reports, strict=False)):
                yield _judge(case, report, folder / f"out{number}.npy")
            # Any that remain came after a crash.
            cases = cases[len(reports) :]


def _wrap(number: int, case: Case) -> str:
    inputs = "".join(f'let {name} = read("in{id(x)}.npy"); ' for name, x in case.inputs.items())
    return f"""print("{MARK} begin");
try {{
    let result = {{ {inputs}
{case.script}
    }};
    let is_plain = type_of(result) in [type_of(1), type_of(1.5), type_of(true)];
    write(if is_plain {{ [result] }} else {{ result }}, "out{number}.npy");
    print(if is_plain {{ "{MARK} plain" }} else {{ "{MARK} array" }});
}} catch (failure) {{
    print(if type_of(failure) == "map" && "message" in failure {{ failure.message }} else {{ failure }});
}}
"""


def _output(command: Sequence[str], folder: Path, script: str) -> str:
    try:
        run = subprocess.run(
            command,
            cwd=folder,
            input=script.encode(),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=TIMEOUT_SECONDS,
        )
    except subprocess.TimeoutExpired as expired:
        return (expired.output or b"").decode() + f"stopped after {TIMEOUT_SECONDS} s"
    return run.stdout.decode() + (f"undula ended with status {run.returncode}" if run.returncode else "")


def _judge(case: Case, report: str, path: Path) -> Outcome:
    lines = report.splitlines()
    outcome = Outcome(case, warnings=[line for line in lines if line.startswith("warning: ")])
    is_plain = f"{MARK} plain" in lines
    if not is_plain and f"{MARK} array" not in lines:
        outcome.failure = report.strip()
        return outcome
    result = np.load(path)
    path.unlink()
    if is_plain or result.ndim == 0:
        # A script's numbers have one width, complex ones too.
        result = result.reshape(())
        is_right_type = result.dtype.kind == case.dtype.kind
    else:
        is_right_type = result.dtype == case.dtype
    if result.shape != case.expected.shape:
        outcome.failure = f"the shape is {list(result.shape)}, not {list(case.expected.shape)}"
    elif not is_right_type:
        outcome.failure = f"the type is {result.dtype}, not {case.dtype}"
    else:
        outcome.error, outcome.failure = compare(result, case.expected, case.tolerance)
    return outcome


def compare(result: NDArray[Any], expected: NDArray[Any], tolerance: float) -> tuple[float, str | None]:
    """The relative L2 error of arrays of one shape, and what is wrong if anything is."""
    shape, result, expected = result.shape, result.ravel(), expected.ravel()

    def at(index: np.intp) -> str:
        place = [int(k) for k in np.unravel_index(index, shape)]
        return f"at {place} is {result[index]}, not {expected[index]}"

    is_finite = np.isfinite(result) & np.isfinite(expected) & (result.dtype.kind in "fc")
    unequal = ~(is_finite | (result == expected) | (np.isnan(result) & np.isnan(expected)))
    if unequal.any():
        return 0.0, f"{unequal.sum()} of {result.size} values differ; the first {at(unequal.argmax())}"
    wide = np.result_type(result, expected, np.float64)
    reference = np.where(is_finite, expected, 0).astype(wide)
    difference = np.abs(np.where(is_finite, result, 0) - reference)
    # Scaled so that the squares neither overflow nor vanish. Against all zeros the error is absolute.
    scale = np.abs(reference).max(initial=0.0) or 1.0
    error = float(np.linalg.norm(difference / scale) / (np.linalg.norm(reference / scale) or 1.0))
    if error <= tolerance:
        return error, None
    return error, f"the error is {error:.2e}, above {tolerance:g}; the worst value {at(difference.argmax())}"

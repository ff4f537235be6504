"""The seconds that a step takes each peer of waves.py. One that is not installed raises ImportError.

The CUDA stencils and the SciPy step are plain versions of the usual published schemes, written for this
project. Only Meep has an absorbing layer, and none has a source while it is timed.
"""

import importlib
import itertools
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from harness import BENCHES
from primitives import Peer

# Each thread marches along the slow axis with its column in registers.
ACOUSTIC = """
extern "C" __global__ void step(const float *__restrict__ u, const float *__restrict__ v, float *o) {
    const int R = 4, RUN = (N - 2 * R) / 8;
    const float c[] = {-8.5417f, 1.6f, -0.2f, 0.0254f, -0.00179f};
    int x = blockIdx.x * 64 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y;
    if (x < R || y < R || x >= N - R || y >= N - R) return;
    int i = ((R + blockIdx.z * RUN) * N + y) * N + x;
    float z[2 * R + 1];
    for (int k = 0; k < 2 * R; k++) z[k] = u[i + (k - R) * N * N];
    for (int n = 0; n < RUN; n++, i += N * N) {
        z[2 * R] = u[i + R * N * N];
        float sum = c[0] * z[R];
        for (int r = 1; r <= R; r++)
            sum += c[r] * (u[i + r] + u[i - r] + u[i + r * N] + u[i - r * N] + z[R + r] + z[R - r]);
        o[i] = 2 * z[R] - o[i] + v[i] * sum;
        for (int k = 0; k < 2 * R; k++) z[k] = z[k + 1];
    }
}"""
# Half a Yee step, f = a f + b curl g, with a and b looked up by a material byte.
YEE = """
extern "C" __global__ void step(float *f, const float *__restrict__ g, const unsigned char *__restrict__ id,
                                const float2 *__restrict__ material, int s) {
    const int P = N * N * N;
    int x = blockIdx.x * 128 + threadIdx.x, y = blockIdx.y * 2 + threadIdx.y, z = blockIdx.z;
    if (x < 1 || y < 1 || z < 1 || x >= N - 1 || y >= N - 1 || z >= N - 1) return;
    int i = (z * N + y) * N + x, dx = s, dy = s * N, dz = s * N * N;
    const float *gx = g + i, *gy = gx + P, *gz = gy + P;
    float2 m = material[id[i]];
    float fx = m.x * f[i] + m.y * (gz[dy] - *gz - gy[dz] + *gy);
    float fy = m.x * f[i + P] + m.y * (gx[dz] - *gx - gz[dx] + *gz);
    float fz = m.x * f[i + 2 * P] + m.y * (gy[dx] - *gy - gx[dy] + *gx);
    f[i] = fx, f[i + P] = fy, f[i + 2 * P] = fz;
}"""


def cuda(kind: str, n: int) -> float:
    """On noise in a cube whose side is a multiple of 8."""
    peer = Peer(on_gpu=True)
    xp = peer.xp
    kernel = xp.RawKernel(f"#define N {n}" + (ACOUSTIC if kind == "acoustic" else YEE), "step")
    noise = xp.random.default_rng(0).standard_normal
    if kind == "acoustic":
        launches = [(((n + 63) // 64, n // 8, 8), (64, 8), tuple(noise((3, n**3), dtype=xp.float32) * 1e-3))]
    else:
        e, h = noise((2, 3 * n**3), dtype=xp.float32)
        ids, table = xp.zeros(n**3, "u1"), xp.asarray([1.0, 0.01], "f4")
        halves = [(h, e, ids, table, np.int32(1)), (e, h, ids, table, np.int32(-1))]
        launches = [(((n + 127) // 128, n // 2, n), (128, 2), half) for half in halves]
    return peer.seconds(lambda: [kernel(*launch) for launch in launches], [], 64)


def median_seconds(work: Callable[[], Any], turns: int) -> float:
    times = []
    for _ in range(turns):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def devito(
    velocity: np.ndarray, d: float, dt: float, sources: np.ndarray, wavelet: np.ndarray, batches: int
) -> tuple[float, np.ndarray]:
    """The best over two or three buffers, padding and block sizes, and the field after the wavelet."""
    os.environ.update(DEVITO_LANGUAGE="openmp", DEVITO_LOGGING="ERROR")
    dv = importlib.import_module("devito")
    grid = dv.Grid(shape=velocity.shape, extent=tuple(n - 1.0 for n in velocity.shape))
    at, best = tuple(sources.T), float("inf")
    blocks = [{"x0_blk0_size": x, "y0_blk0_size": y} for x, y in itertools.product([8, 16, 32, 64], repeat=2)]
    for buffers, is_padded in itertools.product([3, 2], [False, True]):
        dv.configuration["autopadding"] = is_padded
        gain = dv.Function(name="gain", grid=grid)
        gain.data[:] = (velocity * dt / d) ** 2
        u = dv.TimeFunction(name="u", grid=grid, time_order=2, space_order=8, save=dv.Buffer(buffers))
        update = dv.Eq(u.forward, 2 * u - u.backward + gain * u.laplace)
        operator = dv.Operator(update, subs=grid.spacing_map)

        def seconds(first: int, steps: int, block: dict[str, int], operator: Any = operator) -> float:
            """By Devito's own clock, which leaves out its Python."""
            summary = operator.apply(time_m=first, time_M=first + steps - 1, nthreads=os.cpu_count(), **block)
            return float(sum(part.time for part in summary.values())) / steps

        for step, sample in enumerate(wavelet):
            seconds(step, 1, {})
            np.asarray(u.data)[(step + 1) % buffers][at] += (
                np.asarray(gain.data)[at] * sample / d ** (grid.dim - 2)
            )
        field = np.array(u.data[len(wavelet) % buffers])
        # Six steps leave either kind of storage in the same turn.
        block = min(blocks, key=lambda block: seconds(len(wavelet), 6, block)) if grid.dim == 3 else {}
        best = min(best, statistics.median(seconds(len(wavelet), 30, block) for _ in range(batches)))
    return best, field


def meep(n: int, steps: int, batches: int) -> float:
    """Debian installs Meep for the system's Python alone."""
    for python in (sys.executable, "/usr/bin/python3"):
        if (
            os.path.exists(python)
            and not subprocess.run([python, "-c", "import meep"], capture_output=True).returncode
        ):
            command = [python, str(BENCHES / "meep_step.py"), str(n), str(steps), str(batches)]
            one_core = {**os.environ, "OMP_NUM_THREADS": "1"}
            output = subprocess.run(
                command, env=one_core, text=True, stdout=subprocess.PIPE, check=True
            ).stdout
            return float(output.split("seconds a step:")[1].split()[0])
    raise ImportError(name="meep")


def scipy_sparse(unknowns: int, batches: int) -> float:
    """A float32 CSR product on one core, with the pattern of our elements in a regular mesh."""
    sparse = importlib.import_module("scipy.sparse")
    n = round(np.sqrt(unknowns / 6))
    # Each square owns a corner, its bottom, left and diagonal edges, and the centres of its two triangles.
    own = 6 * np.arange(n * n, dtype="i4").reshape(n, n)
    right, above = np.roll(own, -1, 0), np.roll(own, -1, 1)
    far = np.roll(right, -1, 1)
    lower = [own, right, far, own + 1, right + 2, own + 3, own + 4]
    upper = [own, far, above, own + 3, above + 1, own + 2, own + 5]
    nodes = np.stack([lower, upper]).transpose(2, 3, 0, 1).reshape(-1, 7)
    starts = 7 * np.arange(len(nodes) + 1, dtype="i4")
    holds = sparse.csr_array((np.ones(nodes.size, "f4"), nodes.ravel(), starts))
    shared = (holds.T @ holds).tocsr()
    # The values are a graph's Laplacian, which is stable and costs what the stiffness would.
    matrix = (0.01 * (sparse.diags_array(shared.sum(axis=1)) - shared)).tocsr().astype("f4")
    fields = list(np.random.default_rng(0).standard_normal((2, matrix.shape[0]), dtype="f4"))
    matrix = (sparse.diags_array(np.full(matrix.shape[0], 2, "f4")) - matrix).tocsr()

    def step() -> None:
        now, before = fields
        fields[:] = np.subtract(matrix @ now, before, out=before), now

    return median_seconds(step, 5 * batches) * unknowns / int(matrix.shape[0])

"""Times Meep's step for waves.py: meep_step.py CELLS STEPS BATCHES. The cells include a PML of 10."""

import itertools
import statistics
import sys
import time

import meep as mp

n, steps, batches = map(int, sys.argv[1:])
mp.verbosity(0)
pulse = mp.GaussianSource(1 / 20, fwidth=1 / 10, cutoff=2.5)
places = [at for at in range(-32 * n, 32 * n, 32) if abs(at) < n / 2 - 14]
sim = mp.Simulation(
    cell_size=mp.Vector3(n, n, n),
    resolution=1,
    boundary_layers=[mp.PML(10)],
    geometry=[
        mp.Block(
            mp.Vector3(mp.inf, mp.inf, n), center=mp.Vector3(0, 0, depth), material=mp.Medium(epsilon=eps)
        )
        for depth, eps in [(0.25 * n, 2), (0.5 * n + 4, 4)]
    ],
    sources=[
        mp.Source(pulse, mp.Ez, mp.Vector3(x, y, z + 0.5)) for x, y, z in itertools.product(places, repeat=3)
    ],
    eps_averaging=False,
)
sim.init_sim()
while sim.meep_time() < 50:
    sim.fields.step()
sim.fields.remove_sources()
times = []
for _ in range(batches):
    start = time.perf_counter()
    for _ in range(steps):
        sim.fields.step()
    times.append((time.perf_counter() - start) / steps)
if not abs(sim.get_field_point(mp.Ez, mp.Vector3(5, 5, 5))) > 0:
    sys.exit("Meep's field is not alive")
print("seconds a step:", statistics.median(times))

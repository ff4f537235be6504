// --- the limit is the fastest cell's, and is itself accepted
let vacuum = 0.002 / (299792458 * sqrt(2));
assert_close(maxwell(ones([4, 5]), #{ spacing: 0.002, dt: vacuum }).max_dt / vacuum, 1, 1e-12);
let sim = maxwell([[9, 2], [1, 9]], #{ spacing: 0.002, mu_r: [[1, 2], [16, 1]], debye: [#{ delta: 50, tau: 1e-9 }] });
assert_close(sim.max_dt / vacuum, 2, 1e-12);
assert(sim.dt < sim.max_dt && sim.dt > 0.89 * sim.max_dt);
let box = maxwell(ones([2, 2, 2]).with_axes([1, 2, 2].map(|step| #{ unit: "mm", step: step })));
assert_close(box.max_dt * 299792458 * sqrt(1.5) / 0.001, 1, 1e-12);

// --- a field's axes say where its samples are, and a receiver on one of them reads it exactly
let sim = maxwell(model([5, 6, 7], [0.001, 0.002, 0.003], 1, #{ origin: [1, 2, 3] }), #{ pml: 2 });
sim.add_source([1.002, 2.005, 3.01], ones(40)).add_source([1.003, 2.006, 3.012], ones(40), #{ component: "ex" });
assert_close(sim.field("ez").axes.map(|axis| axis.origin), [1, 2, 3.0015], 1e-12);
assert_close(sim.field("hz").axes.map(|axis| axis.origin), [1.0005, 2.001, 3], 1e-12);
for name in ["ex", "ey", "ez"] {
    let field = sim.reset(#{ keep: ["sources"] }).field(name);
    sim.add_receivers([0, 1, 2].map(|axis| field.coords(axis)[3]), #{ component: name });
    let expected = sim.fdtd_step(12).field(name)[[3, 3, 3]];
    assert(expected != 0 && sim.fdtd_step(1).record().data[[0, 12]] == expected);
}

// --- a conducting wall is a layer of PEC cells
let inner = maxwell(ones([8, 9]), #{ spacing: 0.001, mode: "te", pml: 0 });
let metal = model([12, 13], 0.001, true, #{ origin: -0.002 }).paint_box([0, 0], [0.008, 0.009], false);
let outer = maxwell(1 + 0 * metal, #{ mode: "te", pec: metal });
let fields = [inner, outer].map(|sim| sim.add_source([0.0025, 0.0035], ricker(1e10)).fdtd_step(100).field());
assert_close(fields[0], fields[1][[2..10, 2..11]], 1e-6);

// --- an unstable step
maxwell(ones([4, 4]), #{ spacing: 0.001, dt: 2.36e-12 })
// error: the limit for this model is 2.358654e-12 s

// --- a permittivity that is negative
maxwell([[1, 1], [1, -2]], #{ spacing: 1 })
// error: `eps_r` must be positive, but is -2 in cell [1, 1]

// --- a conductivity that is NaN
let sigma = zeros([3, 4, 5]);
sigma[[2, 0, 3]] = NAN();
maxwell(ones([3, 4, 5]), #{ spacing: 1, sigma: sigma })
// error: `sigma` must be zero or positive, but is NaN in cell [2, 0, 3]

// --- a pole with gain
maxwell(ones([2, 2]), #{ spacing: 1, debye: [#{ delta: 1, tau: 1e-9 }, #{ delta: -1, tau: 1e-9 }] })
// error: `debye[1].delta` must be zero or positive, but is -1

// --- a pole without its time
maxwell(ones([2, 2]), #{ spacing: 1, debye: [#{ delta: 1 }] })
// error: `debye[0].tau` is missing

// --- a mask that is not one
maxwell(ones([2, 2]), #{ spacing: 1, pec: [[0, 0.5], [0, 0]] })
// error: `pec` must be true or false, but is 0.5 in cell [0, 1]

// --- a material of another shape
maxwell(ones([2, 3]), #{ spacing: 1, mu_r: ones([3, 2]) })
// error: `mu_r` must be a number or have the model's shape, [2, 3], not [3, 2]

// --- a mode in 3-D
maxwell(ones([2, 2, 2]), #{ spacing: 1, mode: "te" })
// error: `mode` is for 2-D models

// --- a component of the other mode
maxwell(ones([2, 2]), #{ spacing: 1 }).add_receivers([1, 1], #{ component: "hz" })
// error: no component `hz`
// hint: ez, hx, hy

// --- the model ends at the far side of its last cell
maxwell(ones([4, 4]), #{ spacing: 0.5 }).add_receivers([2, 2]).add_receivers([2.01, 1])
// error: the position [2.01, 1] is outside the model, where x is from 0 to 2 m

// --- a grid too large for memory
maxwell(ones([2, 2, 2]), #{ spacing: 1, pml: 20000 })
// error: a grid of 40002 x 40002 x 40002 cells with its PML needs

// --- a run that overflows
maxwell(ones([4, 4]), #{ spacing: 0.001 }).add_source([0.002, 0.002], [0, 0, 0, 1e38]).fdtd_step(100)
// error: the simulation diverged at step

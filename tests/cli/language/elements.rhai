// --- a field has a value for each node of the simulation's mesh, which covers the user's
let m = mesh([#{ rectangle: [[0, 0], [2, 1]] }], #{ size: 0.4 });
let nodes = m.nodes.len();
let triangles = m.triangles.len();
let sim = maxwell(m).add_source([0.7, 0.4], ricker(1e8)).fem_step(100);
assert(sim.field("ez").shape == [2 * nodes + 2 * triangles - 1] && sim.mesh.nodes.len() == sim.field().len());
assert_close(sim.mesh.area(), 2);
assert(maxwell(m, #{ order: 1 }).field().len() == nodes);
let brightest = argmax(abs(sim.field()));
let peak = sim.add_receivers(sim.mesh.nodes[brightest]).fem_step().field()[brightest];
assert_close(sim.fem_step().record().data[[0, -1]], peak, 1e-5);

// --- a field begins with the mesh's own nodes, in their order
let m = mesh([#{ rectangle: [[0, 0], [4, 3]] }, #{ name: "wall", line: [[1, 1], [2, 2]] }], #{ size: 0.25 });
let count = m.nodes.len();
for order in [1, 2] {
    let sim = maxwell(m, #{ mode: "te", order: order, materials: #{ wall: "pec" } });
    assert(all(sim.mesh.nodes[0..count] == m.nodes));
    let node = argmin(hypot(m.nodes[[.., 0]] - 3, m.nodes[[.., 1]] - 1));
    sim.add_source([2.5, 1], ricker(1e8)).add_receivers(m.nodes[node]);
    let value = sim.run(2e-8).field()[node];
    assert(value != 0);
    assert_close(sim.fem_step().record().data[[0, -1]] / value, 1, 1e-4);
}

// --- the surface of solid metal is that of a hole, for sources and receivers on every side
let surface = [[1.2, 1.03], [0.8, 1.03], [1.03, 1.2], [1.03, 0.8], [1.2, 1.2], [0.8, 0.8]];
let both = [false, true].map(|is_hole| {
    let block = #{ name: "block", rectangle: [[0.8, 0.8], [1.2, 1.2]], hole: is_hole };
    let m = mesh([#{ rectangle: [[0, 0], [2, 2]] }, block], #{ size: 0.2 });
    let sim = maxwell(m, #{ mode: "te", dt: 5e-11, materials: #{ block: "pec" } });
    for at in surface { sim.add_source(at, ricker(1e8)); }
    sim.add_receivers(surface).run(2e-8).record().data
});
assert(min(max(abs(both[0]), #{ axis: 1 })) > 0 && norm(both[0] - both[1]) < 0.01 * norm(both[1]));

// --- patterns take a step, and each of a stack has its own mean
let air = model([20, 20], 0.1, 1);
let sim = maxwell(air, #{ pec: (air == 0).paint_box([0.8, 0.8], [1.2, 1.2], true) });
sim.add_plane_wave(ricker(1e8)).add_monitor(1e8).run(1e-7);
let pattern = sim.far_field(1e8, #{ step: 10 });
assert_close(sim.directivity(1e8, #{ step: 10 }), directivity(pattern));
assert_close(sim.scattering_width(1e8, #{ step: 10 }), scattering_width(pattern));
assert_close(directivity([[1, 1], [0, 3]]), [[1, 1], [0, 2]]);

// --- a material with nothing to fill
let m = mesh([[0, 0], [1, 0], [0, 1]], [[0, 1, 2]], #{ regions: #{ wire: [false] } });
maxwell(m, #{ materials: #{ wire: "pec" } });
// error: `wire` has no triangles or edges

// --- a grid and a mesh give the same trace for every kind of source
let m = mesh([#{ name: "all", rectangle: [[0, 0], [0.8, 0.6]] }], #{ size: 0.06 });
for (components, k) in [["ez", "hx", "hy"], ["hz", "ex", "ey"]] {
    let common = #{ mode: ["tm", "te"][k], dt: 2e-11, pml: 0 };
    for component in components {
        let sims = [
            maxwell(m, common + #{ materials: #{ all: #{ eps_r: 1.5, mu_r: 1.2 } } }),
            maxwell(full([40, 30], 1.5), common + #{ spacing: 0.02, mu_r: 1.2 }),
        ];
        let both = sims.map(|sim| {
            sim.add_source([0.22, 0.18], ricker(2e8), #{ component: component }).add_receivers([0.6, 0.44]);
            sim.run(1.5e-8).record().data
        });
        assert(norm(both[0] - both[1]) < 0.02 * norm(both[1]), component);
    }
}

// --- nothing passes a thin wall, of either kind, in either mode
let m = mesh([#{ rectangle: [[0, 0], [2, 1]] }, #{ name: "wall", line: [[1, 0], [1, 1]] }], #{ size: 0.4 });
for mode in ["tm", "te"] {
    for wall in ["pec", "pmc"] {
        let sim = maxwell(m, #{ mode: mode, materials: #{ wall: wall } }).add_source([0.5, 0.4], ricker(1e8));
        let found = abs(sim.add_receivers([[0.8, 0.5], [0.9999, 0.5], [1.01, 0.5]]).run(3e-8).record().data).max(#{ axis: 1 });
        assert(found[0] > 0 && found[2] == 0);
        assert((found[1] < 0.01 * found[0]) == ((mode == "tm") == (wall == "pec")));
    }
}

// --- a hole is a conductor, and so is a very good one
let shapes = |hole| [#{ rectangle: [[0, 0], [2, 1]] }, #{ name: "rod", disc: [1, 0.5], radius: 0.3, hole: hole }];
for mode in ["tm", "te"] {
    let trace = |hole, materials| {
        let sim = maxwell(mesh(shapes.call(hole), #{ size: 0.2 }), #{ mode: mode, materials: materials, dt: 5e-11 });
        sim.add_source([0.3, 0.4], ricker(1.5e8)).add_receivers([0.5, 0.8]).run(2e-8).record().data
    };
    let metal = trace.call(false, #{ rod: "pec" });
    assert(norm(trace.call(true, #{}) - metal) < 0.005 * norm(metal));
    if mode == "tm" { assert(norm(trace.call(false, #{ rod: #{ sigma: 6e7 } }) - metal) < 0.005 * norm(metal)); }
}

// --- a second plane wave adds its own far field, over the first one's spectrum
let rod = mesh([#{ rectangle: [[-1, -1], [1, 1]] }, #{ name: "rod", disc: [0.1, 0], radius: 0.1 }], #{ size: 0.2 });
let sim = maxwell(rod, #{ order: 1, pml: 0.4, materials: #{ rod: "pec" } }).add_monitor(1e8);
let far = |waves| {
    sim.reset(#{ keep: ["monitors"] });
    for wave in waves { sim.add_plane_wave(wave[0] * ricker(1e8), #{ angle: wave[1] }); }
    sim.run(8e-8).far_field(1e8, #{ step: 30 })
};
let both = far.call([[2, 0], [1, 100]]);
assert(both.shape == [12] && both.axes[0].unit == "deg" && both.axes[0].step == 30);
assert(norm(far.call([[1, 0]]) + 0.5 * far.call([[1, 100]]) - both) < 1e-3 * norm(both));
assert_close(mean(both.directivity()), 1, 1e-5);

// --- an unknown group
maxwell(mesh([#{ name: "lens", disc: [0, 0], radius: 1 }], #{ size: 1 }), #{ materials: #{ lense: "pec" } });
// error: unknown group `lense`
// hint: did you mean `lens`?

// --- a material that is not one
maxwell(mesh([#{ name: "lens", disc: [0, 0], radius: 1 }], #{ size: 1 }), #{ materials: #{ lens: 4 } });
// error: `materials.lens` must be "pec", "pmc" or a map such as #{ eps_r: 4 }, not 4

// --- a permittivity that is not a number
maxwell(mesh([#{ name: "lens", disc: [0, 0], radius: 1 }], #{ size: 1 }), #{ materials: #{ lens: #{ eps_r: NAN() } } });
// error: `eps_r` of `lens` must be a positive number

// --- a negative conductivity
maxwell(mesh([#{ name: "lens", disc: [0, 0], radius: 1 }], #{ size: 1 }), #{ materials: #{ lens: #{ sigma: -1 } } });
// error: `sigma` of `lens` must be from 0

// --- groups that overlap with different materials
let m = mesh([[0, 0], [3, 0], [0, 3]], [[0, 1, 2]], #{ regions: #{ a: [0], b: [0] } });
maxwell(m, #{ materials: #{ a: #{ eps_r: 2 }, b: #{ eps_r: 3 } } });
// error: the triangle at (1, 1) is in both `a` and `b`

// --- a medium on edges
maxwell(mesh([[0, 0], [3, 0], [0, 3]], [[0, 1, 2]], #{ edges: #{ rim: [[0, 1]] } }), #{ materials: #{ rim: #{ eps_r: 2 } } });
// error: `rim` is a group of edges

// --- nothing but conductor
maxwell(mesh([#{ name: "rod", disc: [0, 0], radius: 1 }], #{ size: 1 }), #{ materials: #{ rod: "pec" } });
// error: every triangle of the mesh is a conductor

// --- a PML counted in cells
maxwell(mesh([#{ rectangle: [[0, 0], [2, 1]] }], #{ size: 0.5 }), #{ pml: 10 });
// error: `pml` must be from 0 to less than half of the mesh's 2 m along x, not 10
// hint: a thickness in metres

// --- an option of grids
maxwell(mesh([#{ rectangle: [[0, 0], [2, 1]] }], #{ size: 0.5 }), #{ sigma: 1 });
// error: the option `sigma` is for a grid

// --- an unstable step names the limit and the triangle
maxwell(mesh([[0, 0], [3, 0], [0, 3]], [[0, 1, 2]]), #{ dt: 1 });
// error: a step of 1 s is unstable: the limit for this model is
// hint: the triangle at (1, 1) sets the limit

// --- a source outside the mesh
maxwell(mesh([#{ rectangle: [[0, 0], [2, 1]] }], #{ size: 0.5 })).add_source([2.5, 0.5], ricker(1e8));
// error: the position [2.5, 0.5] is outside the mesh
// hint: (0, 0) to (2, 1)

// --- a receiver in the PML
maxwell(mesh([#{ rectangle: [[0, 0], [2, 1]] }], #{ size: 0.2 }), #{ pml: 0.3 }).add_receivers([1, 0.2]);
// error: the position [1, 0.2] is in the PML
// hint: (0.3, 0.3) to (1.7, 0.7)

// --- a component that a mesh does not hold
maxwell(mesh([#{ rectangle: [[0, 0], [2, 1]] }], #{ size: 0.5 }), #{ mode: "te" }).field("ex");
// error: holds only `hz`

// --- a plane wave in a closed box
maxwell(mesh([#{ rectangle: [[0, 0], [2, 1]] }], #{ size: 0.5 })).add_plane_wave(ricker(1e8));
// error: open space needs a PML on all four sides

// --- a plane wave over ground
let m = mesh([#{ rectangle: [[0, 0], [2, 2]] }, #{ name: "ground", rectangle: [[0, 0], [2, 1]] }], #{ size: 0.25 });
maxwell(m, #{ pml: 0.3, materials: #{ ground: #{ eps_r: 4 } } }).add_plane_wave(ricker(1e8));
// error: the background is not uniform
// error: `ground` at (

// --- a far field of a wall that runs into the PML
let m = mesh([#{ rectangle: [[0, 0], [2, 2]] }, #{ name: "wall", line: [[0, 1], [1, 1]] }], #{ size: 0.25 });
maxwell(m, #{ pml: 0.3, materials: #{ wall: "pec" } }).far_field(1e8);
// error: next to the PML there is a wall at (

// --- a far field over ground, on a grid
maxwell(model([20, 20], 0.1, 1).paint_layer(1, 4)).far_field(1e8);
// error: `eps_r` is 4 at [0, 1], not 1

// --- a far field of a source outside its contour
maxwell(ones([20, 20]), #{ spacing: 0.1 }).add_source([0.05, 1], ricker(1e8)).add_monitor(1e8).fdtd_step().far_field(1e8);
// error: the source at [0.05, 1] is too near the PML

// --- a far field without a monitor
maxwell(ones([20, 20]), #{ spacing: 0.1 }).far_field(1e8);
// error: there is no monitor of ez

// --- a far field of sound
acoustic(full([20, 20], 1500), #{ spacing: 10 }).far_field(10);
// error: for 2-D Maxwell simulations

// --- a scattering width with no plane wave
maxwell(ones([20, 20]), #{ spacing: 0.1 }).add_source([1, 1], ricker(1e8)).add_monitor(1e8).scattering_width(1e8);
// error: the simulation's first source is not a plane wave

// --- a directivity with no frequency
maxwell(ones([20, 20]), #{ spacing: 0.1 }).directivity();
// error: a far field, or a simulation and a frequency

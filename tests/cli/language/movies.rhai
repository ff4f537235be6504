// --- a movie leaves a simulation where run would
fn shot() { acoustic(model([24, 20], 10, 1500), #{ pml: 4 }).add_source([120, 100], ricker(15)).add_receivers([40, 40]) }
let expected = shot().run(0.1234);
for frames in [(), 7] {
    let filmed = shot().movie("a.gif", 0.1234, #{ size: 200, frames: frames });
    assert(filmed.steps == expected.steps);
    assert_close(filmed.field(), expected.field());
    assert_close(filmed.record(), expected.record());
}

// --- a bad path or option is refused before the run
let sim = acoustic(model([24, 20], 10, 1500)).add_source([120, 100], ricker(15));
let bad = [
    ["absent/a.gif", #{}], ["a.png", #{}], ["a.gif", #{ fps: 0 }], ["a.gif", #{ frames: 1 }], ["a.gif", #{ size: 5 }],
    ["a.gif", #{ xlim: [900, 1000] }], ["a.gif", #{ backdrop: ones([3, 3]) }], ["a.gif", #{ component: "ez" }],
    ["a.gif", #{ scale: "log", limits: [-1, 1] }], ["a.gif", #{ overlay: [1, 2, 3] }], ["a.gif", #{ slices: #{ y: 1 } }],
];
let refused = 0;
for given in bad {
    try { sim.movie(given[0], 0.1, given[1]); } catch { refused += 1; }
}
assert(refused == bad.len() && sim.steps == 0);

// --- a 3-D simulation is cut through its source unless told otherwise
let sim = maxwell(model([8, 10, 6], 0.01, 1), #{ pml: 0 }).add_source([0.04, 0.03, 0.035], ricker(1e9));
sim.plot("a.png", #{ size: 200 });
sim.movie("a.gif", 2e-10, #{ size: 200, frames: 2, slices: #{ z: 0.02 }, component: "hx" });
sim.plot("a.png", #{ slices: #{ y: 5 } });
// error: the plane y = 5 is outside the model
// hint: 0.005 to 0.095

// --- a simulation on a mesh
let shapes = [#{ rectangle: [[0, 0], [0.3, 0.2]] }, #{ name: "rod", disc: [0.2, 0.1], radius: 0.04 }];
let sim = maxwell(mesh(shapes, #{ size: 0.04 }), #{ materials: #{ rod: "pec" } }).add_source([0.1, 0.1], ricker(1e9));
sim.plot("a.png", #{ size: 200 });
sim.movie("a.gif", 1e-9, #{ size: 200, frames: 3 }).plot("a.png", #{ size: 200 });
let steps = sim.steps;
assert(sim.reset().run(1e-9).steps == steps);

// --- a simulation without a time
acoustic(model([24, 20], 10, 1500)).movie("a.gif");
// error: needs the time to run for

// --- frames of two shapes
movie([ones([4, 4]), ones([4, 5])], "a.gif");
// error: frame 1 has shape [4, 5], and the first has [4, 4]

// --- no frames
movie([], "a.gif");
// error: there are no frames

// --- one image
movie(ones([4, 4]), "a.gif");
// error: [frame, x, z]

// --- a backdrop of another shape
plot(ones([4, 4]), "a.png", #{ backdrop: ones([4, 5]) });
// error: `backdrop` has shape [4, 5]

// --- a model one cell wide is drawn
let sim = maxwell(ones([1, 20]), #{ spacing: 0.002 }).add_source([0.001, 0.02], ricker(5e9));
sim.plot("a.png", #{ size: 200 });
sim.movie("a.gif", 1e-10, #{ size: 200, frames: 2 }).plot("a.png", #{ size: 200 });

// --- the summary gives the grid, the step, the memory and the sampling
let sim = acoustic(model([50, 30], 10, 2000), #{ dt: 0.0005 });
let text = sim.add_source([100, 100], ricker(20)).to_string();
for part in ["50 x 30 cells of 10 m", "PML of 20", "0.0005 s, 18% of the limit", "KiB", "10 cells per wavelength at 20 Hz"] {
    assert(part in text, part);
}
// A step of a hundredth of a period makes waves too fast by (2 pi / 100)^2 / 24.
assert("phase error 0.016%" in text || "phase error 0.017%" in text, text);

// --- the limit is accepted
let v = model([20, 20], 10, 2000).paint_layer(100, 4000);
let limit = 2 * 10 / 4000 / sqrt(2 * 2048 / 315);
assert_close(acoustic(v, #{ dt: limit }).max_dt, limit, 1e-7);
assert(acoustic(v).dt < limit);

// --- more is refused, by name
acoustic(model([20, 20], 10, 2000), #{ order: 2, dt: 0.004 })
// error: a step of 0.004 s is unstable: the limit for this model is 0.003535534 s

// --- a position outside the model
acoustic(model([20, 20], 10, 2000, #{ origin: [100, 0] })).add_receivers([[150, 0], [150, 190.1]])
// error: the position [150, 190.1] is outside the model, where z is from 0 to 190 m

// --- a position of the wrong length
acoustic(model([20, 20], 10, 2000)).add_source([1, 2, 3], ricker(10))
// error: a position in this simulation is 2 numbers, not 3

// --- a velocity that is NaN
let v = model([20, 20], 10, 2000);
v[[3, 7]] = NAN();
acoustic(v)
// error: `velocity` must be a positive number, but is NaN in cell [3, 7]

// --- a density that is negative
acoustic(model([20, 20], 10, 2000), #{ density: -1 })
// error: `density` must be a positive number, but is -1

// --- a grid too large for memory
acoustic(model([20, 20, 20], 10, 2000), #{ pml: 50000 })
// error: a grid of 100020 x 100020 x 100020 cells with its PML needs
// hint: --memory

// --- a model with no spacing
acoustic(full([20, 20], 2000))
// error: do not give its spacing

// --- kilometres with metres a second
acoustic(full([20, 20], 2000).with_axes([#{ unit: "km", step: 0.01 }, #{ unit: "km", step: 0.01 }]))
// error: must be in km/s

// --- a time in the wrong unit
acoustic(model([20, 20], 10, 2000)).run(1e9)
// error: more than the limit
// hint: times are in seconds

// --- a wavelet that is not finite
acoustic(model([20, 20], 10, 2000)).add_source([50, 50], [0, 1, INF()])
// error: the wavelet is inf at sample 2

// --- a wavelet without an axis has a sample for each step, from time 0
let sim = acoustic(model([9, 9], 10, 2000), #{ dt: 0.001, pml: 0 });
let t = sim.add_source([40, 40], [0, 0, 5]).add_receivers([40, 40]).fdtd_step(4).record();
// A step adds (v dt / dx)^2 times the wavelet.
assert_close(t.data[0], [0, 0, 0, 0.2]);
assert(t.t0 == 0 && sim.time == 0.004);

// --- many sources are the sum of each alone, and traces serve as their wavelets
let sim = acoustic(model([20, 20], 10, 2000), #{ pml: 5 });
let wavelets = stack([ricker(15), -2 * ricker(15)]);
let first = sim.add_source([52, 50], wavelets[0]).fdtd_step(150).field();
let second = sim.reset(#{ keep: [] }).add_source([60, 55], wavelets[1]).fdtd_step(150).field();
assert_close(sim.reset(#{ keep: [] }).add_source([[52, 50], [60, 55]], traces(wavelets)).fdtd_step(150).field(), first + second);

// --- short runs do not drift
let sim = acoustic(model([9, 9], 10, 2000), #{ dt: 0.001, pml: 0 });
for k in 0..100 { sim.run(0.0015); }
assert(sim.steps == 150);

// --- a copy of the handle is the same simulation, and a field is not
let sim = acoustic(model([9, 9], 10, 2000)).add_source([40, 40], ricker(15));
let same = #{ sim: sim };
let before = sim.field("p");
same.sim.fdtd_step(30);
assert(sim.steps == 30 && max(abs(before)) == 0 && before.axes[1].step == 10);

// --- a record's headers
let sim = acoustic(model([20, 20, 12], 10, 2000), #{ pml: 2 }).add_source([30, 40, 20], ricker(15));
let t = sim.add_receivers([[60, 80, 15], [30, 40, 0]]).fdtd_step(3).record();
for pair in [["sx", 30], ["sy", 40], ["sdepth", 20], ["gx", [60, 30]], ["gy", [80, 40]], ["gelev", [-15, 0]], ["offset", [50, 0]], ["tracf", [1, 2]]] {
    assert(all(t[pair[0]] == pair[1]), pair[0]);
}

// --- a monitor after the run
acoustic(model([9, 9], 10, 2000)).fdtd_step(1).add_monitor(10)
// error: must be added before the run

// --- a state of another grid
acoustic(model([9, 9], 10, 2000)).restore(acoustic(model([10, 9], 10, 2000)).state())
// error: another grid

// --- a shot whose spread leaves the model
acoustic(model([20, 20], 10, 2000)).shots([[50, 0], [150, 0]], ricker(15), 0.1, #{ offsets: [50, 0] })
// error: shot 2: a receiver: the position [200, 0] is outside the model

// --- migration of traces whose receivers are on a free surface
let v = model([20, 20], 10, 2000);
acoustic(v).shots([50, 20], ricker(15), 0.1, #{ offsets: [50, -20] }).rtm(v, ricker(15), #{ free_surface: true })
// error: the receiver of trace 0 is at [100, 0], where the field is held at zero
// hint: receiver_depth

// --- a state of a grid whose rows are padded to the same length
acoustic(model([61, 42], 10, 2000)).restore(acoustic(model([61, 41], 10, 2000)).state())
// error: 61 x 41 cells

// --- a state with another step
acoustic(model([9, 9], 10, 2000)).restore(acoustic(model([9, 9], 10, 2000), #{ dt: 0.001 }).state())
// error: the state has a step of 0.001 s
// hint: the same `dt`

// --- a run from a state ends on the step that it did before
let sim = acoustic(model([9, 9], 10, 2000), #{ dt: 0.001, pml: 0 });
let saved = sim.run(0.0015).state();
assert(sim.run(0.0015).steps == 3 && sim.restore(saved).run(0.0015).steps == 3);

// --- each wavelet in a list keeps its own time axis
let sim = acoustic(model([12, 12], 10, 2000), #{ pml: 3, dt: 0.002 });
let apart = sim.add_source([30, 50], ricker(15)).add_source([80, 55], ricker(10)).run(0.2).field();
assert_close(sim.reset(#{ keep: [] }).add_source([[30, 50], [80, 55]], [ricker(15), ricker(10)]).run(0.2).field(), apart, 1e-3);

// --- a model of traces that say time is depth, given a spacing
let p = acoustic(traces(full([9, 7], 2000), #{ dt: 0.004 }), #{ spacing: [10, 5] }).field();
assert(p.shape == [9, 7] && p.axes[1].unit == "m" && p.axes[1].step == 5);

// --- and is refused without one
acoustic(traces(full([9, 7], 2000), #{ dt: 0.004 }))
// error: do not give its spacing

// --- migration cannot guess a wavelet's interval
let v = model([20, 20], 10, 2000);
acoustic(v).shots([50, 20], ricker(15), 0.02, #{ offsets: [50, 0] }).rtm(v, [0, 1, 0])
// error: the wavelet has no time axis

// --- noise beyond the wavelet's band does not alias into the image
let sim = acoustic(model([24, 24], 10, 2000), #{ pml: 6, dt: 0.001 });
let blank = 0 * sim.shots([100, 10], ricker(15), 0.5, #{ offsets: [[-20, 0], [30, 0]], dt: 0.002 });
let time = times(blank);
let image = |f| max(abs((blank + sin(2 * PI() * f * time) * exp(-square((time - 0.15) / 0.05))).rtm(sim, ricker(15))));
assert(image.call(75) < 0.001 * image.call(15));

// --- migration in a velocity is that in a simulation with the same options
let v = model([14, 14], 10, 2000);
let options = #{ pml: 3, order: 6, dt: 0.002 };
let data = acoustic(v, options).shots([50, 20], ricker(15), 0.2, #{ offsets: [50, 0] });
assert_close(data.rtm(v, ricker(15), options), data.rtm(acoustic(v, options), ricker(15)), 1e-5);

// --- an image is a section in depth, on the model's samples
let v = model([14, 14], 10, 2000, #{ origin: [0, -10] });
let image = acoustic(v).shots([50, 20], ricker(15), 0.1, #{ offsets: [50, 0] }).rtm(v, ricker(15), #{ pml: 3 });
assert(image.axes == [v.axes[0], #{ label: "depth", unit: "m", origin: -10.0, step: 10.0 }]);

// --- a model in SEG-Y keeps its place
model([21, 11], 10, 2000, #{ origin: [100, 50] }).write("placed.sgy");
for sim in [acoustic(read("placed.sgy")), acoustic(read("placed.sgy"), #{ spacing: 10 }), maxwell(read("placed.sgy"))] {
    assert_close(sim.field().axes.map(|axis| [axis.origin, axis.step]), [[100, 10], [50, 10]]);
}

// --- unless its spacing is another
model([21, 11], 10, 2000, #{ origin: [100, 50] }).write("placed.sgy");
assert(acoustic(read("placed.sgy"), #{ spacing: 5 }).field().axes[0].origin == 0);
// warning: so its x starts at 0

// --- a turned line's spacing is not its step in x
let t = traces(model([5, 5], 10, 2000));
t["cdpy"] = t["cdpx"];
acoustic(t)
// error: do not give its spacing

// --- rtm finds the receivers from the offsets
let v = model([41, 31], 10, 2000);
let data = acoustic(v).shots([[150, 20], [250, 20]], ricker(15), 0.2, #{ offsets: [[-100, 0], [60, 0]] });
let image = data.rtm(v, ricker(15));
data["gx"] = 0;
assert_close(data.rtm(v, ricker(15)), image, 1e-4);
// warning: each receiver is put at `sx + offset`

// --- a model's unit may be spelt out
let dt = |unit| acoustic(full([9, 9], 2000).with_axes([#{ unit: unit, step: 10 }, #{ unit: unit, step: 10 }])).dt;
assert(dt.call("meters") == dt.call("m") && dt.call("Feet") == dt.call("ft"));

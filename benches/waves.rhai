//! One row of waves.py, which leaves sources.npy here and checks the files that this writes.

let kind    = param("kind", "acoustic, yee, fem or bscan");
let shape   = param("shape", [60, 60, 60], "Cells of the model, without the PML; for fem, wavelengths");
let spacing = param("spacing", 10.0, "Of the cells, m; for fem, the size of an element");
let dt      = param("dt", 0.001, "The time step of a grid, s");
let peak    = param("peak", 25.0, "The wavelet's peak frequency, Hz");
let reach   = param("reach", 40, "Cells on each side of the middle that are written");
let checked = param("checked", 96, "Steps before the field is written");
let batches = param("batches", 5, "Timed batches");
let warm_up = param("warm_up", 0.0, "Seconds of steps before those");
let copied  = param("copied", 0, "Values of an array whose copy is timed too");
let decayed = param("decayed", false, "Times a field that has fallen among the denormal numbers");

// A GPU is waited for after so many steps.
const BATCH = 64;

fn middle(values, reach) {
    values[values.shape.map(|n| maximum(div(n, 2) - reach, 0)..minimum(div(n, 2) + reach + 1, n))]
}

/// From 1500 to 3500 m/s, and different in every cell of a column and a row.
fn velocity(shape, spacing) {
    let blank = model(shape, spacing, 1700);
    let x = linspace(0, 20, shape[0]).reshape([shape[0]].pad(shape.len(), 1));
    blank + 200 * sin(x) + linspace(0, 1600, shape[-1])
}

/// Air over two dipping layers, with a boulder in them.
fn permittivity(shape, spacing) {
    let air = model(shape, spacing, 1);
    let size = array(shape) * spacing;
    let slope = 0.1 * (air.coords(0) - size[0] / 2);
    air.paint_layer(0.2 * size[2] + slope, 2)
        .paint_layer(0.5 * size[2] + 4 * spacing - slope, 4)
        .paint_sphere(0.45 * size, 0.06 * size[0], 6)
}

/// Air, with a dielectric from three wavelengths above the middle.
fn on_a_mesh(shape, size, wavelength) {
    let half = array(shape) * wavelength / 2;
    let shapes = [
        #{ name: "air", rectangle: [-half, half] },
        #{ name: "slab", rectangle: [[-half[0], 3 * wavelength], half] },
    ];
    maxwell(mesh(shapes, #{ size: size }), #{ pml: 10 * size, materials: #{ slab: #{ eps_r: 2 } } })
}

/// The median time of a step, s.
fn seconds(sim, step, warm_up, batches) {
    let began = timestamp();
    while began.elapsed < warm_up { step.call(sim, global::BATCH); }
    let times = [];
    for batch in 0..batches {
        let start = timestamp();
        step.call(sim, global::BATCH);
        times.push(start.elapsed / global::BATCH);
    }
    median(times)
}

/// The bytes that a GPU reads and writes in a second, for an array of so many values.
fn copy_bandwidth(values) {
    let x = randn(values).compute();
    let times = [];
    for batch in 0..20 {
        let start = timestamp();
        compute([1, 2, 3, 4, 5, 6, 7, 8, 9, 10].map(|k| x + k));
        times.push(start.elapsed / 10);
    }
    8 * x.len() / median(times)
}

let sources = read("sources.npy");
let wavelet = ricker(peak);
let shape = shape.map(|length| to_int(length));

if kind == "bscan" {
    let ground = model(shape, spacing, 1, #{ origin: 0.02 }).paint_layer(0, 6, #{ bottom: 0.17 });
    let pipe = model(shape, spacing, false, #{ origin: 0.02 }).paint_disc([0.12, 0.08], 0.01, true);
    let sim = maxwell(ground, #{ pec: pipe, dt: dt });
    shots(sim, sources, wavelet, checked * dt, #{ offsets: [[0.04, 0]] }).data.write("result.npy");
    print("{}");
    return;
}

let step = |sim, steps| if kind == "fem" { sim.fem_step(steps) } else { sim.fdtd_step(steps) };
let sim = ();
if kind == "fem" {
    let wavelength = 299792458 / peak;
    sim = on_a_mesh(shape, spacing, wavelength).add_source(sources, wavelet).add_receivers([wavelength, 0]);
    sim.run(4 / peak).record().data.write("result.npy");
} else {
    let medium = if kind == "acoustic" { velocity(shape, spacing) } else { permittivity(shape, spacing) };
    medium.middle(reach).write("model.npy");
    sim = if kind == "acoustic" { acoustic(medium, #{ pml: 10, dt: dt }) } else { maxwell(medium, #{ pml: 10, dt: dt }) };
    sim.add_source(sources, wavelet).fdtd_step(checked).field().middle(reach).write("result.npy");
}
if decayed {
    // The wavelet itself must stay normal, or it would be flushed and leave only zeros.
    let gain = maximum(1e-36 / max(abs(sim.field())), 1e-37);
    sim.reset(#{ keep: [] }).add_source(sources, wavelet.astype("float64") * gain).fdtd_step(checked);
}
let time = seconds(sim, step, warm_up, batches);
let size = abs(sim.field());
let result = #{ seconds: time, peak: max(size), alive: mean(size > 1e-30), dt: sim.dt, summary: sim.to_string() };
if copied > 0 { result.bandwidth = copy_bandwidth(copied); }
print(result.to_json());

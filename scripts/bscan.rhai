//! Models a radar B-scan over a buried metal pipe, migrates it, and finds the top of the pipe.

let picture   = param("picture", "bscan.png", "The model, the B-scan and its migration");
let output    = param("output", "", "The B-scan: .rsf, which keeps its axes, or .npy");
let eps_r     = param("eps_r", 6.0, "Relative permittivity of the ground");
let sigma     = param("sigma", 0.0, "Conductivity of the ground, S/m");
let depth     = param("depth", 0.08, "From the surface to the top of the pipe, m");
let radius    = param("radius", 0.01, "Of the pipe, m");
let frequency = param("frequency", 1.5e9, "Peak frequency of the antenna's current, Hz");
let offset    = param("offset", 0.04, "From the transmitter to the receiver, m");
let count     = param("count", 60, "Traces in the scan");
let step      = param("step", 0.002, "From one trace to the next, m");
let cell      = param("cell", 0.002, "Size of a cell, m");

assert_writable(picture);
if output != "" { assert_writable(output); }
assert(eps_r >= 1 && depth > 0 && count > 1, "--eps_r must be at least 1, --depth above 0 and --count above 1");

// The surface is at depth 0, under ten cells of air, and the pipe is at x = 0.
let reach = (count * step + offset) / 2;
let half = ceil(reach / cell) + 10;
let shape = [2 * half, ceil((depth + 2 * radius) / cell) + 35];
let blank = model(shape, cell, 0, #{ origin: [-half * cell, -10 * cell] });
let ground = blank.paint_layer(0, 1);
let soil = 1 + (eps_r - 1) * ground;
let pipe = blank.paint_disc([0, depth + radius], radius, 1) > 0;
let sim = maxwell(soil, #{ sigma: sigma * ground, pec: pipe });

let speed = 299792458 / sqrt(eps_r);
let duration = 3 / frequency + 2 * hypot(reach, depth) / speed;
let places = stack([step * arange(count, #{ dtype: "float64" }) - reach, zeros(count)], #{ axis: 1 });
let survey = |site| site.shots(places, ricker(frequency), duration, #{ offsets: [[offset, 0]] });
let scan = survey.call(sim);

// The same scan without the pipe holds only the direct wave.
let echoes = scan - survey.call(maxwell(soil, #{ sigma: sigma * ground }));
let image = echoes.window([0, INF()]).migrate(speed);

let section = image.data.with_axes([
    #{ label: "x", unit: "m", origin: image["cdpx"][0], step: step },
    #{ label: "depth", unit: "m", origin: image.t0 * speed / 2, step: image.dt * speed / 2 },
]);
let strength = envelope(section);
let column = argmax(strength.max(#{ axis: 1 }));
let found = section.coords(1)[argmax(strength[column])];
print(`the top of the pipe is ${round(found, 4)} m below the surface, at x = ${round(section.coords(0)[column], 4)} m`);

if output != "" {
    scan.data.write(output);
    print(`wrote ${output}`);
}
let around = linspace(0, 2 * PI(), 60);
let outline = #{ x: radius * cos(around), y: depth + radius * (1 + sin(around)) };
sim.add_source(places[0], ricker(frequency)).add_receivers([offset - reach, 0]);
sim.run(sqrt(2) / frequency + 1.3 * hypot(reach, depth) / speed);
plot([
    #{ data: sim, title: "The first shot, just after it meets the pipe" },
    #{ data: scan, title: "B-scan", key: "cdpx", label: "ez (V/m)" },
    #{ data: section, title: "Migrated", overlay: outline, clip: 100 },
], picture, #{ columns: 3, size: [1800, 700] });
print(`wrote ${picture}`);

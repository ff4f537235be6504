//! A short dipole in 3-D, and its field at one point beside the exact one.
//! For a dipole in water, try --eps_r 4.9 --delta 75.2 --frequency 1e9.

let picture   = param("picture", "dipole.png", "The field in a plane through the dipole, and the two traces");
let cells     = param("cells", 60, "Along each side of the model");
let cell      = param("cell", 0.001, "Size of a cell, and the dipole's length, m");
let frequency = param("frequency", 8e9, "Peak frequency of the current, Hz");
let away      = param("away", [0.02, 0.015, 0.01], "From the dipole to the receiver, m");
let eps_r     = param("eps_r", 1.0, "Relative permittivity at high frequencies");
let sigma     = param("sigma", 0.0, "Conductivity, S/m");
let delta     = param("delta", 0.0, "What a Debye pole adds to the permittivity at low frequencies");
let tau       = param("tau", 9.231e-12, "The pole's relaxation time, s");

const LIGHT = 299792458;
const EPS0 = 8.8541878188e-12;

assert_writable(picture);

// A current along z flows on an edge, whose middle is put at the origin.
let half = div(cells, 2) * cell;
let medium = model([cells, cells, cells], cell, eps_r, #{ origin: [-half, -half, -half - cell / 2] });
let sim = maxwell(medium, #{ sigma: sigma, debye: [#{ delta: delta, tau: tau }] });
sim.add_source([0, 0, 0], ricker(frequency)).add_receivers(away);
print(sim);

let r = sqrt(sum(square(away)));
let travel = r * sqrt(eps_r + delta) / LIGHT;
let snapshot = sim.run(sqrt(2) / frequency + 0.7 * travel).field("hy")[[.., div(cells, 2), ..]];
let trace = sim.run(2.5 / frequency + 0.3 * travel).record().data[0];

// The field of a current moment I l, with phasors as exp(+jwt), is
// Ez = I l exp(-jkr) / (4 pi j w eps) (k^2 sin^2 / r + (3 cos^2 - 1) (1 / r^3 + jk / r^2)).
let length = 16 * trace.len();
let phase = square(PI() * frequency * trace.coords(0));
let current = rfft((1 - 2 * phase) * exp(-phase), #{ n: length });
let w = 2 * PI() * maximum(arange(current.len(), #{ dtype: "float64" }), 1e-3) / (length * sim.dt);
let j = complex(0, 1);
let eps = eps_r + delta / (1 + j * w * tau) + sigma / (j * w * EPS0);
let k = w * sqrt(eps) / LIGHT;
let along = square(away[2] / r);
let pattern = k * k * (1 - along) / r + (3 * along - 1) * (1 / r**3 + j * k / r**2);
let response = cell * exp(-j * k * r) * pattern / (4 * PI() * j * w * EPS0 * eps);
let exact = irfft(where(w * length * sim.dt > 1, current * response, 0), #{ n: length })[0..trace.len()].with_axes(trace.axes);

print(`Ez differs from the exact field by ${round(100 * rms(trace - exact) / rms(exact), 2)}%`);
plot([
    #{ data: snapshot, title: "Hy in the plane y = 0", label: "hy (A/m)", colormap: "seismic", clip: 98 },
    #{ data: [trace, exact], title: "Ez at the receiver", ylabel: "ez (V/m)", legend: ["simulated", "exact"], style: ["line", "dashed"] },
], picture, #{ columns: 2, size: [1600, 700] });
print(`wrote ${picture}`);

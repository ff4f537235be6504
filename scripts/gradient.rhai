//! One shot's gradient for waveform inversion, by the adjoint-state method, in plain script.
//!
//! The misfit is J = 1/2 sum (p - d)^2 dt, and its gradient in a cell of area A is 2 A / v^3 sum p q_tt dt,
//! where q is the field of the residuals p - d, sent back from the receivers in reverse time.

let picture   = param("picture", "gradient.png", "The models' difference and the gradient");
let frequency = param("frequency", 10.0, "The wavelet's peak frequency, Hz");
let every     = param("every", 8, "Steps between the snapshots that are kept");
assert_writable(picture);

let cell = 12.5;
let dt = 0.001;
let snapshots = div(1400, every);
let steps = snapshots * every;
let receivers = stack([full([77], 1450), linspace(25, 975, 77)], #{ axis: 1 });

let guess = model([121, 81], cell, 2000).paint_layer(0, 2000, #{ gradient: 0.4, samples: "points" });
let lens = gaussian_filter(model(guess.shape, cell, 0).paint_disc([750, 500], 130, 1, #{ samples: "points" }), 2);
let shot = |v| acoustic(v, #{ dt: dt }).add_source([50, 500], ricker(frequency)).add_receivers(receivers);
let record = |v| shot.call(v).fdtd_step(steps + 1).record().data;
let observed = record.call(guess - 100 * lens);

let forward = shot.call(guess);
let fields = [];
for k in 0..snapshots { fields.push(forward.fdtd_step(every).field("p")); }
let residual = forward.fdtd_step(1).record().data - observed;

let reversed = residual.flip(#{ axis: -1 }).pad([[0, 0], [1, 1]]).diff(#{ n: 2 }) / dt**2;
let adjoint = acoustic(guess, #{ dt: dt }).add_source(receivers, reversed.with_axes([#{}, #{ unit: "s", origin: 0, step: dt }]));
let correlation = zeros_like(guess);
while !fields.is_empty() {
    correlation += fields.pop() * adjoint.field("p");
    adjoint.fdtd_step(every);
}
let gradient = 2 * cell**2 / guess**3 * correlation * every * dt;

// Along any direction, the gradient must predict how the misfit changes.
let misfit = |v| 0.5 * sum(square(record.call(v) - observed)) * dt;
let measured = (misfit.call(guess + 2 * lens) - misfit.call(guess - 2 * lens)) / 4;
let predicted = sum(gradient * lens);
print(`the gradient gives ${round(100 * predicted / measured, 2)}% of the change that finite differences find`);
assert_close(predicted, measured, 0.01);

plot([-100 * lens, -gradient], picture, #{ titles: ["True velocity less the guess, m/s", "Steepest descent"] });
print(`wrote ${picture}`);

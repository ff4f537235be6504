//! Models a marine survey, and images it by reverse-time migration in a smoothed copy of the model.
//! With no --model the earth is folded layers that a fault cuts.

let path      = param("model", "", "Velocities [x, z], in the axes' unit a second: .npy, .rsf, or text with depth running fastest");
let depths    = param("depths", 0, "Samples in depth, for a file that is one long list");
let spacing   = param("spacing", 0.0, "Between the model's samples, m, if its file does not say");
let count     = param("shots", 20, "Shots, evenly spaced");
let frequency = param("frequency", 0.0, "The wavelet's peak frequency, Hz; 0 takes the highest that the grid suits");
let seconds   = param("seconds", 0.0, "The length of a record; 0 suits the model's depth");
let smoothing = param("smoothing", 3.0, "Of the migration's model: a Gaussian's deviation, in cells");
let picture   = param("picture", "rtm.png", "The model and the image");
let records   = param("records", "", "The shot records, as SEG-Y or SU");
let output    = param("output", "", "The image: .rsf, .npy or SEG-Y");

fn faulted_layers() {
    let earth = model([241, 121], 10, 1500);
    let x = earth.coords(0);
    let sides = [0, 90].map(|throw_down| {
        let side = earth;
        for layer in [[280, 1900], [430, 2300], [560, 2100], [720, 2800], [920, 3300]] {
            let top = layer[0] + throw_down + 60 * sin(x / 300);
            side = side.paint_layer(top, layer[1], #{ samples: "points", smooth: true });
        }
        side
    });
    where(x.reshape([-1, 1]) > 1100 + 0.5 * earth.coords(1), sides[1], sides[0])
}

for file in [picture, records, output].filter(|file| file != "") {
    assert_writable(file, #{ keep: path });
}
let velocity = if path == "" { faulted_layers() } else { array(read(path), #{ dtype: "float32" }) };
if depths > 0 { velocity = velocity.reshape([-1, depths]); }
if velocity.shape.len() != 2 {
    throw #{ message: `the model has the shape ${velocity.shape}, not [x, z]`, hint: "for a long list, give --depths" };
}
if spacing > 0 {
    velocity = velocity.with_axes(["x", "z"].map(|label| #{ label: label, unit: "m", step: spacing }));
} else if velocity.axes[0].unit == "" {
    throw #{ message: "the model's file does not give its spacing", hint: "give --spacing, in metres" };
}

let x = velocity.coords(0);
let z = velocity.coords(1);
let cell = maximum(x[1] - x[0], z[1] - z[0]);
let wavelet = ricker(if frequency > 0 { frequency } else { min(velocity) / (8.2 * cell) });
let length = if seconds > 0 { seconds } else { 2.6 * (z[-1] - z[0]) * mean(1 / velocity) };
let at_surface = |x| stack([x, full_like(x, z[1])], #{ axis: 1 });
let sources = at_surface.call(linspace(x[0], x[-1], count + 2)[1..-1]);
let lead = -wavelet.axes[0].origin;
let survey = #{ receivers: at_surface.call(x), dt: floor(1e6 * lead / 20) / 1e6 };

let data = acoustic(velocity).shots(sources, wavelet, length, survey);
if records != "" { data.write(records); }

// The mute takes the direct wave and all that comes before it. Averaging slowness keeps the traveltimes.
let distance = abs(x.reshape([1, -1]) - sources[[.., 0..1]]).flatten();
let reflections = data.mute(distance / (0.85 * min(velocity[[.., 0]])) + lead);
let smooth = 1 / gaussian_filter(1 / velocity, smoothing, #{ mode: "nearest" });
let image = reflections.rtm(smooth, wavelet);

if output != "" { image.write(output); }
plot([velocity, image], picture, #{ columns: 1, titles: [`Velocity, ${velocity.axes[0].unit}/s`, `Reverse-time migration of ${count} shots`] });
print(`wrote ${picture}`);

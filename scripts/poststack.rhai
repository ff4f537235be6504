//! Post-stack time migration of a line or a cube, pictured beside the stack.
//! With no --input it migrates a synthetic line of diffractors and dipping beds.

let input    = param("input", "", "Stacked SEG-Y or SU file");
let output   = param("output", "migrated.sgy", "The image: .sgy, .su or .npy");
let picture  = param("picture", "migrated.png", "The stack and the image, side by side");
let velocity = param("velocity", "", "RMS velocity: a number, a table of picks, or a .npy, .sgy or .su file");
let gradient = param("gradient", 0.0, "Rise of a numeric --velocity for each second of two-way time");
let method   = param("method", "phase_shift", "phase_shift, stolt or kirchhoff, which alone follows lateral changes");
let bin      = param("bin", [], "Spacing of the traces, D or DI,DJ, for a file without coordinates");
let max_dip  = param("max_dip", 70.0, "Steepest dip to image, degrees");
let taper    = param("taper", 12, "Bins over which each edge fades, so that it does not smear into the image");
let corners  = param("corners", [], "Band-pass filter before migration, such as 5,10,60,80, Hz");
let window   = param("window", 0.0, "Length of a gain control for the picture only, s; 0 for none");

/// The velocity that --velocity and --gradient describe, on the time axis of `data`.
fn rms_velocity(text, gradient, data) {
    let speed = ();
    try { speed = parse_float(text); } catch {}
    if speed != () {
        return speed + gradient * times(data);
    }
    assert(gradient == 0, "--gradient goes with a number, not with a velocity file");
    let is_sampled = [".npy", ".rsf", ".sgy", ".segy", ".su"].some(|ending| text.to_lower().ends_with(ending));
    if is_sampled { read(text) } else { read_velocity(text) }
}

fn is_cube(traces) {
    ["iline", "xline"].all(|name| unique(traces[name]).len() in 2..=div(traces.len(), 2))
}

/// Fades the first and last `bins` of each header that numbers the bins, or a quarter of them at most.
fn tapered(traces, bins) {
    for name in if is_cube(traces) { ["iline", "xline"] } else { ["cdp"] } {
        let numbers = unique(traces[name]);
        let place = searchsorted(numbers, traces[name]);
        let inward = minimum(place + 1, numbers.len() - place) / (min(bins, div(numbers.len(), 4)) + 1);
        traces *= (sin(PI() / 2 * minimum(inward, 1))**2).reshape([-1, 1]);
    }
    traces
}

/// A line as it is, or the middle line of a cube.
fn section(traces) {
    let lines = unique(traces["iline"]);
    if is_cube(traces) { traces[traces["iline"] == lines[div(lines.len(), 2)]] } else { traces }
}

for path in [output, picture] {
    assert_writable(path, #{ keep: [input, velocity] });
}
if velocity == "" {
    if input != "" || gradient != 0 {
        throw #{ message: "the velocity is missing", hint: "add --velocity 2500, or --velocity picks.txt" };
    }
    velocity = "1800";
    gradient = 400;
}

let stacked = if input == "" {
    synthetic_survey(#{ shape: 256, samples: 500, fold: 1, max_offset: 0, velocity: 1800, gradient: 400 })
} else {
    traces(read(input))
};
if corners != [] {
    stacked = stacked.bandpass(corners);
}
assert(taper >= 0, "--taper cannot be negative");
let image = stacked.tapered(taper).migrate(rms_velocity(velocity, gradient, stacked), #{
    method: method,
    max_dip: max_dip,
    bin: if bin != [] { bin },
});
image.write(output);
print(`wrote ${output}: ${image.len()} traces of ${image.shape[1]} samples`);

let panels = [stacked, image].map(|traces| if window > 0 { section(traces).agc(window) } else { section(traces) });
plot(panels, picture, #{ titles: ["Stack", `Migrated by ${method}`] });
print(`wrote ${picture}`);

//! From raw shots to a migrated image, with pictures to check each step by.
//! Velocities are picked automatically unless --velocity gives them. With no --input it takes a noisy synthetic line.

let input        = param("input", "", "Shot records in SEG-Y or SU, or a pattern such as 'line*.sgy'");
let output       = param("output", "image.sgy", "The migrated image: .sgy, .su or .npy");
let picture      = param("picture", "image.png", "The stack and the image, side by side");
let checks       = param("checks", "checks.png", "A shot, the fold, a velocity analysis and image gathers");
let velocity     = param("velocity", "", "RMS velocity: a table of picks, or a number; by default it is picked");
let save_picks   = param("save_picks", "picks.txt", "Where automatic picks go, to be edited and given as --velocity");
let speeds       = param("speeds", [], "Slowest and fastest velocity to try, such as 1400,5000");
let updates      = param("updates", 0, "Times to improve the velocity from image gathers, which takes out the effect of dip");
let layout       = param("layout", [], "For headers without geometry: SHOT_STEP,GROUP_STEP,FIRST_OFFSET");
let bin          = param("bin", [], "Bins the midpoints anew: D along a line, or DI,DJ");
let power        = param("power", 0.0, "Gain by this power of time, such as 2");
let gap          = param("gap", 0.0, "Gap of a predictive deconvolution, s, whose operator is 8 gaps long; 0 for none");
let corners      = param("corners", [8, 14, 60, 80], "Band-pass filter, Hz");
let window       = param("window", 0.5, "Length of the gain control, s; 0 for none");
let top_mute     = param("top_mute", [], "Zeroes the first arrivals, above a line of OFFSET,TIME,OFFSET,TIME..");
let stretch_mute = param("stretch_mute", 0.5, "Largest stretch to keep, as a fraction");
let max_dip      = param("max_dip", 50.0, "Steepest dip to image, degrees");

/// An option of () takes its default.
fn given(value) {
    if value in ["", [], 0] { () } else { value }
}

/// For each of `values`, how many traces have it as their `key`.
fn gather_sizes(traces, key, values) {
    let all = sort(traces[key]);
    searchsorted(all, values, #{ side: "right" }) - searchsorted(all, values)
}

/// The rows of the gather with the most traces, and of several such the middle one.
fn fullest(traces, key) {
    let values = sort(traces[key]);
    let sizes = gather_sizes(traces, key, values);
    let full = values[sizes == max(sizes)];
    traces[key] == full[div(full.len(), 2)]
}

/// A line as it is, or the middle line of a cube.
fn section(traces) {
    let lines = unique(traces["iline"]);
    let is_cube = lines.len() > 1 && unique(traces["xline"]).len() > 1;
    if is_cube { traces[traces["iline"] == lines[div(lines.len(), 2)]] } else { traces }
}

let outputs = [output, picture, checks] + if velocity == "" || updates > 0 { [save_picks] } else { [] };
for path in outputs {
    assert_writable(path, #{ keep: [input, velocity] });
}

// Geometry.
let raw = if input == "" {
    synthetic_shots(#{ shots: 80, channels: 64, group_step: 25, first_offset: 100, noise: 0.3, ground_roll: #{ amplitude: 2 } })
} else {
    traces(read(input))
};
if layout != [] {
    assert(layout.len() == 3, "--layout takes three numbers: SHOT_STEP,GROUP_STEP,FIRST_OFFSET");
    raw = raw.assign_geometry(#{ shot_step: layout[0], group_step: layout[1], first_offset: layout[2] });
}
if bin != [] {
    raw = raw.bin_midpoints(if bin.len() == 1 { bin[0] } else { bin });
}
if ptp(raw["offset"]) == 0 {
    throw #{
        message: `every trace has the offset ${raw["offset"][0]}`,
        hint: "add --layout 25,25,100 if the headers have no geometry; `undula demo poststack` migrates a stack",
    };
}
if ptp(raw["cdp"]) == 0 {
    throw #{
        message: `every trace is in cdp ${raw["cdp"][0]}, and an image takes a line or an area`,
        hint: "add --bin 12.5 to bin the midpoints, or without coordinates --layout 25,25,100",
    };
}
print(`${raw}, with a fold of up to ${max(fold(raw))}`);

// Signal. These steps are recorded, and run whenever something reads the traces.
let shots = raw;
if power != 0 { shots = shots.time_gain(power); }
if gap > 0 { shots = shots.deconvolve(8 * gap, #{ gap: gap }); }
shots = shots.bandpass(corners);
if window > 0 { shots = shots.agc(window); }
if top_mute != [] {
    assert(top_mute.len() % 2 == 0, "--top_mute takes a time for each offset");
    shots = shots.mute(top_mute.reshape([-1, 2]).to_list());
}

// Velocity.
let scan = #{ range: given(speeds), stretch_mute: stretch_mute };
let speed = ();
try { speed = parse_float(velocity); } catch {}
let stacking = if velocity == "" {
    shots.pick_velocity(scan)
} else if speed != () {
    picks(#{ time: 0, velocity: speed })
} else {
    read_velocity(velocity)
};

// Migration into image gathers, whose events are flat where the velocity is right.
let classes = linspace(min(abs(shots["offset"])), max(abs(shots["offset"])) * 1.0001, 13);
let migration = #{ max_dip: max_dip, stretch_mute: stretch_mute };
let rms = stacking;
let gathers = shots.migrate(rms, migration + #{ offsets: classes });
for pass in 0..updates {
    rms = gathers.update_velocity(rms, scan);
    gathers = shots.migrate(rms, migration + #{ offsets: classes });
}
if save_picks in outputs {
    rms.write(save_picks);
    print(`wrote ${save_picks}: ${rms.len()} picks`);
}
let image = shots.migrate(rms, migration);
image.write(output);
print(`wrote ${output}: ${image.len()} traces of ${image.shape[1]} samples`);

// Quality control.
let stacked = shots.nmo(stacking, #{ stretch_mute: stretch_mute }).stack();
plot([section(stacked), section(image)], picture, #{ titles: ["Stack", "Prestack time migration"] });

let record = fullest(raw, "fldr");
let gather = shots[fullest(shots, "cdp")].sort_by("offset");
let cdp = gather["cdp"][0];
let columns = unique(section(gathers)["cdp"]);
let shown = columns.take((linspace(0.25, 0.75, 5) * columns.len()).astype("int64"));
let analysis = shots[abs(shots["cdp"] - cdp) <= 2].semblance(scan);
let here = stacking.velocity_field(gather[0]).data[0];
plot([
    #{ data: raw[record], title: `Shot ${raw[record]["fldr"][0]}` },
    #{ data: shots[record], title: "Filtered and gained" },
    #{ data: fold(raw), title: "Fold" },
    #{ data: analysis, overlay: #{ x: here, y: times(gather) }, title: `Semblance and velocity at cdp ${cdp}` },
    #{ data: gather.nmo(stacking, #{ stretch_mute: stretch_mute }), title: `cdp ${cdp} after NMO` },
    #{ data: concatenate(shown.to_list().map(|number| gathers[gathers["cdp"] == number])), gather: "cdp", title: "Image gathers" },
], checks, #{ columns: 3 });
print(`wrote ${picture} and ${checks}`);

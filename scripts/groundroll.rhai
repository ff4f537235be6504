//! Takes ground roll off shot records with an f-k filter, and draws one record before and after, with its spectra.
//! With no --input it works on synthetic records, and says how much of the ground roll is left.

let input    = param("input", "", "Shot records, SEG-Y or SU");
let output   = param("output", "filtered.sgy", "The filtered records, or '' for none");
let picture  = param("picture", "groundroll.png", "A picture of one record, or '' for none");
let velocity = param("velocity", 1500.0, "Events slower than this are rejected, m/s");
let spacing  = param("spacing", 0.0, "Distance between traces, m, for a file that has no offsets or coordinates");
let key      = param("key", "fldr", "The header that numbers the records");
let record   = param("record", -1, "The number of the record to draw; by default the middle one");
let gain     = param("gain", 0.0, "Power of time that the picture is multiplied by: try 1 or 2 on field data");
let end      = param("end", 0.0, "The last time to draw, s; by default all");

fn decibels(part, whole) {
    round(20 * log10(rms(part) / rms(whole)), 1)
}

/// The frequency below which nearly all of a spectrum's energy lies.
fn highest_frequency(spectrum) {
    let energy = (spectrum**2).sum(#{ axis: 0 }).cumsum();
    spectrum.coords(1)[maximum(argmax(energy >= 0.995 * energy[-1]), 1)]
}

for path in [output, picture] {
    if path != "" { assert_writable(path, #{ keep: input }); }
}
let spread = #{ shots: 3, channels: 96, shot_step: 20, group_step: 10, first_offset: 50, samples: 500 };
let shots = if input == "" { synthetic_shots(spread + #{ ground_roll: true }) } else { traces(read(input)) };
let layout = #{ spacing: if spacing != 0 { spacing } };
let number = if record < 0 { shots[key][div(shots.len(), 2)] } else { record };
assert(any(shots[key] == number), `no record has ${key} ${number}; they run from ${min(shots[key])} to ${max(shots[key])}`);

let before = shots[shots[key] == number];
let spectrum = ();
try {
    spectrum = before.fk_spectrum(layout);
} catch (error) {
    if "spacing is missing" in error.message { error.hint = "give the distance between traces, as in --spacing 25"; }
    throw error;
}
let filtered = shots.map_gathers(key, |shot| shot.fk_filter(velocity, layout));

if input == "" {
    let reflections = synthetic_shots(spread);
    let drop = decibels(shots - reflections, filtered - reflections);
    print(`the ground roll is ${drop} dB weaker, counting any harm to the reflections against it`);
}
if output != "" {
    filtered.write(output);
    print(`wrote ${output}: ${filtered.len()} traces`);
}
if picture != "" {
    let after = filtered[filtered[key] == number];
    let records = [before, after, before - after];
    let top = 1.3 * max(highest_frequency(spectrum), highest_frequency(after.fk_spectrum(layout)));
    let limit = `${if velocity == round(velocity) { velocity.to_int() } else { velocity }} m/s`;
    let edge = #{ x: [-top / velocity, 0, top / velocity], y: [top, 0, top], style: "dashed", legend: limit };
    let shown = records.map(|t| if gain != 0 { t.time_gain(gain) } else { t });
    // One scale for each row, so that what is gone looks gone.
    let clip = percentile(abs(shown[1].data), 98.5);
    let peak = 20 * log10(max(spectrum));
    let names = [`Record ${number}`, "Filtered", "Removed"];
    let panels = [];
    for (t, k) in shown {
        panels.push(#{ data: t, title: names[k], limits: [-clip, clip], ylim: if end > 0 { [t.t0, end] } });
    }
    for t in records {
        panels.push(#{
            data: t.fk_spectrum(layout), scale: "db", limits: [peak - 60, peak], colormap: "magma",
            ylim: [0, top], origin: "lower", overlay: edge, label: "amplitude (dB)",
        });
    }
    plot(panels, picture, #{ columns: 3, size: [1800, 1200], title: `f-k filter: events slower than ${limit} rejected` });
    print(`wrote ${picture}`);
}

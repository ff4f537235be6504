//! One shot in a layered earth with a salt dome: a movie of its waves, and its record.

let movie     = param("movie", "shot.gif", "The movie");
let picture   = param("picture", "shot.png", "A snapshot and the record");
let output    = param("output", "", "The record, as SEG-Y or SU");
let frequency = param("frequency", 15.0, "The wavelet's peak frequency, Hz");
let x         = param("x", 900.0, "Where the source is, m");
let seconds   = param("seconds", 1.6, "How long to record");
let ghosts    = param("ghosts", false, "Whether the sea's surface reflects");

for path in [movie, picture, output].filter(|path| path != "") { assert_writable(path); }

let velocity = model([301, 161], 10, 1500)
    .paint_layer(250, 1900, #{ gradient: 0.5, samples: "points", smooth: true })
    .paint_layer(linspace(700, 950, 301), 2700, #{ gradient: 0.5, samples: "points", smooth: true })
    .paint_disc([1900, 1300], 550, 4200, #{ samples: "points", smooth: true });

let sim = acoustic(velocity, #{ free_surface: ghosts });
sim.add_source([x, 20], ricker(frequency));
sim.add_receivers(stack([linspace(0, 3000, 241), full([241], 20)], #{ axis: 1 }));

let start = sim.state();
let snapshot = sim.run(0.45 * seconds).field("p");
sim.restore(start).movie(movie, seconds);
print(sim);

let record = sim.record().resample(0.004);
if output != "" { record.write(output); }
plot([snapshot, record.time_gain(1)], picture, #{ titles: ["Pressure", "Record"] });
print(`wrote ${movie} and ${picture}`);

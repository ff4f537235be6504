// --- the three methods put a diffractor's envelope at its own sample
for scene in [
    #{ shape: [81, 1], bin: 12.5, samples: 150, gradient: 0, spot: [40, 0, 75] },
    #{ shape: [81, 1], bin: 12.5, samples: 150, gradient: 600, spot: [30, 0, 90] },
    #{ shape: [19, 15], bin: [15, 20], samples: 56, gradient: 600, spot: [8, 6, 30] },
] {
    let spot = scene.remove("spot");
    let bin = array([scene.bin]).flatten();
    let diffractor = #{ x: spot[0] * bin[0], y: spot[1] * bin[-1], time: spot[2] * 0.004 };
    let stacked = synthetic_survey(scene + #{ fold: 1, max_offset: 0, velocity: 2000, diffractors: [diffractor] });
    for method in ["kirchhoff", "stolt", "phase_shift"] {
        let image = stacked.migrate(2000 + scene.gradient * times(stacked), #{ method: method });
        let expected = (spot[0] * scene.shape[1] + spot[1]) * scene.samples + spot[2];
        assert(argmax(envelope(image)) == expected, `${method}: ${argmax(envelope(image))}, not ${expected}`);
        assert(image["cdp"].to_list() == stacked["cdp"].to_list() && image.dt == stacked.dt);
    }
}

// --- a flat event keeps its wavelet through a delay, a gradient, gaps and any order
let whole = synthetic_survey(#{ shape: 121, bin: 25, fold: 1, max_offset: 0, samples: 120, reflectors: [0.3] });
let cdp = whole["cdp"];
let gappy = whole[(cdp % 7 != 3) & (abs(cdp - 61) > 1)].sort_by("-cdp");
let velocity = picks(#{ time: [0, 1], velocity: [1800, 2600] });
for t0 in [0, 0.102, -0.05] {
    let stacked = traces(gappy.data, #{ dt: 0.004, t0: t0, headers: #{ cdpx: gappy["cdpx"], cdp: gappy["cdp"] } });
    for method in ["stolt", "phase_shift"] {
        let image = stacked.migrate(velocity, #{ method: method });
        assert(image.t0 == t0 && image.len() == 121);
        assert_close(image.data[55..66], whole.data[55..66], 0.02);
    }
}

// --- a cube with ragged edges is imaged on all its bins
let cube = synthetic_survey(#{ shape: [21, 21], bin: 30, fold: 1, max_offset: 0, samples: 48, reflectors: [0.1] });
let ragged = cube[(cube["iline"] + cube["xline"] > 6) & (cube["cdp"] != 221)];
for method in ["stolt", "phase_shift"] {
    let image = ragged.migrate(1800, #{ method: method });
    assert_close(image["xline"], cube["xline"]);
    assert_close(image.data[220], cube.data[220], 0.03);
}

// --- skewed bins give what square ones do
let i = repeat(arange(21), 21);
let j = tile(arange(21), 21);
let phase = (PI() * 20 * (0.004 * arange(56) - 0.15))**2;
for method in ["stolt", "phase_shift"] {
    let middle_line = |skew| {
        let x = 15 * (i - 10 + skew * (j - 10));
        let y = 15 * (j - 10);
        let patch = exp(-(x**2 + y**2) / 45**2).reshape([-1, 1]) * (1 - 2 * phase) * exp(-phase);
        let stacked = traces(patch, #{ dt: 0.004, headers: #{ cdpx: x + 900, cdpy: y + 900, iline: i + 1, xline: j + 1 } });
        stacked.migrate(1500, #{ method: method })[j == 10].data
    };
    assert_close(middle_line.call(0.5), middle_line.call(0), 0.02);
}

// --- nothing wraps round in distance or in time
let section = zeros([60, 100]).with_axes([#{ unit: "m", step: 10 }, #{ unit: "s", step: 0.004 }]);
let phase = (PI() * 20 * (section.coords(1) - 0.3))**2;
section[2] = (1 - 2 * phase) * exp(-phase);
for method in ["stolt", "phase_shift"] {
    // The response is a half circle of 30 bins and 75 samples.
    let image = abs(section.migrate(2000, #{ method: method }));
    assert(image[42..].max() < 0.03 * image.max() && image[[.., 92..]].max() < 0.03 * image.max(), method);
    assert(abs(argmax(envelope(section.migrate(2000, #{ method: method }))[20]) - 60) <= 1, method);
}

// --- radar is seismic on another scale
let line = synthetic_survey(#{ shape: 40, fold: 1, max_offset: 0, samples: 60, diffractors: [#{ x: 250, time: 0.12 }] });
let radar = line.data.with_axes([#{ unit: "cm", step: 1.25 }, #{ unit: "ps", step: 100 }]);
for method in ["stolt", "phase_shift"] {
    let image = radar.migrate(1800 * 1e-3 * 4e7, #{ method: method });
    assert(image.axes == radar.axes);
    assert_close(image, line.migrate(1800, #{ method: method }).data, 1e-3);
}

// --- dead traces and tiny sections give numbers
for method in ["stolt", "phase_shift"] {
    let axes = [#{ unit: "m", step: 10 }, #{ unit: "s", step: 0.004 }];
    assert(abs(zeros([8, 20]).with_axes(axes).migrate(2000, #{ method: method })).max() == 0);
    for shape in [[1, 9], [2, 2], [5, 17]] {
        let image = full(shape, 1e37).with_axes(axes).migrate(2000 + 10 * arange(shape[1]), #{ method: method, bin: 10 });
        assert(isfinite(image).all() && image.max() > 1e36, `${method} ${shape}`);
    }
}

// --- prestack traces need Kirchhoff
// error: "stolt" is for stacked data, but these traces have offsets from 100 to 1200
// hint: `nmo` and `stack`
synthetic_survey(#{ shape: 20 }).migrate(2000, #{ method: "stolt" })

// --- and so does one far offset
// error: "phase_shift" is for stacked data, but these traces have an offset of 1200
synthetic_survey(#{ shape: 20, fold: 1 }).migrate(2000, #{ method: "phase_shift" })

// --- a delay in milliseconds, taken for seconds
// error: "stolt" would stretch 50 samples to 100050
// hint: delay
ones([9, 50]).with_axes([#{ unit: "m", step: 10 }, #{ unit: "s", origin: 400, step: 0.004 }]).migrate(2000, #{ method: "stolt" })

// --- one gather
// error: share one midpoint
// hint: stacked
synthetic_survey(#{ shape: 1 }).migrate(2000, #{ method: "stolt" })

// --- an option of Kirchhoff's
// error: `aperture` is only for `method` "kirchhoff", not "stolt"
// hint: `max_dip`
synthetic_survey(#{ shape: 20, fold: 1, max_offset: 0 }).migrate(2000, #{ method: "stolt", aperture: 500 })

// --- curved rays flatten a gather in a linear gradient, out to twice the depth
// With v = 1500 + 2.5 z, the reflector at 600 m has twice the surface's velocity.
let time = 0.004 * arange(230, #{ dtype: "float64" });
let velocity = 1500 * sqrt((exp(2.5 * time + 1e-9) - 1) / (2.5 * time + 1e-9));
let half = tile([50, 300, 450, 600], 121).astype("float64");
let middle = repeat(12.5 * arange(121), 4);
let cosh = 1 + 2.5**2 * (half**2 + 600**2) / (2 * 1500 * 3000);
let arrival = 0.8 * ln(cosh + sqrt(cosh**2 - 1));
let phase = (PI() * 25 * (time - arrival.reshape([-1, 1])))**2;
let shots = traces((1 - 2 * phase) * exp(-phase), #{ dt: 0.004, headers: #{ sx: middle - half, gx: middle + half } });
let options = #{ offsets: [0, 400, 700, 1000, 1300], grid: #{ origin: [750, 0], step: 12.5, shape: 1 } };
let peak = |rays| {
    let fine = shots.migrate(velocity, options + #{ traveltime: rays }).resample(0.0005);
    #{ late: 0.0005 * argmax(fine.data, #{ axis: 1 }) - 0.8 * ln(2), height: fine.data.max(#{ axis: 1 }) }
};
let curved = peak.call("curved");
let straight = peak.call("straight");
assert(abs(curved.late).max() < 0.001 && straight.late[3] < -0.008, `${curved} ${straight}`);
assert(abs(curved.height - 1).max() < 0.05, `${curved}`);

// --- and change nothing where the velocity is constant
let shots = synthetic_survey(#{ shape: 30, fold: 3, samples: 100, gradient: 0 });
assert_close(shots.migrate(1800, #{ traveltime: "curved" }), shots.migrate(1800), 1e-4);

// --- picks are located through the data's numbers, not the image's
let shots = synthetic_survey(#{ shape: 41, fold: 2, max_offset: 300, samples: 80 });
shots["cdp"] = 700 - 2 * shots["cdp"];
let picked = picks(#{ cdp: [698, 698, 618], time: [0, 0.4, 0.1], velocity: [1500, 2300, 2500] });
let share = linspace(0, 1, 81).reshape([81, 1]);
let expected = 1 / sqrt((1 - share) / (1500 + 2000 * times(shots))**2 + share / 2500**2);
let options = #{ grid: #{ origin: [0, 0], step: 6.25, shape: 81, first: 1 } };
assert_close(shots.migrate(picked, options), shots.migrate(expected.with_axes([#{}, expected.axes[1]]), options), 1e-3);

// --- over an area, by lines or by cdp
let shots = synthetic_survey(#{ shape: [9, 7], bin: 25, fold: 1, max_offset: 100, samples: 40 });
let share = linspace(0, 1, 9).reshape([9, 1, 1]) + zeros([7, 40]);
let expected = shots.migrate(1 / sqrt((1 - share) / 1500**2 + share / 2500**2));
let corners = #{ time: 0.1, velocity: [1500, 1500, 2500, 2500] };
assert_close(shots.migrate(picks(corners + #{ iline: [1, 1, 9, 9], xline: [1, 7, 1, 7] })), expected, 1e-3);
assert_close(shots.migrate(picks(corners + #{ cdp: [1, 7, 57, 63] })), expected, 1e-3);

// --- picks that nothing locates
// error: located by `cdp`, but the data has 0 there
let shots = synthetic_survey(#{ shape: 20, samples: 50 });
shots["cdp"] = 0;
shots.migrate(picks(#{ cdp: [1, 20], time: 0.1, velocity: [1500, 2500] }))

// --- velocity traces lie at their coordinates, or else at their numbers
let shots = synthetic_survey(#{ shape: [9, 7], bin: 25, fold: 1, max_offset: 100, samples: 40 });
let field = |x, y, time| 1500 + 2 * x + y + 1000 * time;
let expected = shots.migrate(field.call(25 * arange(9).reshape([9, 1, 1]), 25 * arange(7).reshape([7, 1]), 0.004 * arange(40)));
let x = array([-100, 400, 100, -50, 350]);
let y = array([-50, -25, 75, 300, 250]);
let coarse = field.call(x.reshape([5, 1]), y.reshape([5, 1]), 0.1 * arange(4));
for headers in [#{ cdpx: x, cdpy: y }, #{ sx: x, sy: y }, #{ iline: 1 + x / 25, xline: 1 + y / 25 }] {
    assert_close(shots.migrate(traces(coarse, #{ dt: 0.1, headers: headers })), expected, 1e-3);
}

// --- velocity traces of another place
// error: miss the image
let velocity = traces([[1500, 1600], [1700, 1800]], #{ dt: 1, headers: #{ cdpx: [500000, 500100] } });
synthetic_survey(#{ shape: 20, samples: 50 }).migrate(velocity)

// --- a few traces are found among more padding than is sampled
let positions = concatenate([1500 + 5 * arange(60), zeros([200000])]);
let t = traces(concatenate([ones([60, 16]), zeros([200000, 16])]), #{ dt: 0.004, headers: #{ cdpx: positions } });
assert_close(t.migrate(2000)["cdpx"], 1500 + 5 * arange(60), 1e-6);

// --- a stretch mute is spelt as it is for nmo
let line = synthetic_survey(#{ shape: 9, fold: 6, samples: 200, reflectors: [0.3] });
for moved in [|mute| line.migrate(2000, #{ stretch_mute: mute }), |mute| line.nmo(2000, #{ stretch_mute: mute })] {
    assert_close(moved.call(true), moved.call(0.5));
    assert_close(moved.call(INF()), moved.call(false));
    assert(max(abs(moved.call(true) - moved.call(false))) > 0.1);
}

// --- uneven stations on a crooked road give bins of half their spacing, whatever the fold
let station = arange(400).astype("float64");
let heading = 0.5 * sin(station / 50);
let x = cumsum(10.2 * cos(heading)) + 3 * sin(station**2);
let y = cumsum(10.2 * sin(heading));
let shot = repeat(arange(30, 370), 61);
let group = shot + tile(arange(-30, 31), 340);
let headers = #{ sx: take(x, shot), sy: take(y, shot), gx: take(x, group), gy: take(y, group) };
let image = traces(ones([shot.len(), 4]), #{ dt: 0.004, headers: headers }).migrate(2000, #{ aperture: 10 });
assert_close(median(hypot(diff(image["cdpx"]), diff(image["cdpy"]))), 5.1, 0.05);

// --- a choice may be written in any case, and a wrong one gets the others
let stacked = synthetic_survey(#{ shape: 9, fold: 1, max_offset: 0, samples: 20 });
assert_close(convolve([1, 2], [1], #{ mode: "Same" }), [1, 2]);
stacked.migrate(2000, #{ operator: "2D" }).migrate(2000, #{ traveltime: "bent" });
// error: unknown traveltime `bent`
// hint: choose from straight, curved

// --- an axis labelled Trace only counts
let section = ones([8, 9]).with_axes([#{ label: "Trace", step: 2 }, #{ label: "Time", unit: "s", step: 0.004 }]);
assert(all(traces(section)["cdpx"] == 0));
section.migrate(1800)
// error: does not say how far apart its traces are

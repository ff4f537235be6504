// --- picks print as a table, and have columns
let p = picks(#{ cdp: [9, 2, 2], time: [1, 0.5, 1.5], velocity: [2000, 1500, 2500] });
print(p);
assert(p.len() == 3 && type_of(p) == "picks" && p["cdp"].to_list() == [2, 2, 9] && p.time[2] == 1);
assert(picks(p.columns)[p["time"] > 0.7]["velocity"].to_list() == [2500, 2000]);
// prints: 3 picks at 2 places, with velocities from 1500 to 2500
// prints:         cdp       time   velocity
// prints:           2        0.5       1500
// prints:           2        1.5       2500
// prints:           9          1       2000

// --- over an area 1/v^2 is linear, on a grid, between scattered places and along a diagonal
fn speed(i, j) { 1 / sqrt(1e-7 + 2e-9 * array(i) + 1e-9 * array(j)) }
fn at(i, j, places) {
    let p = picks(#{ iline: places[0], xline: places[1], time: 1, velocity: speed(places[0], places[1]) });
    p.velocity_field(traces(zeros([i.len(), 1]), #{ dt: 1, headers: #{ iline: i, xline: j } })).data[[.., 0]]
}
assert_close(at([12, 40, 0], [17, 15, 0], [[10, 10, 30, 30], [10, 20, 10, 20]]), speed([12, 30, 10], [17, 15, 10]));
assert_close(at([20, 22, 20], [15, 30, 2], [[10, 30, 25, 20], [10, 10, 40, 20]]), speed([20, 22, 20], [15, 30, 10]), 3e-3);
assert_close(at([15, 25, 50], [15, 15, 50], [[10, 20, 30], [10, 20, 30]]), speed([15, 20, 30], [15, 20, 30]));

// --- every form of velocity gives the same correction
let t = synthetic_shots(#{ shots: 2, channels: 4, samples: 200 });
let p = picks(#{ cdp: [1, 1, 8], time: [0, 0.8, 0], velocity: [1500, 2500, 1800] });
let field = p.velocity_field(t.stack());
for velocity in [field, field.sort_by("-cdp"), field.data, field[[0, -1]]] {
    assert_close(t.nmo(velocity), t.nmo(p), 1e-3);
}

// --- a velocity with the data's own headers goes trace by trace
let t = synthetic_survey(#{ shape: 2, fold: 3, samples: 200 });
let p = picks(#{ cdp: [1, 2], time: 0, velocity: [1500, 2500] });
assert_close(t.nmo(p.velocity_field(t)), t.nmo(p), 1e-3);

// --- a mute stays exact, and a dead trace zero
let t = traces([concatenate([zeros(100), ones(100)]), zeros(200)], #{ dt: 0.004, headers: #{ offset: 300 } });
let moved = t.nmo(2000).data;
assert(all(moved[[0, 0..92]] == 0) && moved[[0, 93]] > 0.5 && all(moved[1] == 0));
assert(all(traces(zeros([2, 50]), #{ dt: 0.004, headers: #{ offset: [0, 9] } }).semblance() == 0));

// --- picks on a noisy line are within 2%
let line = synthetic_survey(#{ shape: 15, samples: 400, reflectors: [0.4, 0.8, 1.3], noise: 0.5 });
let p = line.pick_velocity(#{ range: [1600, 2800] });
assert(p["cdp"].to_list() == [3, 3, 3, 8, 8, 8, 13, 13, 13]);
assert(max(abs(p["time"].reshape([3, 3]) - [0.4, 0.8, 1.3])) < 0.009);
assert(max(abs(p["velocity"] / (1800 + 400 * p["time"]) - 1)) < 0.02);

// --- gathers that lie far apart are picked apart
let gather = synthetic_survey(#{ shape: 1, fold: 8, samples: 200, velocity: 2000, gradient: 0, reflectors: [0.6] });
for cdps in [[100, 300, 500], [100, 101, 500]] {
    let line = concatenate(cdps.map(|cdp| {
        let own = gather;
        own["cdp"] = cdp;
        own["offset"] *= 1 + div(cdp - 100, 200) / 10;
        own
    }));
    let p = line.pick_velocity(#{ range: [1800, 2600] });
    assert(p["cdp"][0] == 100 && p["cdp"][-1] == 500);
    assert_close(p["velocity"].take([0, -1]), [2000, 2400], 0.02);
}

// --- a multiple is passed over
let scene = #{ shape: 1, fold: 24, samples: 400, noise: 0.1 };
let primaries = synthetic_survey(scene + #{ reflectors: [0.4, 0.9, 1.3] });
let multiple = synthetic_survey(scene + #{ velocity: 1750, gradient: 0, reflectors: [1.1], seed: 1 });
assert_close((primaries + multiple).pick_velocity(#{ range: [1500, 2800] })["time"], [0.4, 0.9, 1.3], 0.01);

// --- a survey is picked by its lines
let p = synthetic_survey(#{ shape: [3, 3], fold: 6, samples: 200, reflectors: [0.6] }).pick_velocity();
assert(p["iline"].to_list() == [2] && p["xline"].to_list() == [2]);
assert_close(p["velocity"], [2040], 0.005);

// --- a line is picked by its cdps, whatever its other headers hold
let line = synthetic_survey(#{ shape: 3, fold: 6, samples: 200, reflectors: [0.6] });
line["iline"] = 25 * line["cdp"];
line["xline"] = -7 * line["cdp"];
assert(line.pick_velocity(#{ range: [1800, 2300] })["cdp"].to_list() == [2]);

// --- radar needs no range
let scene = #{ shape: 1, samples: 200, dt: 4e-10, frequency: 2e8, max_offset: 4, velocity: 1e8, gradient: 0 };
assert_close(synthetic_survey(scene + #{ reflectors: [4e-8] }).pick_velocity()["velocity"], [1e8], 0.005);

// --- nor do feet
let gather = synthetic_survey(#{ shape: 1, samples: 250, max_offset: 4800, velocity: 9000, gradient: 0, reflectors: [0.7] });
let axes = [#{ label: "offset", unit: "ft", origin: 400, step: 400 }, #{ label: "time", unit: "s", step: 0.004 }];
assert_close(gather.data.with_axes(axes).pick_velocity()["velocity"], [9000], 0.005);

// --- an update brings a wrong velocity back
let scene = #{ shape: 31, bin: 25, fold: 8, samples: 250, reflectors: [0.5, 0.8] };
let line = synthetic_survey(scene);
for factor in [0.92, 1.08] {
    let wrong = picks(#{ time: [0, 1], velocity: [1800, 2200] * factor });
    let gathers = line.migrate(wrong, #{ offsets: arange(75, 1300, 150), aperture: 300 });
    let p = gathers.update_velocity(wrong, #{ range: [1600, 2600], every: 40, supergather: 3 });
    assert_close(p["velocity"], [2000, 2120], 0.01);
}

// --- an update leaves out the ends of a line, where the fold tapers off
let shots = synthetic_shots(#{ shots: 30, channels: 16, group_step: 50, shot_step: 50, samples: 200, reflectors: [0.6] });
let gathers = shots.migrate(2140, #{ offsets: arange(25, 826, 100), aperture: 400, stretch_mute: false });
assert(gathers["nhs"][0..8].to_list() == [1, 0, 0, 0, 0, 0, 0, 0] && sum(gathers["nhs"]) == 30 * 16);
let p = gathers.update_velocity(2140, #{ range: [1600, 2800], every: 5 });
// The fold is 8 from bin 15 to bin 60 of 74, and 7 for two bins more on each side.
assert(min(p["cdp"]) >= 13 && max(p["cdp"]) <= 62);
assert_close(p[abs(p["time"] - 0.6) < 0.02]["velocity"], full(10, 2040), 0.005);

// --- noise alone gives no picks
synthetic_survey(#{ shape: 1, samples: 200, reflectors: [], noise: 1 }).pick_velocity()
// error: no reflection stands out

// --- offsets that were never set
traces(ones([2, 9]), #{ dt: 0.004 }).nmo(2000)
// error: `offset` header is 0 on every trace
// hint: assign_geometry

// --- offsets that coordinates could give
traces(ones([2, 9]), #{ dt: 0.004, headers: #{ gx: [5, 9] } }).semblance()
// error: `offset` header is 0 on every trace
// hint: hypot

// --- picks by a header that the traces lack
traces(ones([2, 9]), #{ dt: 0.1, headers: #{ offset: 5 } }).nmo(picks(#{ cdp: [1, 9], time: 0, velocity: 2000 }))
// error: located by `cdp`
// hint: bin_midpoints

// --- a velocity for each trace of data that was sorted since
let t = synthetic_survey(#{ shape: 2, samples: 20 });
t.sort_by("-cdp").nmo(velocity_field(2000, t))
// error: no header tells the velocity's traces apart

// --- times in another unit than the data's
synthetic_survey(#{ shape: 1, samples: 20 }).nmo(picks(#{ time: [10, 40], velocity: [1500, 2000] }))
// error: the picks' times run to 40 s
// hint: time_unit

// --- a velocity that no layers give
picks(#{ cdp: 4, time: [1, 1.1], velocity: [2000, 1800] }).interval_velocity()
// error: falls from 2000 at 1 s to 1800 at 1.1 s
// error: at cdp 4

// --- picks are no SEG-Y
picks(#{ time: 0, velocity: 2000 }).write("v.sgy")
// error: a table of text
// hint: velocity_field

// --- an axis in any metric unit is read as metres
let t = traces(zeros([3, 4]), #{ dt: 0.004, headers: #{ cdpx: [0, 1, 2] } });
for unit in [["m", 2], ["cm", 200], ["mm", 2000], ["km", 0.002]] {
    let across = #{ label: "x", unit: unit[0], step: unit[1] };
    let v = array([[1000.0], [2000.0]]).with_axes([across, #{}]);
    let section = zeros([3, 4]).with_axes([across + #{ step: unit[1] / 2 }, #{ unit: "s", step: 0.004 }]);
    // Midway, 1/v^2 is the mean of those at the ends.
    let midway = 1000 / sqrt(0.625);
    assert(abs(velocity_field(v, t).data[[1, 0]] - midway) < 0.01);
    assert(abs(velocity_field(v, section)[[1, 0]] - midway) < 0.01);
    assert_close(traces(section)["cdpx"], [0, 1, 2], 1e-6);
}

// --- a sparse velocity lies in the same place after a trip through a file
let line = synthetic_survey(#{ shape: 41, fold: 2, max_offset: 300, samples: 80 });
for across in [#{ label: "cdp", origin: 1, step: 10 }, #{ label: "x", unit: "m", step: 125 }] {
    let v = (linspace(1800, 2200, 5).expand_dims(1) + zeros([5, 2])).with_axes([across, #{ unit: "s", step: 0.032 }]);
    v.write("sparse.sgy");
    let file = read("sparse.sgy");
    assert_close(file.velocity_field(line[line["cdp"] == 11]).data, full([2, 80], 1900));
    assert_close(line.nmo(file), line.nmo(v), 1e-3);
    assert_close(line.migrate(file), line.migrate(v), 1e-3);
}

// --- velocity traces follow a turned line whose coordinates are rounded
let along = 100 * arange(21);
let place = |along| #{ cdpx: round(0.8660254 * along), cdpy: round(0.5003 * along) };
let speeds = 2000 + 500 * (arange(21) % 2);
let v = traces(speeds.reshape([21, 1]), #{ dt: 1, headers: place.call(along) });
let t = traces(zeros([20, 1]), #{ dt: 1, headers: place.call(along[1..] - 50) });
assert_close(v.velocity_field(t).data, full([20, 1], 1 / sqrt(0.5 / 2000**2 + 0.5 / 2500**2)), 5e-3);

// --- and a turned grid, up to its edges
fn grid(i, j) { #{ cdpx: round(86.60254 * i - 50.03 * j), cdpy: round(50.03 * i + 86.60254 * j) } }
let i = floor(arange(27) / 3);
let j = arange(27) % 3;
let v = traces((2000 + 500 * (i % 2)).reshape([27, 1]), #{ dt: 1, headers: grid(i, j) + #{ iline: i + 1, xline: j + 1 } });
let t = traces(zeros([8, 1]), #{ dt: 1, headers: grid(arange(8) + 0.5, -0.2) });
assert_close(v.velocity_field(t).data, full([8, 1], 1 / sqrt(0.5 / 2000**2 + 0.5 / 2500**2)), 5e-3);

// --- a few velocity traces follow a crooked line, by their numbers or along the data's own path
let bins = arange(201);
let heading = sin(bins / 20.0);
let x = cumsum(12.5 * cos(heading));
let y = cumsum(12.5 * sin(heading));
let headers = #{ cdp: bins + 1, cdpx: x, cdpy: y };
let t = traces(ones([201, 1]) * sin(arange(60)), #{ dt: 0.004, headers: headers });
let p = picks(#{ cdp: arange(1, 202, 25), time: 0, velocity: 2000 + 400 * (arange(9) % 2) });
let v = p.velocity_field(t[bins % 25 == 0]);
assert_close(v.velocity_field(t).data, p.velocity_field(t).data);
let linear = interp(bins, arange(0, 201, 25), 2000 + 400 * (arange(9) % 2)).reshape([201, 1]);
let by_cdp = linear.with_axes([#{ label: "cdp", origin: 1 }, #{}]) + zeros([201, 60]);
assert_close(t.migrate(v), t.migrate(by_cdp), 0.02);

// --- a velocity for each bin of a crooked stack fits the traces, however their midpoints scatter
let heading = 1.8 * sin(arange(200) / 50.0);
let x = cumsum(10 * cos(heading));
let y = cumsum(10 * sin(heading));
let shot = repeat(arange(60, 140), 121);
let group = shot + tile(arange(-60, 61), 80);
let headers = #{ sx: take(x, shot), sy: take(y, shot), gx: take(x, group), gy: take(y, group), cdp: shot + group };
let t = traces(ones([shot.len(), 1]), #{ dt: 1, headers: headers });
let p = picks(#{ cdp: [60, 160, 260, 340], time: 0, velocity: [2000, 2400, 2000, 2400] });
assert_close(p.velocity_field(t.stack()).velocity_field(t).data, p.velocity_field(t).data);

// --- a narrow swath keeps what varies across it
let i = floor(arange(63) / 3);
let j = arange(63) % 3;
let v = traces((2000 + 500 * j).reshape([63, 1]), #{ dt: 1, headers: #{ cdpx: 1000 * i, cdpy: 250 * j } });
let t = traces(zeros([3, 1]), #{ dt: 1, headers: #{ cdpx: 5200, cdpy: [0, 250, 500] } });
assert_close(v.velocity_field(t).data, [[2000], [2500], [3000]]);

// --- an axis of cdp is the data's, whatever the bins
let line = synthetic_survey(#{ shape: 41, fold: 2, max_offset: 300, samples: 120, reflectors: [0.3] });
let by_axis = |across| array([[1800.0], [2400.0]]).with_axes([across, #{}]);
let by_cdp = line.migrate(by_axis.call(#{ label: "cdp", origin: 1, step: 40 }), #{ bin: 6.25 });
assert_close(by_cdp, line.migrate(by_axis.call(#{ label: "x", unit: "m", step: 500 }), #{ bin: 6.25 }), 1e-3);

// --- a velocity made on a finer image is not located by the image's numbers
let line = synthetic_survey(#{ shape: 41, fold: 2, max_offset: 300, samples: 80 });
let p = picks(#{ cdp: [1, 41], time: 0, velocity: [1800, 2200] });
let image = line.migrate(p, #{ grid: #{ origin: [250, 0], step: 6.25, shape: 9 } });
let gather = traces(zeros([1, 80]), #{ dt: 0.004, headers: #{ cdp: 23 } });
let v = p.velocity_field(image[arange(9) % 2 == 0]);
assert_close(v.velocity_field(gather).data, p.velocity_field(gather).data);

// --- an image on a finer grid finds a velocity through the data's numbers
let line = synthetic_survey(#{ shape: 41, fold: 2, max_offset: 300, samples: 80 });
let p = picks(#{ cdp: [1, 41], time: 0, velocity: [1800, 2200] });
let options = #{ grid: #{ origin: [375, 0], step: 6.25, shape: 9 } };
let image = line.migrate(p, options);
assert(image["cdp"][0] == 1 && image["data_cdp"].take([0, 2, 8]).to_list() == [31, 32, 35]);
let expected = 1 / sqrt(0.25 / 1800**2 + 0.75 / 2200**2);
assert_close(p.velocity_field(image[0]).data, full([1, 80], expected));
let by_axis = |across| array([[1800.0], [2200.0]]).with_axes([across, #{}]);
let by_cdp = line.migrate(by_axis.call(#{ label: "cdp", origin: 1, step: 40 }), options);
assert_close(by_cdp[0], line.migrate(by_axis.call(#{ label: "x", unit: "m", step: 500 }), options)[0], 1e-3);
image["cdp"] = 41;
assert_close(p.velocity_field(image[0]).data, full([1, 80], 2200));

// --- and its gathers are picked at the data's numbers
let line = synthetic_survey(#{ shape: 31, bin: 25, fold: 8, samples: 250, reflectors: [0.5, 0.8] });
let grid = #{ origin: [375, 0], step: 12.5, shape: 9 };
let gathers = line.migrate(2050, #{ offsets: arange(75, 1300, 150), aperture: 300, grid: grid });
let p = gathers.update_velocity(2050, #{ range: [1600, 2600] });
assert(min(p["cdp"]) >= 16 && max(p["cdp"]) <= 20);

// --- units and labels are known in their usual spellings
let gather = synthetic_shots(#{ shots: 1, channels: 8, group_step: 100, first_offset: 100, samples: 200 });
for across in [["Km", 0.1], ["kilometers", 0.1], ["Metres", 100], ["kft", 0.1], ["feet", 100]] {
    for down in [["sec", 0.004], ["msec", 4], ["Seconds", 0.004]] {
        let a = gather.data.with_axes([
            #{ label: "Offset", unit: across[0], origin: across[1], step: across[1] },
            #{ label: "Time", unit: down[0], step: down[1] },
        ]);
        assert(max(abs(a.nmo(2000) - gather.nmo(2000).data)) < 1e-3);
        assert_close(times(a), 0.004 * arange(200), 1e-6);
    }
}

// --- offsets in an unknown unit
ones([2, 9]).with_axes([#{ label: "offset", unit: "miles", origin: 1 }, #{ unit: "s", step: 0.004 }]).nmo(2000)
// error: `miles`, which is not a known length

// --- a velocity placed in an unknown unit
let v = array([[1800.0], [2200.0]]).with_axes([#{ label: "x", unit: "miles" }, #{}]);
synthetic_survey(#{ shape: 9, samples: 20 }).nmo(v)
// error: `miles`, which is not a known length

// --- nor can a migration place it
let v = array([[1800.0], [2200.0]]).with_axes([#{ label: "x", unit: "miles" }, #{}]);
synthetic_survey(#{ shape: 9, samples: 20 }).migrate(v)
// error: `miles`, which is not a known length

// --- picks take no option of SEG-Y
picks(#{ time: [1], velocity: [2000] }).write("p.txt", #{ extended_text: false });
// error: `extended_text` does not apply to picks

//! Geometry

/// Gives shot records the geometry of a regular line along x, and bins their midpoints.
///
/// It sets `sx`, `gx`, `offset` and, as `bin_midpoints` does, `cdp`. A shot is placed by its `fldr` and a channel by its
/// `tracf`, each counted from the least, so that missing ones leave gaps. An offset is the receiver's x less the source's.
/// Auxiliary traces, such as a time break, are not channels.
///
/// ```rhai
/// let raw = traces(zeros([6, 10]), #{ dt: 0.004 });
/// let t = raw.assign_geometry(#{ channels: 3, shot_step: 50, group_step: 25, first_offset: 100 });
/// assert_close(t["gx"], [100, 125, 150, 150, 175, 200]);
/// assert_close(t["cdp"], [1, 2, 3, 5, 6, 7]);
/// ```
fn assign_geometry(traces, options) {
    let o = options.with_defaults(#{
        shot_step: (),    // from one shot to the next; needed if there are several
        group_step: (),   // from one channel to the next, negative if x falls
        first_offset: (), // of the first channel
        offsets: (),      // of every channel, in place of the last two: for a split spread with a gap
        channels: (),     // traces in each shot; then their order counts, and sets `fldr` and `tracf`
        first_shot: 0,    // the x of the first shot
        bin: (),          // the spacing of the bins; by default half that of the channels
    });
    check_traces(traces);
    for name in ["shot_step", "group_step", "first_offset", "channels", "first_shot"] {
        if o[name] != () { check_numbers(o[name], name, [], "a finite number"); }
    }
    let is_channel = is_live(traces) | (traces["trid"] == 2);
    if !any(is_channel) {
        throw #{ message: "`trid` marks every trace as auxiliary", hint: "if they are seismic traces, set t[\"trid\"] = 1" };
    }
    let t = if o.channels == () { traces } else { numbered(traces, o.channels, is_channel) };
    let shot = where(is_channel, t["fldr"] - min(t["fldr"][is_channel]), 0);
    let channel = where(is_channel, t["tracf"] - min(t["tracf"][is_channel]), 0);
    if unique((shot * (max(channel) + 1) + channel)[is_channel]).len() < sum(is_channel) {
        throw #{
            message: "`fldr` and `tracf` do not tell the traces apart",
            hint: "give the number of traces in each shot, as in #{ channels: 48 }",
        };
    }
    if o.shot_step == () && max(shot) > 0 {
        throw #{ message: "there are several shots, and `shot_step` is missing", hint: "give the distance between them" };
    }
    let offsets = spread(o, max(channel) + 1);
    t["offset"] = offsets.take(channel);
    t["sx"] = o.first_shot + shot.astype("float64") * (o.shot_step ?? 0);
    t["gx"] = t["sx"] + t["offset"];
    for name in ["sy", "gy"] {
        t[name] = 0;
    }
    t["counit"] = 1;
    let usual = if offsets.len() > 1 { median(abs(diff(offsets))) / 2 } else { abs(o.shot_step ?? 1) };
    if usual == 0 && o.bin == () {
        throw #{ message: "the traces would lie in one place", hint: "give a step other than 0, or a `bin`" };
    }
    t.bin_midpoints(o.bin ?? usual)
}

/// Puts each trace in the bin of its midpoint. It sets `cdp`, `iline` and `xline`, which count from 1, and the bin's
/// centre as `cdpx` and `cdpy`.
///
/// `bin` is one spacing, for a straight line onto which the midpoints are projected, or a pair for an area. `iline`
/// counts along the first axis and `xline` along the second, which is 90 degrees anticlockwise from it.
///
/// ```rhai
/// let t = traces(zeros([3, 10]), #{ headers: #{ sx: 0, gx: [100, 120, 104] } }).bin_midpoints(10);
/// assert_close(t["cdp"], [1, 2, 1]);
/// ```
fn bin_midpoints(traces, bin, options) {
    let o = options.with_defaults(#{
        angle: (),  // of the first axis, degrees anticlockwise from +x; by default along a line, and 0 for an area
        origin: (), // `[x, y]` of the centre of the first bin; by default the bins are centred on the midpoints
    });
    check_traces(traces);
    if o.angle != () { check_numbers(o.angle, "angle", [], "a finite number of degrees"); }
    if o.origin != () { check_numbers(o.origin, "origin", [2], "a point [x, y]"); }
    let steps = array(bin, #{ dtype: "float64" });
    let steps = if type_of(steps) == "ndarray" { steps.to_list() } else { [steps] };
    if !(steps.len() in 1..=2) || !all(steps > 0) || !all(isfinite(steps)) {
        throw #{ message: `the bin must be one positive length or a pair, not ${bin}`, hint: "as in 12.5, or [25, 12.5] for an area" };
    }
    if !["sx", "sy", "gx", "gy"].some(|name| any(traces[name] != 0)) {
        throw #{
            message: "the traces have no coordinates: `sx`, `sy`, `gx` and `gy` are all 0",
            hint: "set them, or call assign_geometry for a regular line",
        };
    }
    let places = midpoints(traces, steps[0]);
    let x = places[0];
    let y = places[1];
    let centre = o.origin ?? [mean(x), mean(y)];
    x -= centre[0];
    y -= centre[1];
    let angle = if o.angle != () { radians(o.angle) } else if steps.len() == 1 { strike(x, y) } else { 0 };
    let forward = x * cos(angle) + y * sin(angle);
    let sideways = y * cos(angle) - x * sin(angle);
    if steps.len() == 1 && o.angle == () && std(sideways) > maximum(0.3 * std(forward), steps[0]) {
        throw #{
            message: `the midpoints cover an area ${to_int(ptp(forward))} by ${to_int(ptp(sideways))}, and one spacing bins a line`,
            hint: "give a pair, as in [25, 12.5]; or give the `angle` of a line to project them onto",
        };
    }
    let along = bins_of(forward, steps[0], o.origin == ());
    let across = if steps.len() == 2 {
        bins_of(sideways, steps[1], o.origin == ())
    } else {
        #{ number: 1, place: 0, count: 1 }
    };
    traces["iline"] = along.number;
    traces["xline"] = across.number;
    traces["cdp"] = (along.number - 1) * across.count + across.number;
    traces["cdpx"] = centre[0] + along.place * cos(angle) - across.place * sin(angle);
    traces["cdpy"] = centre[1] + along.place * sin(angle) + across.place * cos(angle);
    traces
}

/// The number of live traces in each bin: an array `[iline, xline]` if both vary, and otherwise `[cdp]`. Its axes hold
/// those numbers, so `plot` draws it as a fold map or a curve.
///
/// ```rhai
/// let t = traces(zeros([4, 10]), #{ headers: #{ cdp: [11, 11, 12, 14] } });
/// assert_close(fold(t), [2, 1, 0, 1]);
/// assert(fold(t).axes[0].origin == 11);
/// ```
fn fold(traces) {
    check_traces(traces);
    let is_area = ptp(traces["iline"]) > 0 && ptp(traces["xline"]) > 0;
    let names = if is_area { ["iline", "xline"] } else { ["cdp"] };
    if !any(traces[names[0]] != 0) {
        throw #{ message: "the traces have no `cdp` numbers", hint: "call bin_midpoints or assign_geometry first" };
    }
    let place = 0;
    let shape = [];
    let axes = [];
    for name in names {
        let numbers = traces[name] - min(traces[name]);
        let step = increment(numbers);
        shape.push(max(numbers) / step + 1);
        place = place * shape[-1] + div(numbers, step);
        axes.push(#{ label: name, origin: min(traces[name]), step: step });
    }
    let counts = zeros(prod(shape), #{ dtype: "int64" });
    let sorted = sort(place[is_live(traces)]);
    let filled = unique(sorted);
    counts[filled] = searchsorted(sorted, filled, #{ side: "right" }) - searchsorted(sorted, filled);
    counts.reshape(shape).with_axes(axes)
}

private fn check_traces(t) {
    if type_of(t) != "traces" {
        throw #{ message: "geometry needs traces, which have headers", hint: "make them of an array with traces(a, #{ dt: 0.004 })" };
    }
    if t.len() == 0 {
        throw #{ message: "there are no traces", hint: "check what selected them" };
    }
}

private fn check_numbers(value, name, shape, expected) {
    try {
        let numbers = array([value], #{ dtype: "float64" });
        if numbers.shape == [1] + shape && all(isfinite(numbers)) { return; }
    } catch {}
    throw #{ message: "`" + name + "` must be " + expected + `, not ${value}` };
}

private fn numbered(t, channels, is_channel) {
    let count = sum(is_channel);
    if channels < 1 || channels % 1 != 0 || count % channels != 0 {
        throw #{
            message: `${count} traces do not make whole shots of ${channels}`,
            hint: "check `channels`, which does not count auxiliary traces",
        };
    }
    let row = maximum(cumsum(is_channel) - 1, 0);
    t["fldr"] = where(is_channel, div(row, channels) + 1, t["fldr"]);
    t["tracf"] = where(is_channel, row % channels + 1, t["tracf"]);
    t
}

// `[x, y]`. An end at (0, 0), far from the rest of the survey, was never set: such a dead trace joins a placed one.
private fn midpoints(t, step) {
    let x = (t["sx"] + t["gx"]) / 2;
    let y = (t["sy"] + t["gy"]) / 2;
    let is_set = ((t["sx"] != 0) | (t["sy"] != 0)) & ((t["gx"] != 0) | (t["gy"] != 0));
    if all(is_set) || !any(is_set) { return [x, y]; }
    let size = hypot(ptp(x[is_set]), ptp(y[is_set])) + 100 * step;
    let first = argmax(is_set);
    if hypot(x[first], y[first]) < 10 * size { return [x, y]; }
    let is_lost = where(is_set, false, is_live(t));
    if any(is_lost) {
        throw #{
            message: `trace ${argmax(is_lost)} has its source or receiver at (0, 0), far from the rest of the survey`,
            hint: "set its coordinates, or kill such traces, as in t.kill((t[\"sx\"] == 0) | (t[\"gx\"] == 0))",
        };
    }
    [where(is_set, x, x[first]), where(is_set, y, y[first])]
}

// The offset of each channel.
private fn spread(o, channels) {
    if o.offsets == () && o.group_step != () && o.first_offset != () {
        return o.first_offset + o.group_step * arange(channels, #{ dtype: "float64" });
    }
    if o.offsets == () || o.group_step != () || o.first_offset != () {
        throw #{
            message: "the spread needs either `first_offset` and `group_step`, or `offsets`",
            hint: "as in #{ shot_step: 25, first_offset: 100, group_step: 12.5 }",
        };
    }
    check_numbers(o.offsets, "offsets", [channels], `a finite number for each of ${channels} channels`);
    array(o.offsets, #{ dtype: "float64" })
}

// The direction in which points spread most, towards +x.
private fn strike(x, y) {
    let x = x - mean(x);
    let y = y - mean(y);
    atan2(2 * sum(x * y), sum(x * x) - sum(y * y)) / 2
}

// Each position's bin and its centre. Free bins move to where the positions cluster.
private fn bins_of(positions, step, are_free) {
    let turns = 2 * PI() * positions / step;
    let phase = complex(mean(cos(turns)), mean(sin(turns)));
    // Positions that are spread evenly have no phase. The least of them is then a quarter of a bin from a centre.
    let shift = if !are_free { 0 } else if abs(phase) > 0.05 { step * angle(phase) / (2 * PI()) } else { min(positions) + step / 4 };
    let index = floor((positions - shift) / step + 0.5);
    let first = if are_free { min(index) } else { 0 };
    if min(index) < first {
        throw #{ message: "some midpoints lie before the first bin", hint: "move `origin`, or turn `angle` by 180 degrees" };
    }
    #{ number: index - first + 1, place: shift + index * step, count: max(index) - first + 1 }
}

// The greatest step that reaches every number from 0.
private fn increment(numbers) {
    let step = 0;
    for gap in unique(diff(unique(numbers))) {
        let rest = gap;
        while rest > 0 {
            let next = step % rest;
            step = rest;
            rest = next;
        }
    }
    maximum(step, 1)
}

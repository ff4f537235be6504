//! Models

/// An array of one material, with axes x and z, or x, y and z, in metres. `spacing` is one length, or one for each
/// axis. A `value` of `false` makes a mask. See [models](models.md).
///
/// ```rhai
/// let velocity = model([300, 200], 10, 1500);
/// assert(velocity.axes[1].label == "z" && velocity.axes[1].step == 10);
/// ```
fn model(shape, spacing, value, options) {
    let o = options.with_defaults(#{
        origin: 0, // where the model starts: one coordinate, or one for each axis
    });
    let lengths = finite_list(shape, [2, 3], "shape", "[nx, nz] or [nx, ny, nz]");
    if any(lengths < 1) || any(lengths % 1 != 0) {
        throw #{ message: `the shape counts cells, and cannot be ${shape}`, hint: "for a length, give round(length / spacing)" };
    }
    let blank = if is_mask(value) { zeros(shape, #{ dtype: "bool" }) } else { zeros(shape) };
    let origins = for_each_axis(o.origin, lengths.len(), "origin");
    where(true, material(blank, value), blank).with_axes(axes_in_metres(spacing, origins))
}

/// Fills a model from the depth `top` down, along its last axis. `top` is a number, or an array with a depth for each
/// column: `[x]`, or in 3-D also `[x, y]`. See [models](models.md).
///
/// ```rhai
/// let v = model([2, 4], 10, 1500).paint_layer([10, 20], 2000, #{ gradient: 2, samples: "points" });
/// assert_close(v, [[1500, 2000, 2020, 2040], [1500, 1500, 2000, 2020]]);
/// ```
fn paint_layer(model, top, value, options) {
    let o = options.with_defaults(#{
        bottom: (),       // where the layer ends, given as `top` is
        gradient: 0,      // what the value gains with each metre below `top`
        samples: "cells", // sample i is the cell from i d to (i + 1) d; or `"points"`, at i d, as `acoustic` takes it
        smooth: false,    // blends each cell by the fraction of it that is covered
        spacing: (),      // for an array that has no axes
    });
    let grid = grid_of(model, o);
    let upper = surface(grid, top, "top");
    let lower = if o.bottom == () { INF() } else { surface(grid, o.bottom, "bottom") };
    let z = along(grid, -1, grid.centres[-1]);
    let half = grid.halves[-1];
    let covered = if o.smooth { overlap(z, half, upper, lower) } else { (z + slack(half) >= upper) & (z + slack(half) < lower) };
    let paint = material(grid.model, value);
    if finite_list(o.gradient, [1], "gradient", "a finite number")[0] != 0 {
        check_not_mask(grid.model, "gradient");
        if any(upper == -INF()) { throw #{ message: "a `gradient` starts at `top`, which must then be finite" }; }
        paint += (o.gradient * maximum(z - upper, 0)).astype(grid.model.dtype);
    }
    painted(grid, grid.model.shape.map(|length| 0..length), covered, paint, "layer")
}

/// Fills the box between two opposite corners, each `[x, z]` or `[x, y, z]`. A coordinate may be `INF()` or `-INF()`.
/// See [models](models.md).
///
/// ```rhai
/// let metal = model([4, 3], 0.01, false).paint_box([0.01, 0], [0.03, 0.01], true);
/// assert(sum(metal) == 2 && metal[[1, 0]] && metal[[2, 0]]);
/// ```
fn paint_box(model, corner, opposite, value, options) {
    let o = options.with_defaults(#{
        samples: "cells", // sample i is the cell from i d to (i + 1) d; or `"points"`, at i d, as `acoustic` takes it
        smooth: false,    // blends each cell by the fraction of it that is covered
        spacing: (),      // for an array that has no axes
    });
    let grid = grid_of(model, o);
    let a = point(grid, corner, "corner");
    let b = point(grid, opposite, "opposite");
    let part = part_between(grid, minimum(a, b), maximum(a, b), "box");
    let covered = 1;
    for axis in 0..a.len() {
        covered *= between(grid, part, axis, minimum(a[axis], b[axis]), maximum(a[axis], b[axis]));
    }
    painted(grid, part, covered, material(grid.model, value), "box")
}

/// Fills a disc about `centre`, which is `[x, z]`. In 3-D it is a cylinder through `[x, y, z]`.
/// See [models](models.md).
///
/// ```rhai
/// let rod = model([40, 40], 0.01, 0).paint_disc([0.2, 0.2], 0.1, 1, #{ smooth: true });
/// assert_close(sum(rod) * 0.01 ** 2, PI() * 0.1 ** 2);
/// ```
fn paint_disc(model, centre, radius, value, options) {
    let o = options.with_defaults(#{
        axis: (),         // in 3-D, the cylinder's direction: `"x"`, `"y"` (the default) or `"z"`, or 0, 1 or 2
        length: (),       // in 3-D, of the cylinder, half on each side of the centre; by default it has no ends
        samples: "cells", // sample i is the cell from i d to (i + 1) d; or `"points"`, at i d, as `acoustic` takes it
        smooth: false,    // blends each cell by the fraction of it that is covered
        spacing: (),      // for an array that has no axes
    });
    let grid = grid_of(model, o);
    let middle = point(grid, centre, "centre");
    let reach = full(middle.len(), size(radius, "radius"), #{ dtype: "float64" });
    let lengthwise = cylinder_axis(middle.len(), o);
    if lengthwise != () { reach[lengthwise] = if o.length == () { INF() } else { size(o.length, "length") / 2 }; }
    let part = part_between(grid, middle - reach, middle + reach, "disc");
    let across = [0, 1, 2].filter(|axis| axis != (lengthwise ?? 2));
    let u = places(grid, part, across[0]) - middle[across[0]];
    let w = places(grid, part, across[1]) - middle[across[1]];
    let covered = if o.smooth {
        disc_fraction(u, grid.halves[across[0]], w, grid.halves[across[1]], radius)
    } else {
        hypot(u, w) <= radius + slack(min(grid.halves))
    };
    if o.length != () {
        covered *= between(grid, part, lengthwise, middle[lengthwise] - o.length / 2, middle[lengthwise] + o.length / 2);
    }
    painted(grid, part, covered, material(grid.model, value), "disc")
}

/// Fills a sphere about `centre`, which is `[x, y, z]`. See [models](models.md).
///
/// ```rhai
/// let ball = model([12, 12, 12], 1, 0).paint_sphere([6, 6, 6], 5, 1, #{ smooth: true });
/// assert_close(sum(ball), 4 / 3 * PI() * 5 ** 3);
/// ```
fn paint_sphere(model, centre, radius, value, options) {
    let o = options.with_defaults(#{
        samples: "cells", // sample i is the cell from i d to (i + 1) d; or `"points"`, at i d, as `acoustic` takes it
        smooth: false,    // blends each cell by the fraction of it that is covered
        spacing: (),      // for an array that has no axes
    });
    let grid = grid_of(model, o);
    if grid.halves.len() != 3 {
        throw #{ message: "a sphere needs a model with three axes", hint: "in 2-D, call paint_disc" };
    }
    let middle = point(grid, centre, "centre");
    let part = part_between(grid, middle - size(radius, "radius"), middle + radius, "sphere");
    let x = places(grid, part, 0) - middle[0];
    let y = places(grid, part, 1) - middle[1];
    let z = places(grid, part, 2) - middle[2];
    let covered = if o.smooth {
        sphere_fraction(x, y, z, grid.halves, radius)
    } else {
        sqrt(x * x + y * y + z * z) <= radius + slack(min(grid.halves))
    };
    painted(grid, part, covered, material(grid.model, value), "sphere")
}

// The model, with the centres of its cells and half their width along each axis.
private fn grid_of(given, o) {
    if type_of(given) !in ["ndarray", "array"] || array(given).shape.len() !in 2..=3 {
        throw #{ message: "a model is an array with two or three axes", hint: "make one as in model([300, 200], 10, 1500)" };
    }
    let values = if type_of(given) == "array" { array(given) } else { given };
    if values.dtype == "int64" { values = values.astype("float32"); }
    if o.spacing != () {
        // As the solvers take it: an axis keeps its unit, and one that only numbers its samples starts at 0.
        let axes = axes_in_metres(o.spacing, values.axes.map(|axis| 0));
        for (axis, number) in values.axes {
            if axis.unit == "" && axis.step != axes[number].step { continue; }
            axes[number].origin = axis.origin;
            if axis.unit != "" { axes[number].unit = axis.unit; }
            if axis.label != "" { axes[number].label = axis.label; }
        }
        values = values.with_axes(axes);
    } else if values.axes.some(|axis| axis.unit == "" && axis.origin == 0 && axis.step == 1) {
        throw #{ message: "the model's axes do not give the size of its cells", hint: "give it as in #{ spacing: 10 }" };
    }
    if o.samples !in ["cells", "points"] {
        throw #{ message: "`samples` must be \"cells\" or \"points\", not " + o.samples.to_debug() };
    }
    if type_of(o.smooth) != "bool" { throw #{ message: "`smooth` must be true or false" }; }
    if o.smooth { check_not_mask(values, "smooth"); }
    let grid = #{ model: values, smooth: o.smooth, centres: [], halves: [] };
    for (axis, number) in values.axes {
        grid.centres.push(values.coords(number) + if o.samples == "cells" { axis.step / 2 } else { 0 });
        grid.halves.push(abs(axis.step) / 2);
    }
    grid
}

// Mixes `paint` into a part of the model, whose cells are covered by these fractions.
private fn painted(grid, part, covered, paint, shape) {
    if !any(covered > 0) { nothing_painted(grid, shape); }
    let result = grid.model;
    let fresh = if type_of(paint) == "ndarray" { broadcast_to(paint, result.shape)[part] } else { paint };
    if grid.smooth {
        // Rounding must neither tint the cells outside a shape nor leave a trace of the old value inside it.
        let share = covered.astype(result.dtype);
        let mixed = where(covered > 1 - 1e-7, fresh, (1 - share) * result[part] + share * fresh);
        result[part] = where(covered < 1e-7, result[part], mixed);
    } else {
        result[part] = where(covered > 0, fresh, result[part]);
    }
    result
}

private fn nothing_painted(grid, shape) {
    let spans = "";
    for (centres, axis) in grid.centres {
        let digits = to_int(4 - floor(log10(grid.halves[axis])));
        let ends = [min(centres), max(centres)].map(|end| round(end, digits));
        spans += (if axis > 0 { ", " } else { "" }) + `${ends[0]} to ${ends[1]}`;
    }
    throw #{
        message: `the ${shape} covers no cell of the model, whose centres run from ${spans}`,
        hint: "positions and sizes are in the unit of the axes, not in cells; a shape thinner than a cell needs `smooth` or a finer model",
    };
}

// The ranges of the cells that reach between two points.
private fn part_between(grid, low, high, shape) {
    let part = [];
    for (centres, axis) in grid.centres {
        let near = flatnonzero((centres + grid.halves[axis] >= low[axis]) & (centres - grid.halves[axis] <= high[axis]));
        if near.len() == 0 { nothing_painted(grid, shape); }
        part.push(near[0]..near[-1] + 1);
    }
    part
}

// Values along one axis, shaped to broadcast over the others.
private fn along(grid, axis, values) {
    let shape = grid.halves.map(|half| 1);
    shape[axis] = values.len();
    without_axes(values).reshape(shape)
}

private fn places(grid, part, axis) {
    along(grid, axis, grid.centres[axis][part[axis]])
}

// How much of each cell lies between two coordinates of one axis.
private fn between(grid, part, axis, low, high) {
    let x = places(grid, part, axis);
    let half = grid.halves[axis];
    if grid.smooth { overlap(x, half, low, high) } else { (x + slack(half) >= low) & (x - slack(half) <= high) }
}

// A centre this near to an outline is on it, whichever way its coordinates were rounded.
private fn slack(half) { 1e-4 * half }

private fn overlap(x, half, low, high) {
    maximum(minimum(x + half, high) - maximum(x - half, low), 0) / (2 * half)
}

// The part of each cell, centred `u` and `w` from a disc's own centre, that the disc covers.
private fn disc_fraction(u, half_u, w, half_w, radius) {
    let right = corner_area(u + half_u, w + half_w, radius) - corner_area(u + half_u, w - half_w, radius);
    let left = corner_area(u - half_u, w + half_w, radius) - corner_area(u - half_u, w - half_w, radius);
    (right - left) / (4 * half_u * half_w)
}

// The signed area of a disc within the rectangle from its centre to `(u, w)`: two triangles and the sector between them.
private fn corner_area(u, w, radius) {
    let a = minimum(abs(u), radius);
    let b = minimum(abs(w), radius);
    let up = minimum(b, sqrt(radius * radius - a * a));
    let out = minimum(a, sqrt(radius * radius - b * b));
    sign(u) * sign(w) * (a * up + b * out + radius * radius * (atan2(b, out) - atan2(up, a))) / 2
}

// Gauss's three-point rule over the discs that the sphere cuts from each level of cells.
private fn sphere_fraction(x, y, z, halves, radius) {
    let top = clip(z - halves[2], -radius, radius);
    let height = clip(z + halves[2], -radius, radius) - top;
    let sum = 0;
    for node in [[0.5 - sqrt(0.15), 5 / 18], [0.5, 8 / 18], [0.5 + sqrt(0.15), 5 / 18]] {
        let cut = sqrt(maximum(radius * radius - square(top + node[0] * height), 0));
        sum += node[1] * disc_fraction(x, halves[0], y, halves[1], cut);
    }
    sum * height / (2 * halves[2])
}

private fn cylinder_axis(axes, o) {
    if axes == 2 {
        if o.axis != () || o.length != () { throw #{ message: "`axis` and `length` are for a cylinder, and this model is 2-D" }; }
        return ();
    }
    let known = ["x", "y", "z", 0, 1, 2].map(|name| name.to_debug()).index_of((o.axis ?? "y").to_debug());
    if known < 0 { throw #{ message: "`axis` must be \"x\", \"y\" or \"z\", or 0, 1 or 2, not " + o.axis.to_debug() }; }
    known % 3
}

// Depths, shaped to broadcast over the model.
private fn surface(grid, given, name) {
    let depths = numbers(given);
    if depths == () || any(isnan(depths)) {
        throw #{ message: "`" + name + "` must be a depth or an array of depths, with no NaN" };
    }
    if type_of(depths) != "ndarray" { return depths; }
    let columns = grid.model.shape.extract(0, grid.halves.len() - 1);
    if depths.shape != columns && depths.shape != [columns[0]] {
        throw #{
            message: "`" + name + "`" + ` has shape ${depths.shape}, and the model has ${columns} columns`,
            hint: "give a depth for each, as in interp(model.coords(0), [0, 3000], [400, 700])",
        };
    }
    without_axes(depths).reshape(depths.shape.pad(grid.halves.len(), 1))
}

// What is painted, as the model holds it.
private fn material(model, value) {
    let values = numbers(value);
    if values == () || !all(abs(values) < 3.4e38) {
        throw #{ message: "the value must be a finite number, an array of them, or true or false", hint: "metal is a mask of its own, as in model(shape, spacing, false)" };
    }
    if model.dtype == "bool" && !all((values == 0) | (values == 1)) {
        throw #{ message: "this model is a mask, which holds only true and false", hint: "paint numbers on a model that was made of a number" };
    }
    if model.dtype != "bool" && is_mask(value) {
        throw #{ message: "this model holds numbers, not true and false", hint: "a mask is a model of its own, as in model(shape, spacing, false)" };
    }
    if type_of(values) != "ndarray" { return if model.dtype == "bool" { values == 1 } else { values }; }
    try { return broadcast_to(without_axes(values).astype(model.dtype), model.shape); } catch {}
    throw #{ message: `the value has shape ${values.shape}, and the model ${model.shape}`, hint: "give a number, a value for each depth, or an array like the model" };
}

private fn without_axes(values) {
    values.with_axes(values.shape.map(|length| #{ label: "", unit: "", origin: 0, step: 1 }))
}

private fn is_mask(value) {
    type_of(value) == "bool" || type_of(value) == "ndarray" && value.dtype == "bool"
}

private fn check_not_mask(model, option) {
    if model.dtype == "bool" {
        throw #{ message: "`" + option + "` needs a model of numbers, and this is a mask", hint: "leave it out" };
    }
}

private fn axes_in_metres(spacing, origins) {
    let steps = for_each_axis(spacing, origins.len(), "spacing");
    if any(steps <= 0) { throw #{ message: "`spacing` must be above zero, not " + spacing }; }
    let labels = if origins.len() == 2 { ["x", "z"] } else { ["x", "y", "z"] };
    labels.map(|label, axis| #{ label: label, unit: "m", origin: origins[axis], step: steps[axis] })
}

private fn point(grid, given, name) {
    let place = numbers(given);
    let may_be_endless = name != "centre";
    if type_of(place) != "ndarray" || place.shape != [grid.halves.len()] || !all(isfinite(place) | isinf(place) & may_be_endless) {
        throw #{ message: "`" + name + "` must be a point " + ["[x, z]", "[x, y, z]"][grid.halves.len() - 2] + `, not ${given}` };
    }
    place
}

private fn size(given, name) {
    if type_of(given) !in ["i64", "f64"] || !isfinite(given) || given <= 0 {
        throw #{ message: "`" + name + "` must be a length above zero, not " + given.to_debug() };
    }
    given
}

private fn for_each_axis(given, axes, name) {
    broadcast_to(finite_list(given, [1, axes], name, `one finite number, or ${axes}`), [axes])
}

private fn finite_list(given, lengths, name, expected) {
    let values = numbers(if type_of(given) in ["i64", "f64"] { [given] } else { given });
    if type_of(values) != "ndarray" || values.shape.len() != 1 || values.len() !in lengths || !all(isfinite(values)) {
        throw #{ message: "`" + name + "` must be " + expected + ", not " + given.to_debug() };
    }
    values
}

// In float64, or `()` if it is anything but real numbers.
private fn numbers(given) {
    try { return array(given, #{ dtype: "float64" }); } catch {}
}

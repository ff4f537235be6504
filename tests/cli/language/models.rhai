// --- a model has axes in metres, and may be a mask or a profile
let v = model([4, 3, 2], [10, 20, 5], 1500, #{ origin: [-20, 0, 0] });
assert(v.dtype == "float32" && v.shape == [4, 3, 2] && all(v == 1500));
assert(v.axes.map(|axis| axis.label + axis.unit) == ["xm", "ym", "zm"]);
assert_close(v.coords(0), [-20, -10, 0, 10]);
assert(model([2, 2], 1, false).dtype == "bool" && all(model([2, 2], 1, true)));
let model = model([2, 3], 1, [1, 2, 3]);
assert_close(model, [[1, 2, 3], [1, 2, 3]]);

// --- a cell is painted when its centre is inside, and the old model is kept
let air = model([120, 105], 0.002, 1);
let ground = air.paint_layer(0, 6, #{ bottom: 0.170 });
assert(all(air == 1) && all(ground[[.., 0..85]] == 6) && all(ground[[.., 85..105]] == 1));
assert(ground.axes == air.axes && ground.dtype == "float32");
let pipe = model([120, 105], 0.002, false).paint_disc([0.120, 0.080], 0.010, true);
let i = arange(120).reshape([120, 1]) + 0.5;
let k = arange(105) + 0.5;
assert(pipe.dtype == "bool" && sum(pipe) == 80 && all(pipe == (hypot(i - 60, k - 40) <= 5)));

// --- points on an outline are inside, however their coordinates round
let points = #{ samples: "points" };
let blank = model([21, 21], 0.1, 0);
assert(sum(blank.paint_disc([1, 1], 0.5, 1, points)) == 81, "Gauss's circle problem");
assert(sum(blank.paint_box([0.3, 2], [0.7, 0.6], 1, points)) == 5 * 15);
assert(sum(blank.paint_layer(0.3, 1, points + #{ bottom: 0.7 })) == 21 * 4);
assert(sum(model([11, 11, 11], 0.1, 0).paint_sphere([0.5, 0.5, 0.5], 0.3, 1, points)) == 123);

// --- layers follow a surface, and their values a gradient
let v = model([2, 2, 4], 10, 1);
assert_close(v.paint_layer([10, 30], 2)[[.., 1]], [[1, 2, 2, 2], [1, 1, 1, 2]]);
assert_close(v.paint_layer([[0, 10], [20, 90]], 2).sum(#{ axis: 2 }), [[8, 7], [6, 4]]);
assert_close(v.paint_layer(10, 100, #{ gradient: 2, bottom: [30, 20] })[[.., 0]], [[1, 110, 130, 1], [1, 110, 1, 1]]);
assert_close(v.paint_layer(12.5, 5, #{ smooth: true })[[0, 0]], [1, 4, 5, 5]);
let flat = model([3, 4], 10, 1);
assert(flat.paint_layer(10 + 0.5 * flat.coords(0), 2).axes == flat.axes);

// --- smooth shapes have their true areas and volumes
let smooth = #{ smooth: true };
let flat = model([30, 40], [0.1, 0.05], 0);
let solid = model([12, 14, 16], 0.25, 0);
assert_close(sum(flat.paint_box([0.33, 0.21], [1.27, 0.24], 1, smooth)) * 0.005, 0.94 * 0.03);
assert_close(sum(flat.paint_disc([1.43, 0.97], 0.71, 1, smooth)) * 0.005, PI() * 0.71 ** 2);
assert_close(sum(flat.paint_disc([1.43, 0.97], 0.01, 1, smooth)) * 0.005, PI() * 0.01 ** 2);
assert_close(sum(flat.paint_disc([0, 0], 0.71, 1, smooth)) * 0.005, PI() * 0.71 ** 2 / 4);
assert_close(sum(solid.paint_sphere([1.4, 1.7, 2.1], 1.1, 1, smooth)) / 64, 4 / 3 * PI() * 1.1 ** 3);
assert_close(sum(solid.paint_disc([1.4, 1.7, 2.1], 1.1, 1, smooth + #{ axis: "x", length: 1.3 })) / 64, PI() * 1.1 ** 2 * 1.3);

// --- each cell of a smooth shape is the mean of a finer model's
let fine = model([240, 240], 1 / 40, 2).paint_disc([2.7, 3.2], 2.1, 4).reshape([6, 40, 6, 40]).mean(#{ axis: [1, 3] });
let disc = model([6, 6], 1, 2).paint_disc([2.7, 3.2], 2.1, 4, #{ smooth: true });
assert(max(abs(disc - fine.to_list())) < 0.01 && disc[[2, 3]] == 4 && disc[[0, 0]] == 2);
let fine = model([48, 48, 48], 1 / 16, 0).paint_sphere([1.4, 1.7, 1.5], 1.2, 1).reshape([3, 16, 3, 16, 3, 16]);
let ball = model([3, 3, 3], 1, 0).paint_sphere([1.4, 1.7, 1.5], 1.2, 1, #{ smooth: true });
assert(max(abs(ball - fine.mean(#{ axis: [1, 3, 5] }).to_list())) < 0.01);

// --- a cylinder runs along y unless told otherwise
let solid = model([8, 8, 8], 1, false);
let disc = model([8, 8], 1, false).paint_disc([3, 5], 2, true).to_list();
assert(solid.paint_disc([3, 0, 5], 2, true)[[.., 7, ..]].to_list() == disc);
assert(solid.paint_disc([3, 5, 0], 2, true, #{ axis: 2 })[[.., .., 7]].to_list() == disc);

// --- origins, endless boxes, arrays as values, and arrays without axes
let v = model([4, 2], 1, 0, #{ origin: [500000, -1] });
assert_close(v.paint_box([500002, -INF()], [INF(), 0], 1), [[0, 0], [0, 0], [1, 0], [1, 0]]);
assert_close(v.paint_layer(0, arange(8).reshape([4, 2]))[[.., 1]], [1, 3, 5, 7]);
let plain = zeros([2, 2], #{ dtype: "int64" }).paint_layer(5, 2.5, #{ spacing: 5 });
assert_close(plain.paint_box([0, 0], [5, 5], 1), [[1, 2.5], [0, 2.5]]);

// --- a shape given in cells
model([100, 100], 0.002, 1).paint_disc([50, 50], 5, 4);
// error: the disc covers no cell of the model, whose centres run from 0.001 to 0.199, 0.001 to 0.199
// hint: not in cells

// --- a sheet between the centres
model([10, 10], 1, false).paint_box([2, 3], [8, 3], true);
// error: the box covers no cell

// --- a layer that ends above its top
model([10, 10], 1, 1).paint_layer(6, 2, #{ bottom: 3, smooth: true });
// error: the layer covers no cell

// --- an array without axes
zeros([10, 10]).paint_layer(3, 1);
// error: do not give the size of its cells
// hint: spacing

// --- a surface of another length
model([10, 10], 1, 1).paint_layer([3, 4], 2);
// error: `top` has shape [2], and the model has [10] columns
// hint: interp

// --- metal on a model of numbers
model([10, 10], 1, 1).paint_disc([5, 5], 2, true);
// error: holds numbers

// --- a number on a mask
model([10, 10], 1, false).paint_disc([5, 5], 2, 6);
// error: is a mask

// --- a smooth mask
model([10, 10], 1, false).paint_disc([5, 5], 2, true, #{ smooth: true });
// error: `smooth` needs a model of numbers

// --- a centre with too few coordinates
model([10, 10, 10], 1, 1).paint_sphere([5, 5], 2, 3);
// error: `centre` must be a point [x, y, z], not [5, 5]

// --- a shape that is not whole
model([10.5, 10], 1, 1);
// error: the shape counts cells

// --- a spacing is in the unit of the axes, as it is for the solvers
let axes = ["x", "y"].map(|label| #{ label: label, unit: "mm", origin: -4, step: 1 });
let rod = ones([4, 4]).with_axes(axes).paint_box([0, 0], [4, 4], 9, #{ spacing: 2 });
assert(sum(rod == 9) == 4 && rod.axes[1] == #{ label: "y", unit: "mm", origin: -4.0, step: 2.0 });
let part = ones([8, 8])[[4..8, 4..8]].paint_box([0, 0], [20, 20], 9, #{ spacing: 10 });
assert(sum(part == 9) == 4 && part.axes[0].origin == 0);

// --- a shape outside a model of tiny cells
model([10, 10], 1e-10, 1).paint_disc([1, 1], 1e-7, 2);
// error: centres run from 5e-11 to 9.5e-10

// --- a layer painted on points reflects sound from its stated depth, and on cells from half a cell above
let water = model([81, 61], 10, 1500);
let heard = |v, at| acoustic(v, #{ dt: 0.001 }).add_source([100, 100], ricker(12)).add_receivers(at).run(0.55).record();
let direct = heard.call(water, [[100, 100], [700, 100]]).data;
for painting in [["points", 400], ["cells", 395]] {
    let earth = water.paint_layer(400, 1600, #{ samples: painting[0], smooth: true });
    let echo = heard.call(earth, [100, 100]).data[0] - direct[0];
    // From 400 m, the echo travels as far as the direct wave to the second receiver.
    let depth = 400 + 750 * 0.001 * (argmax(echo) - argmax(direct[1]));
    assert(abs(depth - painting[1]) < 1.6, `${painting[0]}: ${depth}`);
}

// --- lists of numbers are one array, and lists of arrays are curves or panels
plot([[1, 2], [3, 4]], "a.png", #{ size: 200, titles: ["a matrix"] });
let x = linspace(1, 2, 5);
plot([x, x[0..3]], "a.png", #{ size: 200, x: [x, [1, 2, 3]], legend: ["a", "b"], style: ["o", "--"] });
plot([[x], [x, x]], "a.png", #{ size: 400, titles: ["one", "two"] });
plot([ones([3, 3]), #{ data: x, yscale: "log" }], "a.png", #{ size: 400, columns: 1 });

// --- x of another length
plot(ones([4]), "a.png", #{ x: [1, 2, 3] });
// error: `x` has shape [3], but curve 0 has shape [4]

// --- a legend for the columns of a table
plot(ones([50, 2]), "a.png", #{ legend: ["a", "b"] });
// error: `legend` lists 2 for 50 curves
// hint: transpose

// --- titles for curves
plot([ones([4]), ones([4])], "a.png", #{ titles: ["a", "b"] });
// error: the number of panels is 1
// hint: plot([[a], [b]], ..)

// --- a panel's option is misspelt
plot([#{ data: ones([4]), tittle: "a" }], "a.png");
// error: unknown key `tittle`
// hint: `title`

// --- the panel at fault is named
plot([ones([4, 4]), #{ data: ones([4]), ylim: [0, 1], yscale: "log" }], "a.png");
// error: panel 1: the limits of a logarithmic scale must be above zero

// --- curves along different units
let a = ones([4]);
plot([a.with_axes([#{ unit: "s" }]), a.with_axes([#{ unit: "Hz" }])], "a.png");
// error: one curve runs along s and another along Hz

// --- Matplotlib's spellings give the same pictures
let bytes = |path| read(path, #{ format: "raw", dtype: "uint8" });
let x = linspace(1, 2, 5);
plot(x, x * x, "a.png", #{ size: 200 });
plot(x * x, "b.png", #{ size: 200, x: x });
assert(all(bytes.call("a.png") == bytes.call("b.png")));
plot(outer(x, x), "a.png", #{ size: 200, cmap: "magma" });
plot(outer(x, x), "b.png", #{ size: 200, colormap: "magma" });
assert(all(bytes.call("a.png") == bytes.call("b.png")));

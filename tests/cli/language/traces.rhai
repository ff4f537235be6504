// --- properties
let t = traces(arange(6).reshape([3, 2]), #{ dt: 0.004, t0: -0.1 });
assert(t.len() == 3 && t.len == 3 && t.shape == [3, 2] && t.dt == 0.004 && t.t0 == -0.1);
assert(t.data[[2, 1]] == 5 && traces(ones([1, 2])).dt == ());

// --- selection
let t = traces(arange(4).reshape([4, 1]), #{ headers: #{ offset: [-300, 100, 200, -50] } });
fn rows(t) { t.data[[.., 0]].to_list() }
assert(t[1..3].rows() == [1, 2] && t[2..].rows() == [2, 3] && t[-2..].rows() == [2, 3] && t[0..=1].rows() == [0, 1]);
assert(t[-1].rows() == [3] && t[[3, 0, 3]].rows() == [3, 0, 3] && t[abs(t["offset"]) < 150].rows() == [1, 3]);
assert(t.sort_by("offset").rows() == [0, 3, 1, 2] && t.sort_by(["-offset"]).rows() == [2, 1, 3, 0]);
assert(concatenate([t[3], t[0..2]]).rows() == [3, 0, 1] && t[0..99].len() == 4);
assert(t[range(1, 4, 2)].rows() == [1, 3] && t[range(.., -1)].rows() == [3, 2, 1, 0]);

// --- headers keep map coordinates exactly
let t = traces(ones([2, 1])); let before = t;
t["sx"] = [6500000.25, 6500000.75]; t["sx"] += 1; t["cdp"] = 7; t["cdp"][1] = 8; t["mine"] = [0.5, 1];
assert(t["sx"].to_list() == [6500001.25, 6500001.75] && t["cdp"].to_list() == [7, 8] && t["mine"][0] == 0.5);
assert(before["sx"].sum() == 0);

// --- arithmetic keeps the left one's headers
let a = traces([[1, 2], [3, 4]], #{ dt: 1, headers: #{ cdp: [1, 2] } });
let b = traces(ones([2, 2]), #{ dt: 1, headers: #{ cdp: [8, 9] } });
assert_close(10 - 2 * a + b / 2, [[8.5, 6.5], [4.5, 2.5]]);
assert_close([a * [1, 10], a * [[1], [10]], sqrt(abs(-a)**2)], [[[1, 20], [3, 40]], [[1, 2], [30, 40]], a]);
assert((a - b)["cdp"].to_list() == [1, 2] && ([1, 1] * a).dt == 1 && max(a) == 4 && sum(a > 1) == 3);
assert_close([-a % 3, div(a, 2)], [[[2, 1], [0, 2]], [[0, 1], [1, 2]]]);
assert(type_of(a % 3) == "traces" && type_of(div(a, 2)) == "traces");

// --- time axes that differ
traces(ones([1, 2]), #{ dt: 0.004 }) + traces(ones([1, 2]), #{ dt: 0.002 })
// error: `+`: the time axes differ

// --- an array that does not match
traces(ones([3, 2])) * [1, 2, 3]
// error: does not match traces of shape [3, 2]
// hint: reshape([-1, 1])

// --- an unknown header
traces(ones([1, 2]))["ofset"]
// error: unknown header `ofset`
// hint: `offset`

// --- an unknown property
traces(ones([1, 2])).date
// error: `date`
// hint: `.data`

// --- the interval does not turn into a header
let t = traces(ones([1, 2]), #{ dt: 0.004 });
t.dt = 0.002;
// error: `.dt` cannot be changed

// --- an assignment to the samples is not lost in silence
let t = traces(ones([1, 2]));
t.data[0] = 0;
// error: `.data` cannot be changed

// --- nor is one to a selection
let t = traces(ones([2, 2]));
t[0]["sx"] = 5;
// error: a selection of traces cannot be assigned to

// --- a file can be written over while it is read
traces([[1, 2], [3, 4]], #{ dt: 0.004, headers: #{ cdp: [2, 1] } }).write("t.sgy");
read("t.sgy").sort_by("cdp").write("t.sgy");
read("t.sgy").data.write("t.npy");
assert_close(read("t.npy"), [[3, 4], [1, 2]]);
assert(read("t.sgy", #{ headers: #{ iline: 21, other: [21, "int32"] } })["iline"].to_list() == [1, 2]);
assert(read(["t.sgy", "t.sgy"])["file"].unique().len() == 2);

// --- traces of traces keep what the options leave
let t = traces(ones([2, 5]), #{ dt: 0.004, headers: #{ sx: [10, 20], gx: 7 } });
let later = traces(t, #{ t0: 0.1, headers: #{ gx: [30, 40] } });
assert(later.t0 == 0.1 && later.dt == 0.004 && t.t0 == 0 && sum(later.data) == 10);
assert_close(later["gx"] - later["sx"], [20, 20]);

// --- a static of a nanosecond is not rounded away in silence
let t = traces(zeros([2, 5]), #{ dt: 0.004 });
t["tstat"] = 1e-9;
t.write("static.sgy");
// warning: rounded `tstat`

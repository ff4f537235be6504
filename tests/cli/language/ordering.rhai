// --- a seed fixes the values, and without one they move on
let seeded = |seed| rand(8, #{ seed: seed });
assert(all(seeded.call(0) == seeded.call(0)) && all(seeded.call(0) != seeded.call(1)));
let first = rand(8);
assert(all(first != rand(8)) && all(first != seeded.call(0)) && type_of(randn()) == type_of(0.5));
assert(all(randn([2, 4], #{ seed: 3 }).ravel()[..5] == randn(5, #{ seed: 3 })) && rand([0, 3]).shape == [0, 3]);

// --- random integers
rand(3, #{ dtype: "int64" })
// error: real or complex, not int64
// hint: astype

// --- too many random numbers
randn([1e6, 1e6])
// error: memory is limited

// --- axes stay true
let a = rand([3, 4]).with_axes([#{ label: "x", step: 10 }, #{ label: "time", unit: "s", origin: 1, step: 0.5 }]);
let time = a.axes[1];
assert(a.T.axes[0] == time && a.T.shape.len() == 2 && a.T[0].len() == 3 && a.T.T.sum() == a.sum());
for kept in [cumsum(a, #{ axis: 1 }), sort(a, #{ axis: 0 }), take(a, [2, 0]), roll(a, 1), gradient(a)[0], tile(a, 2),
             median(a, #{ axis: 0 }), stack([a, a]), vstack([a, a]), squeeze(a[0..1]), expand_dims(a, 1)] {
    assert(kept.axes[-1] == time);
}
assert(sort(a).axes[1].unit == "" && interp(a, [0, 1], [5, 6]).axes == a.axes);
assert_close(pad(a, 1).coords(1), [0.5, 1, 1.5, 2, 2.5, 3]);
assert_close(diff(a).coords(1), [1.25, 1.75, 2.25]);
assert_close(flip(a).coords(1), [2.5, 2, 1.5, 1]);
assert_close(repeat(a[0][..2], 2).coords(0), [1, 1.25, 1.5, 1.75]);
assert_close(histogram([0, 4], #{ bins: 2 })[0].coords(0), [1, 3]);
assert(meshgrid(a.coords(0), a.coords(1))[0].axes == a.T.axes);

// --- a transpose is not assigned to in silence
let a = zeros([2, 3]);
a.T[0] = 1;
// error: `.T` cannot be changed

// --- lists, numbers and traces serve as arrays
let t = traces([[3, 1, 2], [0, 5, 4]], #{ dt: 0.004 });
assert_close(sort(t), sort([[3, 1, 2], [0, 5, 4]]));
assert(median(t) == 2.5 && median(7) == 7 && cumsum(7).to_list() == [7] && flip(7) == 7);
assert(sort([2, 1], #{ axis: 0 }).dtype == "int64" && sort([[2], [1]], |a, b| a[0] - b[0]) == [[1], [2]]);
assert_close([pad([1, 2], 1), pad([1, 2], 1, #{}), [1, 2].pad(1, #{ mode: "edge" })], [[0, 1, 2, 0], [0, 1, 2, 0], [1, 1, 2, 2]]);
assert(pad([], 1, #{ x: 1 }) == [#{ x: 1 }] && pad([#{}], 2, #{}).len() == 2 && pad([], 1, ()) == [()]);

// --- indexed assignment reaches no copy, and the last of two values stays
let a = arange(4.0); let copy = a;
a[array([1, 1, -1])] = [7, 8, 9];
assert_close([a, copy], [[0, 8, 2, 9], [0, 1, 2, 3]]);
try { a[array([0, 4])] = 5; } catch {}
assert(a[0] == 0);

// --- a position that is outside
take(ones([2, 3]), [0, -4], #{ axis: 1 })
// error: index -4 is outside axis 1 of an array of shape [2, 3]

// --- too many values for a mask
let a = arange(4);
a[a > 1] = [1, 2, 3];
// error: cannot assign values of shape [3] to a part of shape [2]

// --- an array is not sorted by a closure
sort(arange(3), |a, b| b - a)
// error: only a plain list
// hint: flip

// --- a percentage given to quantile
quantile(arange(3), 95)
// error: `q` must be from 0 to 1, not 95
// hint: percentile

// --- the median of nothing
median([])
// error: no values

// --- integers that overflow
cumprod(arange(1, 30))
// error: too large for int64

// --- picks out of order
interp(1, [0, 2, 1], [5, 6, 7])
// error: `xp` must rise, but goes from 2 to 1 at position 2

// --- a curve with a value missing
interp(1, [0, 1, 2], [5, 6])
// error: `xp` of shape [3] does not match `fp` of shape [2]

// --- a histogram with no range
histogram([1, 0.0 / 0.0])
// error: no finite range
// hint: range

// --- too many bins
histogram([1], #{ bins: 1e15 })
// error: memory is limited

// --- joining shapes that do not match
concatenate([ones([2, 3]), ones([2, 4])])
// error: concatenate: shapes [2, 3] and [2, 4] do not match

// --- stacking a list of traces
stack([traces(ones([2, 3]))])
// error: must be an array, not traces
// hint: t.data

// --- a misspelt option of pad
pad([1, 2], 3, #{ mod: "edge" })
// error: unknown
// hint: mode

// --- a margin that the type cannot hold
pad(arange(3), 1, #{ constant_values: 0.5 })
// error: cannot hold 0.5

// --- sizes past the memory are refused before anything is made
let refused = 0;
let a = ones([2, 2]);
for make in [|| pad(a, 1e9), || pad(a, 1e18, #{ mode: "wrap" }), || tile(a, [1e18, 1e18]), || repeat(a, 1e18),
             || repeat(a, [1e18, 1], #{ axis: 0 }), || eye(1e10), || diag([1], #{ k: -9e18 }), || hanning(1e15)] {
    try { make.call(); } catch (error) { if "memory is limited" in error.message { refused += 1; } }
}
assert(refused == 8);

// --- a random shape as separate lengths
assert(rand(3, 4).shape == [3, 4] && randn(2, 3, 4, 5).shape == [2, 3, 4, 5]);
assert_close(randn(3, 4, #{ seed: 1 }), randn([3, 4], #{ seed: 1 }));

// --- a mode in place of the options is not an item to fill a list with
pad([1, 2, 3], 2, "edge")
// error: pad: `options` must be a map, not a string
// hint: mode: "edge"

// --- a diagonal as an argument or an option
assert_close(diag([5], 1), [[0, 5], [0, 0]]);
assert_close(diag([5], #{ k: 1 }), [[0, 5], [0, 0]]);

// --- a diagonal given both ways
diag([5], 1, #{ k: -1 })
// error: diag: `k` is given twice

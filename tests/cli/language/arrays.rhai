// --- operators, with a number on either side
let a = array([1.0, 2, 4]);
assert_close([a + 1, 1 - a, 2 * a, 4 / a, a**2, 2**a, a % 3, -a],
    [[2, 3, 5], [0, -1, -3], [2, 4, 8], [4, 2, 1], [1, 4, 16], [2, 4, 16], [1, 2, 1], [-1, -2, -4]]);
assert((a * 0.5).dtype == "float32" && (a * [1.0, 2, 3]).dtype == "float32");
assert_close(arange(3) / 2, [0, 0.5, 1]);

// --- all six comparisons, on both sides
let a = arange(3);
assert_close([a == 1, a != 1, a < 1, a <= 1, a > 1, a >= 1], [1 == a, 1 != a, 1 > a, 1 >= a, 1 < a, 1 <= a]);
assert((a >= 1).to_list() == [false, true, true] && (a == [0, 5, 2]).to_list() == [true, false, true]);
assert((a > 0 & a < 2).to_list() == [false, true, false] && (!(a > 0) | a > 1).to_list() == [true, false, true]);
assert(a != () && !(a == ()));

// --- a comparison with something else is not just false
"a" == ones(2)
// error: `==` cannot take a string and an array

// --- shapes that do not match
ones([2, 3]) + ones(2)
// error: `+`: shapes [2, 3] and [2] do not match
// at: +

// --- indexing
let a = arange(12).reshape([3, 4]);
assert(a[1][2] == 6 && a[[1, 2]] == 6 && a[-1][-1] == 11 && a[2.0][0] == 8);
assert(a[[.., 1]].to_list() == [1, 5, 9] && a[[0, 1..-1]].to_list() == [1, 2] && a[[0, 2..]].to_list() == [2, 3]);
assert(a[[0, 1..=2]].to_list() == [1, 2] && a[[0, 2..=-1]].to_list() == [2, 3] && a[..2].shape == [2, 4]);
assert(a[a > 9].to_list() == [10, 11] && a[array([2, 0])][[.., 0]].to_list() == [8, 0]);

// --- assignment reaches the variable and no copy of it
let a = zeros([2, 2]); let copy = a; let holder = #{ a: a };
a[0][1] = 3; a[[.., 0]] += 1; a[a > 2] *= 2; holder.a[1] = [7, 8];
assert_close([a, holder.a], [[[1, 6], [1, 0]], [[0, 0], [7, 8]]]);
a /= 2;
assert(a.sum() == 4 && copy.sum() == 0);

// --- also when a closure shares the variable
let a = zeros(2); let first = || a[0];
a[0] = 2; a += 1;
assert(first.call() == 3 && a.sum() == 4 && a.shape == [2]);

// --- reading a constant changes nothing
const A = ones([2, 2]);
assert(A[0].sum() == 2 && A.shape.len() == 2 && A.axes[0].keys().len() == 4 && A.dtype.len() == 7);
A[0] = 2;
// error: constant

// --- a property is not changed in silence
let a = ones(4);
a.axes[0].step = 2;
// error: `.axes` cannot be changed
// hint: with_axes

// --- an index with a fraction
ones(3)[3 / 2]
// error: must be an integer, not 1.5
// hint: div(a, b)

// --- a slice moves the origin
let a = zeros(5).with_axes([#{ label: "time", unit: "s", step: 0.5 }]);
assert(a[2..].axes == [#{ label: "time", unit: "s", origin: 1.0, step: 0.5 }]);

// --- axes for another shape
zeros([2, 2]).with_axes([#{ step: 2 }])
// error: has 2 axes, not 1

// --- for goes through the first axis
for row in [[1, 2], [3, 4]].array() { print(row.sum()); }
for (value, index) in unique([5, 5]) { print(`${index}: ${value}`); }
// prints: 3
// prints: 7
// prints: 0: 5

// --- a list with something else in it
array([1, "two"])
// error: `values` must hold only numbers, but holds a string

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

// --- a range with a step is a slice
let a = arange(8).with_axes([#{ origin: 1, step: 0.5 }]);
assert(a[range(0, 8, 2)].to_list() == [0, 2, 4, 6] && a[range(1, -1, 3)].to_list() == [1, 4]);
assert(a[range(.., 3)].to_list() == [0, 3, 6] && a[range(5.., 2)].to_list() == [5, 7] && a[range(4, 2, 1)].len() == 0);
assert(a[range(.., -3)].to_list() == [7, 4, 1] && a[range(6, 2, -2)].to_list() == [6, 4]);
assert(a[range(2, -1, -1)].to_list() == [2, 1, 0] && a[range(2.., -1)].to_list() == [2, 1, 0]);
assert_close([a[range(2, 8, 2)].coords(0), a[range(.., -3)].coords(0)], [[2, 3, 4], [4.5, 3, 1.5]]);
let b = zeros([2, 4]);
b[[1, range(0, 4, 2)]] = [5, 6]; b[range(0, 2, 2)] += 1;
assert_close(b, [[1, 1, 1, 1], [5, 0, 6, 0]]);

// --- and still counts
let seen = [];
for each in [range(0, 5, 2), range(3, 0, -2), range(1..3, 1), range(2, 2, 1), range(0, 5, -1)] {
    for i in each { seen.push(i); }
}
for i in range(9223372036854775806, 9223372036854775807, 5) { seen.push(-1); }
assert(seen == [0, 2, 4, 3, 1, 1, 2, -1] && type_of(range(0, 5, 2)) == "range");
print(range(0, 5, 2));
range(0, 5, 0)
// prints: range(0, 5, 2)
// error: the step is zero

// --- a slice with a quotient for its end
ones(5)[range(0, 5 / 2, 2)]
// error: cannot be indexed by a range of floats
// hint: div(a, b)

// --- a chain of comparisons is not a mask that is true everywhere
let a = arange(9);
assert(sum(1 < a & a < 5) == 3 && sum((1 < a) < 1) == 2 && all((1 < a) == (a > 1)));
assert(a[if 1 < 2 { 3 } else { 4 }] < 5 && [1 < 2, 3 < 4].len() == 2);

// --- it is refused
let a = arange(9);
1 < abs(a[1..]) * 2 -1 <= 5
// error: comparisons cannot be chained
// hint: &

// --- an array is not just absent from a list
arange(5) in [3, 4]
// error: a list cannot be searched for an array
// hint: |

// --- in JSON an array is a list
print(#{ a: [arange(2)], b: #{ c: ones([1, 1]) }, r: range(0, 4, 2) }.to_json());
// prints: {"a":[[0,1]],"b":{"c":[[1.0]]},"r":"range(0, 4, 2)"}

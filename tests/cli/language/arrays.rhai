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

// --- an expression sees the values as they were on its line
let a = arange(4.0) * 1;
let doubled = a * 2; let tail = a[1..]; let column = a.reshape([-1, 1]); let kept = a.copy();
a[1] = 9; a[a > 2] = -1; a += 1; tail[0] = 7;
assert_close([a, doubled, column[[.., 0]], kept], [[1, 0, 3, 0], [0, 2, 4, 6], [0, 1, 2, 3], [0, 1, 2, 3]]);
assert_close(tail, [7, 2, 3]);

// --- an assignment reads all of its value before it writes
let a = arange(5.0); a[1..] = a[..-1];
let b = arange(5.0); b[..] = b[range(.., -1)];
let c = arange(5.0); c[1..3] += c[..2];
assert_close([a, b, c], [[0, 0, 1, 2, 3], [4, 3, 2, 1, 0], [0, 1, 3, 3, 4]]);
let m = arange(4.0).reshape([2, 2]); let first = m[0];
m[0] = m[1]; m[1] = first; m += m.T;
assert_close(m, [[4, 3], [3, 2]]);

// --- a parameter and a loop's variable are copies
fn changed(a) { a[0] = 5; a }
let a = ones([2, 2]);
for row in a { row[0] = 5; }
assert(changed(a).sum() == 12 && a.sum() == 4);

// --- time steps with swapped arrays, recorded in a list
// At a Courant number of 1, a pulse moves one cell a step.
let before = zeros(40); let now = zeros(40); let record = [];
before[1] = 1; now[2] = 1;
for step in 0..30 {
    let next = zeros_like(now);
    next[1..-1] = now[2..] + now[..-2] - before[1..-1];
    before = now; now = next;
    record.push(now[10..12] * 2);
}
assert(now.argmax() == 32 && now.sum() == 1 && record.len() == 30);
assert_close([record[6], record[7], record[8], record[9]], [[0, 0], [2, 0], [0, 2], [0, 0]]);

// --- a part keeps its axes in a list, and a constant list takes none
let a = arange(9).with_axes([#{ step: 0.5 }]);
let parts = []; let count = || parts.len();
parts.push(a[2..4]); parts.push(a[..0]);
assert(count.call() == 2 && parts[0].axes[0].origin == 1 && parts[1].shape == [0]);
print("kept");
const NONE = [];
NONE.push(a);
// prints: kept
// error: constant

// --- only an assignment to a part keeps the type
let a = ones(2); let b = ones(2);
a += arange(2); b[..] += arange(2);
assert(a.dtype == "float64" && b.dtype == "float32" && all(+a == b));

// --- nor does it drop a fraction
let a = arange(3);
a[..] /= 2;
// error: int64 cannot hold 0.5

// --- a list of bools is not a mask
ones(2)[[true, false]]
// error: must be an integer or a range of integers, not a bool
// hint: array([true, false])

// --- empty arrays
let a = zeros([0, 3]);
assert((a + ones(3)).shape == [0, 3] && a.sum() == 0 && isnan(a.mean()) && a.all() && a.max(#{ axis: 1 }).len() == 0);
a.max()
// error: has no values to choose from

// --- evenly spaced values
assert_close(logspace(0, 3, 3, #{ endpoint: false }), [1, 10, 100]);
assert(linspace(2, 3, 0, #{ endpoint: false }).len() == 0 && linspace(2, 3, 1, #{ endpoint: false })[0] == 2);
assert(linspace(-5, 0, 4, #{ dtype: "int64" }).to_list() == [-5, -4, -2, 0]);
assert(arange(-9000000000000000000, 9000000000000000001, 9000000000000000000)[2] == 9000000000000000000);
assert(arange(300001).sum() == 45000150000 && all(linspace(0, 300000, 300001) == arange(300001)));

// --- integers stay integers
assert(round(array([5, 15, 26]), -1).to_list() == [0, 20, 30] && type_of(round(1234, -2)) == type_of(1));
for result in [round(arange(3), 2), round(arange(3), -1), nan_to_num(arange(3))] { assert(result.dtype == "int64"); }

// --- nan_to_num keeps the precision, and mends both parts
let odd = ln([0, -1]);
assert(nan_to_num(odd)[0] < -1e308 && isfinite(nan_to_num(odd.astype("float32"))[0]));
assert(all(nan_to_num(complex(odd, 2), #{ neginf: -9 }) == complex([-9, 0], 2)));

// --- a complex number is shown as a number
print(`z = ${complex(1, -2)}`);
print([complex(ones(2), 0.1)[0]]);
// prints: z = 1-2j
// prints: [1+0.1j]

// --- a joined axis goes on only where the pieces are spaced alike
let a = ones(3).with_axes([#{ unit: "s", origin: 1, step: 0.5 }]);
assert_close(concatenate([a, a, zeros(2)]).coords(0)[-1], 4.5);
assert(concatenate([a, a[range(.., 2)]]).axes == zeros(1).axes);

// --- lengths one by one, and the floats that have no digits
assert(arange(6).reshape(2, -1).shape == [2, 3] && arange(6).reshape(1, 2, 3, 1).ndim == 4);
assert(nanmax([1, NAN()]) == 1 && all(isinf(ones(2) * INF())));

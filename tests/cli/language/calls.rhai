// --- a script's function chains as a method
fn scale(x, k) { x * k }
fn shown(x) { `<${x}>` }
assert(3.scale(2).scale(5) == 30 && `${3.scale(2)}` == "6");
assert([1, 2].map(|x| x.scale(2).shown()) == ["<2>", "<4>"]);

// --- the number of arguments picks the function
fn f(x) { "one" }
fn f(x, k) { `two ${x} ${k}` }
assert(1.f() == "one" && 1.f(2) == "two 1 2" && f(1, 2) == "two 1 2");

// --- a surplus argument does not bind as the first
fn f(x) { x }
1.f(2)
// error: `f` cannot be called with (an integer, an integer)
// hint: f(x)
// at: f

// --- a script's function wins in both forms
fn sum(a) { "mine" }
fn len(a) { "mine" }
fn migrate(a, b) { "mine" }
assert(sum(ones(2)) == "mine" && ones(2).sum() == "mine" && [1].len() == "mine" && 1.migrate(2) == "mine");
assert(ones(2).len == 2 && ones(2).mean() == 1);

// --- and when it is passed by name
fn mean(a) { "mine" }
fn minimum(a, b) { `${a} ${b}` }
assert([[1, 2]].map(mean) == ["mine"] && [1, 2].reduce(minimum, 0) == "0 1 2");
assert(mean([1, 3], #{}) == 2 && [1].mean() == "mine");

// --- with another number of arguments the built-in is still there
fn push(a, b, c) { "mine" }
let list = [];
list.push(1);
assert(list == [1] && list.push(1, 2) == "mine");

// --- a function changes nothing that it is given
fn spoil(a) { a[0] = 9; a }
let a = zeros(2); const LIST = [0];
assert(a.spoil()[0] == 9 && spoil(a)[0] == 9 && a[0] == 0 && LIST.spoil() == [9] && LIST == [0]);

// --- methods written with this, and a map's own members, work as in Rhai
fn double() { this *= 2; }
fn area(w, h) { "free" }
let x = 2; x.double();
let shape = #{ w: 3, area: |h| this.w * h };
assert(x == 4 && shape.area(2) == 6 && 3.area(2) == "free");

// --- a method reaches constants, and recurses
const K = 10;
fn add(x) { x + global::K }
fn factorial(n) { if n < 2 { 1 } else { n * (n - 1).factorial() } }
assert(1.add() == 11 && 20.factorial() == 2432902008176640000);

// --- sort and pad give new lists
let list = [3, 1.5, 2];
assert(list.sort() == [1.5, 2, 3] && sort(list) == [1.5, 2, 3] && list.pad(4, 0) == [3, 1.5, 2, 0]);
assert(list.sort(|a, b| b - a) == [3, 2, 1.5] && list.sort_by(|a, b| a - b) == [1.5, 2, 3]);
assert(list == [3, 1.5, 2] && sort(["b", "a"]) == ["a", "b"] && "a".pad(3, '.') == "a..");
assert(is_nan(sort([0.0 / 0.0, 2, 1])[2]));

// --- a comparison that contradicts itself loses nothing
assert(arange(100).to_list().sort(|a, b| (a * 7 + b) % 3 - 1).sort() == arange(100).to_list());

// --- an error in a comparison keeps its place
[1, 2].sort(|a, b| a / 0)
// error: division by zero
// at: /

// --- lists join, and are arrays to everything else
assert([1] + [2] == [1, 2] && [1] != 1);
assert_close([1, 2] * 2 - [1, 1] + 1, [2, 4]);
assert_close(sqrt([4, 9]), -[-2, -3]);
assert(sum([1, 2, 3] > 1) == 2);

// --- options may be left out, empty or ()
assert(ones(2).sum() == 2 && ones(2).sum(#{}) == 2 && ones(2).sum(#{ axis: () }) == 2);
assert(arange(3, #{ dtype: "float64" }).dtype == "float64" && arange(1, 3, #{}).len() == 2);

// --- an unknown option
ones(2).sum(#{ axes: 0 })
// error: sum: unknown option `axes`
// hint: did you mean `axis`?

// --- options that are not a map
ones(2).sum(0)
// error: the options must be a map, not an integer
// hint: sum(array, [options])

// --- an option of the wrong type
synthetic_survey(#{ fold: 2.5 })
// error: `fold` must be an integer that is not negative, not 2.5

// --- a missing key is an error, and get asks for it
let m = #{ aperture: 1 };
assert((m.get("dip") ?? 3) == 3);
m.apertur
// error: this map has no `apertur`
// hint: did you mean `aperture`?

// --- errors are caught and thrown as maps
try { zeros(-1) } catch (error) { print(error.message); }
throw #{ message: "no picks", hint: "pick some" };
// prints: zeros: `shape` must be an integer that is not negative, not -1
// error: no picks
// hint: pick some

// --- a closure that uses its method's receiver
let list = [1, 2];
list.map(|x| list.len())
// error: a closure uses the value that its method was called on
// hint: f(value, ..)
// at: map

// --- and what that hint says to do
let list = [1, 2];
assert(map(list, |x| list.len()) == [2, 2]);

// --- assert
assert(1 > 2, "one is small");
// error: assert: one is small

// --- assert_close on numbers
assert_close(1.001, 1);
// error: 1.001 is not close to 1

// --- assert_close is relative, however small the values
assert_close(2e-19, 1e-19);
// error: the relative difference is 1,

// --- assert_close on NaN
assert_close([0.0 / 0.0], [0.0 / 0.0]);
// error: the relative difference is NaN

// --- assert_close on infinity
assert_close(1, 1.0 / 0);
// error: is not close to

// --- assert_close on shapes
assert_close(ones([2, 1]), ones(2));
// error: the shape is [2, 1], not [2]

// --- a last parameter named options may be left out
fn scaled(x, options) { x * options.with_defaults(#{ gain: 2 }).gain }
fn count(opts) { opts.len() }
assert(scaled(1) == 2 && 1.scaled() == 2 && 1.scaled(#{ gain: 3 }) == 3 && 1.scaled(#{ gain: () }) == 2);
assert(count() == 0);
1.scaled(#{ gian: 3 })
// error: scaled: unknown option `gian`
// hint: did you mean `gain`?
// at: scaled

// --- a closure's parameters are not arguments
fn sum(a, f) { f.call(a, 1) }
assert(sum(1, |a, b| a + b,) == 2 && 1.sum(|a, b| a | b) == 1 && sum([1 | 2, 4]) == 7);

// --- a variable may have a function's name
fn max(max) { let sum = max; #{ max: sum }.max }
fn sum(list) { list.map(max) }
fn later() { [[1]].map(|list| list.map(last)) }
fn last(x) { -x }
let sum = 2;
assert(sum([sum]) == [2] && later() == [[-1]] && Fn("max").call(3) == 3);
print(max);
// prints: Fn(max)

// --- the library keeps its own functions, whatever the script defines
fn norm(a, b) { "mine" }
fn count_of(a) { "mine" }
fn ptp(a) { "mine" }
assert(rms([2, -2]) == 2 && [3].rms() == 3 && ptp(1) == "mine" && ptp([1, 4], #{}) == 3);

// --- an error in the library is shown at the call
[1, 2].rms(#{ axis: 3 })
// error: rms: norm:
// at: rms

// --- the library's own refusals too
polyfit([1, 2], [1, 2], 2)
// error: polyfit: the degree must be
// at: polyfit

// --- a wrong call of a library function lists its signature
polyval(1)
// error: `polyval` cannot be called with (an integer)
// hint: polyval(coefficients, x)

// --- the library's private functions are its own
count_of(1)
// error: unknown function `count_of`

// --- a map's member changes its map, whatever else has that name
fn bump(x) { x.n = 100; x.n }
let counter = #{ n: 0, bump: || this.n += 1, rms: |k| this.n += k };
let all = [counter];
counter.bump(); counter.rms(10); all[0].bump();
assert(counter.n == 11 && all[0].n == 1);

// --- a function that is called on a map gets a copy
fn bump(x) { x.n += 1; x.n }
let plain = #{ n: 0 };
const FIXED = #{ n: 5 };
let sees = || plain.n;
assert(plain.bump() == 1 && FIXED.bump() == 6 && sees.call() == 0 && plain.n == 0 && FIXED.n == 5);

// --- a name that is computed means what it would if it were written
fn abs(x) { "mine" }
let results = ["abs", "rms", "sqrt"].map(|name| Fn(name).call(4));
assert(results == ["mine", 4.0, 2.0] && Fn("ab" + "s").call(1) == "mine" && Fn(abs.name).name == "abs");
Fn("no" + "thing").call()
// error: unknown function `nothing`

// --- a function that is passed on may be called without its options
fn scaled(x, options) { x * options.with_defaults(#{ by: 2 }).by }
let inside = || [3].map(scaled);
assert([1, 2].map(scaled) == [2, 4] && inside.call() == [6] && scaled.call(1, #{ by: 5 }) == 5);
assert([[2, -2]].map(Fn("rms")) == [2.0]);
print(scaled);
// prints: Fn(scaled)

// --- a variable hides a function only where it is in scope
fn abs(x) { 7 }
let first = [1].map(|abs| abs + 1);
{ let abs = 0; }
for abs in [1] { first += abs; };
let abs = first.map(abs);
assert(abs == [7, 7]);

// --- a bar after a literal does not start a closure
fn abs(a, b) { [a, b] }
let no = false;
assert(abs(true | no, no | no) == [true, false]);

// --- a built-in is passed with Fn
[1].map(abs)
// error: unknown variable `abs`
// hint: Fn("abs")

// --- a caught error has only names that a user knows
fn abs(x) { x.nope() }
try { if ones(2) {} } catch (error) { print(error.message); assert(error.hint == ()); }
try { 1.abs() } catch (error) { print(`${error.function}: ${error.message}`); }
try { 1.abs(2, 3) } catch (other) { assert(!other.to_json().contains("__")); }
// prints: Data type incorrect: an array (expecting bool)
// prints: abs: Function not found: nope (i64)

// --- a map that holds a closure over itself has a JSON text
let m = #{};
let f = || m;
m.f = f;
print(m.to_json());
// prints: {"f":"a closure"}

// --- exit ends a script from inside a closure, and cannot be caught
try { [1].map(|x| exit()); } catch { print("caught"); }
print("went on");

// --- a doc comment is for a function
/// The floor.
const K = 1;
// error: doc-comment
// hint: any other comment

// --- linked names are not listed
get_fn_metadata_list();
// error: `get_fn_metadata_list` is not available

// --- there are no byte strings
"ab".to_blob();
// error: `to_blob` is not available

// --- a string is not taken for a function
fn near(x) { true }
[1].map("near");
// error: `map` takes a function, not a string
// hint: list.map(f)

// --- nor by any other function of lists
let calls = [
    |a| a.all("abs"), |a| a.dedup("min"), |a| a.drain("abs"), |a| a.filter("abs"), |a| a.retain("abs"),
    |a| a.some("abs"), |a| a.sort("min"), |a| a.reduce("min"), |a| a.reduce("min", 0),
    |a| a.reduce_rev("min"), |a| a.reduce_rev("min", 0),
];
for attempt in calls {
    let message = "";
    try { attempt.call([1, 2]); } catch (error) { message = error.message; }
    assert(message.contains("takes a function, not a string"), message);
}

// --- a list is searched for a string that names a function
let names = ["cdp", "abs", 3, "abs", 'x'];
print([names.index_of("abs"), names.index_of("abs", 2), names.index_of("abs", -2), names.index_of("abs", -9)]);
print([names.index_of("abs", 4), names.index_of("3"), names.index_of("x"), [1, 2].index_of("is_even"), names.len()]);
// prints: [1, 3, 3, 1]
// prints: [-1, -1, 4, -1, 5]

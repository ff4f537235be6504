// --- division never truncates
assert(1 / 2 == 0.5 && -7 / 2 == -3.5);
assert(type_of(6 / 2) == "i64" && 6 / 2 == 3);
assert(div(7, 2) == 3 && type_of(div(7, 2)) == "i64" && div(7.5, 2) == 3.0);
let x = 7; x /= 2;
assert(x == 3.5);
let list = [1, 8]; list[0] /= 4; list[1] /= 4;
assert(list == [0.25, 2]);
const HALF = 1 / 2;
assert(HALF == 0.5);

// --- the one quotient that overflows is a float
assert((-9223372036854775807 - 1) / -1 == 2.0**63);

// --- an integer divided by zero
1 / 0
// error: division by zero
// at: /

// --- floats divide by IEEE rules
assert(1.0 / 0 > 1e308 && is_nan(0.0 / 0.0));

// --- a remainder has the divisor's sign, for numbers as for arrays
for a in [-7, 7, -7.5] {
    for b in [3, -3] {
        assert(div(a, b) * b + a % b == a);
        assert(a % b == (array([a]) % b)[0]);
    }
}
assert(-7 % 3 == 2);

// --- floats compare exactly
assert(1.6e-19 > 0.0 && 1.6e-19 > 0 && 0 < 1.6e-19 && 1.6e-19 != 0 && !(1.6e-19 <= 0.0) && !(0.0 >= 1e-300));
assert(0.1 + 0.2 != 0.3 && !(0.1 + 0.2 in [0.3]) && [1e-20] != [0.0]);
assert(1 == 1.0 && 1.0 / 0 == 1.0 / 0 && max(1e-20, 0) == 1e-20);
let nan = 0.0 / 0.0;
assert(nan != nan && !(nan == nan) && !(nan < 1) && !(nan >= 1));

// --- powers
assert(2**-1 == 0.5 && 2**10 == 1024 && 10**20 == 1e20 && 4**0.5 == 2 && 2**3**2 == 512);
let x = 2; x **= -2;
assert(x == 0.25);

// --- a minus sign that is not ambiguous
let x = 3; let a = [3];
assert((-x)**2 == 9 && -(x**2) == -9 && 1 - x**2 == -8 && 1 -x**2 == -8 && 1-2**2 == -3);
assert(a[0] - x**2 == -6 && abs(x) - x**2 == -6 && -x * x**2 == -27 && PI() - x**2 < 0);
print("-x**2"); /* -x**2 */
// prints: -x**2

// --- minus before a power is refused before anything runs
print("started");
let x = 3;
exp(-x**2)
// error: a minus sign before a power is ambiguous
// hint: -(x**2)
// at: -

// --- with a literal
-2**2
// error: a minus sign before a power

// --- with a float literal and spaces
1 + - 2.5 ** 2
// error: a minus sign before a power

// --- with brackets after the sign
let x = 3; -(x + 1)**2
// error: a minus sign before a power

// --- with a chain of calls and indexes
let m = #{ a: [1] }; -m.a[0].abs()**2
// error: a minus sign before a power

// --- inside an interpolation
let x = 3; `${-x**2}`
// error: a minus sign before a power

// --- after an interpolation
let x = 3; `${x} " ${`${x}`}`; -x**2
// error: a minus sign before a power

// --- in a function, after a block
fn f(x) { if x > 0 { return 1; } -x**2 }
// error: a minus sign before a power

// --- in a switch arm
switch 1 { 1 => -2**2 }
// error: a minus sign before a power

// --- eval would escape that check
eval("-2**2")
// error: `eval` is not available

// --- a caret is not a power
2^3
// error: `^` is not a power
// hint: **

// --- nor for floats
let x = 2.0; x ^= 3;
// error: `^` is not a power

// --- nor for arrays
ones(2)^2
// error: `^` is not a power

// --- log of a float
log(100.0)
// error: which logarithm
// hint: ln(x) or log10(x)

// --- log of anything else
100.log()
// error: which logarithm

// --- an integer serves as a float
assert(sqrt(4) == 2 && exp(0) == 1 && ln(1) == 0 && sin(0) == 0 && tan(0) == 0 && cosh(0) == 1);
assert(hypot(3, 4) == 5 && hypot(3.0, 4) == 5 && floor(3) == 3 && !is_nan(1));
assert_close([atan(1, 1), to_radians(45), log(8, 2)], [PI() / 4, PI() / 4, 3]);
let total = 0;
for x in range(0, 1, 0.25) { total += x; }
for x in range(0, 1.5, 1) { total += x; }
assert(total == 2.5);

// --- plain numbers and lists keep double precision
assert(minimum(0.1, 0.2) == 0.1 && where(true, 0.1, 0.2) == 0.1 && ([0.1] * 1)[0] == 0.1);

// --- a string is not ordered against a number
"2000" > 1000
// error: `>` cannot compare a string with an integer

// --- nor is an absent value
0.0 < ()
// error: `<` cannot compare a float with ()

// --- very small and very large floats print with an exponent, however they become text
let dt = 2.2e-11;
print(dt);
print(`${dt} ` + -dt + " " + 1.5e9.to_string());
print([dt, 1e12, #{ f: 2.4e9 }]);
print([0.0, 0.0001, 0.1 + 0.2, 3.0, 999999999.0, 1500000000, INF()]);
// prints: 2.2e-11
// prints: 2.2e-11 -2.2e-11 1.5e9
// prints: [2.2e-11, 1e12, #{"f": 2.4e9}]
// prints: [0.0, 0.0001, 0.30000000000000004, 3.0, 999999999.0, 1500000000, inf]

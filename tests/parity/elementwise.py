"""Functions of each element, on ordinary values and on the ones at which they break."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from harness import Case, noise
from numpy.typing import NDArray

REAL = (
    "abs sign sqrt exp expm1 ln log1p log2 log10 sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh "
    "floor ceil round trunc angle isnan isinf isfinite square sinc radians degrees"
)
COMPLEX = (
    "abs sign sqrt exp ln log2 log10 sin cos tan sinh cosh tanh round real imag conj angle isnan isfinite"
)
OF_TWO = {
    "div": "floor_divide",
    "power": "power",
    "minimum": "minimum",
    "maximum": "maximum",
    "hypot": "hypot",
}
OF_TWO |= {"atan2": "arctan2", "copysign": "copysign"}
OPERATORS = ["+", "-", "*", "/", "%", "==", "!=", "<", "<=", ">", ">="]
SPECIAL = np.array([0, -0.0, 1, -1, 0.5, -2.5, 2, -3, 9, 1000, np.inf, -np.inf, np.nan], "f4")
# Eight units in the last place, in each value.
FEW_UNITS = 8 * 2.0**-24


def function(name: str) -> Any:
    return getattr(np, "log" if name == "ln" else name)


def in_every_value(script: str, exact: NDArray[Any], **inputs: Any) -> Case:
    """Bounds the error of the worst value, which a norm over values of many sizes would hide."""
    rounded = exact.astype("f4")
    checked = f"""let ours = ({script}).astype("float64");
        let near = isclose(ours, exact, #{{ rtol: {FEW_UNITS}, atol: 1e-37 }}) | (ours == rounded);
        where(near | (isnan(ours) & isnan(exact)), 0, 1)"""
    return Case(checked, np.zeros(exact.shape, "i8"), exact=exact, rounded=rounded, **inputs)


def cases() -> Iterator[Case]:
    with np.errstate(all="ignore"):
        yield from list(real_functions())
        yield from list(functions_of_two())
        yield from list(complex_functions())
        yield from list(types())


def real_functions() -> Iterator[Case]:
    sizes = np.concatenate(
        [np.geomspace(1e-30, 1e30, 601), np.geomspace(0.01, 100, 901), 1 + noise(200) / 999]
    )
    wide = np.concatenate([sizes, -sizes, SPECIAL]).astype("f4")
    for name in REAL.split():
        x = wide[~(np.isfinite(wide) & (abs(wide) > 1e5))] if name in ("sin", "cos", "tan") else wide
        exact = function(name)(x.astype("f8"))
        if exact.dtype == bool:
            yield Case(f"{name}(x)", exact, x=x)
        elif name != "sinc":
            yield in_every_value(f"{name}(x)", exact, x=x)
        x = noise(40, dtype="float64")
        yield Case(f"{name}(x)", function(name)(x), x=x, tolerance=1e-14)
    tens = (10.0 ** np.arange(10)).astype("f4")
    yield Case("floor(log10(x))", np.arange(10, dtype="f4"), x=tens, tolerance=0)
    whole = np.arange(1, 2000, dtype="f4")
    yield Case("sqrt(x * x) == x & (x * 7) / y == x", np.ones(1999, bool), x=whole, y=np.full(1999, 7, "f4"))


def functions_of_two() -> Iterator[Case]:
    a, b = (each.ravel() for each in np.meshgrid(SPECIAL, SPECIAL))
    a, b = np.concatenate([a, 5 * noise(500)]), np.concatenate([b, 2 * noise(500)])
    for name, theirs in OF_TWO.items():
        yield in_every_value(f"{name}(a, b)", getattr(np, theirs)(a.astype("f8"), b.astype("f8")), a=a, b=b)
    for operator in OPERATORS:
        exact = eval(f"a {operator} b", {"a": a.astype("f8"), "b": b.astype("f8")})
        script = f"a {operator} b"
        yield (
            Case(script, exact, a=a, b=b) if exact.dtype == bool else in_every_value(script, exact, a=a, b=b)
        )
    x = noise(3, 50)
    yield Case("clip(x, -0.5, [[0], [1], [2]])", np.clip(x, -0.5, np.array([[0], [1], [2]], "f4")), x=x)
    yield Case("round(x, 2)", np.round(x, 2), x=x)
    yield Case("sinc(x)", np.sinc(x), x=x)
    yield Case(
        "nan_to_num(x, #{ posinf: 5, neginf: -6 })", np.nan_to_num(SPECIAL, posinf=5, neginf=-6), x=SPECIAL
    )
    yield Case("isclose(a, b, #{ atol: 0.6 })", np.isclose(a, b, atol=0.6), a=a, b=b)


def complex_functions() -> Iterator[Case]:
    for dtype, tolerance in (("complex64", 1e-6), ("complex128", 1e-14)):
        z, w = (np.append(noise(60, dtype=dtype), np.array([-4, 2j, 3], dtype)) for _ in range(2))
        x = abs(w)
        for name in COMPLEX.split():
            yield Case(f"{name}(z)", function(name)(z), z=z, tolerance=tolerance)
        for script in (
            "z + w",
            "x - z",
            "z * w",
            "x * z",
            "z / w",
            "x / z",
            "z / x",
            "z**w",
            "x**z",
            "z**2",
            "z == w",
        ):
            yield Case(script, eval(script, {"z": z, "w": w, "x": x}), z=z, w=w, x=x, tolerance=tolerance)
        yield Case("exp(complex(0, 2) * x)", np.exp(2j * x), x=x, tolerance=tolerance)
        yield Case("where(x > 1, z, x) + complex(x, 1)", np.where(x > 1, z, x) + x + 1j, x=x, z=z)
        yield Case("z / z.sum()", z / z.sum(), z=z, tolerance=tolerance)
    extreme = np.array([1e30 + 1e30j, 1e-30j, 0], "c8")
    yield Case("abs(z) / abs(w)", np.array([1, 1, 0], "f4"), z=extreme, w=extreme + np.array([0, 0, 1], "f4"))
    yield Case("z[0..2] / z[0..2]", np.ones(2, "c8"), z=extreme)
    yield Case("sqrt(z[2..]) + z[2..]**3 + z[2..]**0", np.ones(1, "c8"), z=extreme)


def types() -> Iterator[Case]:
    names = ["bool", "int64", "float32", "float64", "complex64", "complex128"]
    for left in names:
        for right in names:
            a, b = noise(2, 1, dtype=left), noise(3, dtype=right)
            yield Case("a * b + a", a * b + a, a=a, b=b)
            if not left.startswith("complex") or right.startswith(("complex", "bool")):
                yield Case(f'a.astype("{right}")', a.astype(right), a=a)

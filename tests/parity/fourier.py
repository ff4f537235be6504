"""Fourier transforms against SciPy's, in float64."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from harness import Case, noise
from numpy.typing import NDArray
from scipy import fft


def wide(x: NDArray[Any]) -> NDArray[Any]:
    return x.astype(np.result_type(x, np.float64))


def narrow(x: NDArray[Any], expected: NDArray[Any]) -> str:
    """The type that a result has, given its input's."""
    is_single = x.dtype.name in ("float32", "complex64", "bool")
    return ("complex64" if np.iscomplexobj(expected) else "float32") if is_single else expected.dtype.name


def rhai(options: dict[str, Any]) -> str:
    return "#{ " + ", ".join(f"{key}: {value!r}".replace("'", '"') for key, value in options.items()) + " }"


def transform(name: str, x: NDArray[Any], **options: Any) -> Case:
    expected = getattr(fft, name)(wide(x), **options)
    dtype = narrow(x, expected)
    tolerance = 2e-6 if dtype in ("float32", "complex64") else 1e-13
    return Case(f"{name}(x, {rhai(options)})", expected, x=x, tolerance=tolerance, dtype=dtype)


def filtered(name: str, x: NDArray[Any], gain_type: str, **options: Any) -> Case:
    axis = options.get("axis", -1) % x.ndim
    options.setdefault("n", x.shape[axis])
    spectrum = getattr(fft, name)(wide(x), **options)
    gain = noise(spectrum.shape[axis], *[1] * (x.ndim - 1 - axis), dtype=gain_type)
    expected = getattr(fft, f"i{name}")(spectrum * gain, **options)
    script = f"i{name}({name}(x, {rhai(options)}) * gain, {rhai(options)})"
    dtype = narrow(np.zeros(0, np.result_type(x, gain)), expected)
    return Case(script, expected, x=x, gain=gain, tolerance=2e-6, dtype=dtype)


def complex_noise(*shape: int) -> NDArray[Any]:
    return noise(*shape, dtype="complex64")


def lengths() -> Iterator[Case]:
    for n in (1, 2, 7, 19, 23, 64, 143, 243, 1024, 1500, 1501, 4096):
        yield transform("fft", complex_noise(3, n))
        yield transform("ifft", complex_noise(5, n))
    for n in (1, 2, 15, 46, 47, 100, 2048):
        yield transform("rfft", noise(3, n))
        yield transform("irfft", complex_noise(3, n // 2 + 1), n=n)
    # More than one pass, and a convolution of several.
    for n in (30000, 10007):
        yield transform("ifft", complex_noise(2, n))
        yield transform("rfft", noise(2, n))
        yield transform("irfft", complex_noise(2, n // 2 + 1), n=n)


def options() -> Iterator[Case]:
    x, z = noise(6, 10, 35), complex_noise(6, 10, 35)
    for name, values in (("fft", z), ("fft", x), ("ifft", z), ("rfft", x), ("irfft", z)):
        yield transform(name, values, axis=1, norm="ortho")
        yield transform(name, values, axis=0, n=12, norm="forward")
        yield transform(name, values, n=12)
    yield transform("rfft", x, n=48)
    yield transform("rfft", noise(3, 30), n=48)
    yield transform("irfft", z, n=75)
    yield transform("ifft", x)
    yield transform("fft", complex_noise(53, 9), axis=0)
    yield transform("fft", complex_noise(4096, 5), axis=0)
    for name, values in (("fft", z), ("ifft", z), ("rfft", x), ("irfft", z)):
        yield transform(f"{name}2", values, s=[10, 12])
        yield transform(f"{name}n", values, s=[10, 12])
        yield transform(f"{name}n", values, axes=[2, 1], norm="ortho")
    yield transform("fftn", z)
    yield transform("fft2", z, s=[-1, 12])


def types() -> Iterator[Case]:
    for dtype in ("bool", "int64", "float64"):
        yield transform("rfft", noise(3, 100, dtype=dtype))
        yield transform("fft2", noise(41, 37, dtype=dtype) if dtype != "bool" else noise(10, 35, dtype=dtype))
    yield transform("irfft2", noise(41, 37, dtype="complex128"))
    yield transform("fft", complex_noise(0, 64))
    yield transform("fft", complex_noise(3, 0), n=4)
    # A lane is not touched by its neighbours' NaN or loudness.
    x = noise(3, 100)
    x[1, 7] = np.nan
    yield Case("abs(rfft(x))", abs(fft.rfft(wide(x))), x=x, tolerance=2e-6, dtype="float32")
    x = noise(3, 100) * np.array([[1e20], [0], [1e20]], "f4")
    yield Case("rfft(x)[1]", np.zeros(51, "c8"), x=x, tolerance=0)


def filters() -> Iterator[Case]:
    yield filtered("rfft", noise(5, 2048), "float32")
    yield filtered("rfft", noise(5, 100), "complex64", norm="ortho")
    yield filtered("rfft", noise(5, 35), "complex64", n=48)
    yield filtered("rfft", noise(5, 47), "float32")
    yield filtered("rfft", noise(3, 10, 35), "float32", axis=1)
    yield filtered("rfft", noise(2, 30000), "float32")
    yield filtered("rfft", noise(5, 100), "float64")
    yield filtered("fft", complex_noise(5, 120), "complex64")
    yield filtered("fft", complex_noise(5, 30), "complex64", n=23)
    yield filtered("fft", noise(12, 5), "float32", axis=0)
    x, gain, whole = noise(5, 100), noise(51), noise(5, 51)
    z = fft.rfft(wide(x))
    for script, expected in (
        ("irfft(2 * (gain * rfft(x)) * gain)", fft.irfft(2 * gain * z * gain)),
        ("irfft(rfft(x) * whole)", fft.irfft(z * whole)),
        ("irfft(rfft(x) * whole[[.., 0..1]])", fft.irfft(z * whole[:, :1])),
        ("irfft(rfft(x) * gain, #{ n: 48 })", fft.irfft(z * gain, 48)),
        ("irfft(rfft(x[0]) * whole)", fft.irfft(z[0] * whole)),
        ("irfft(rfft(x) * rfft(x[0]))", fft.irfft(z * z[0])),
        ("irfft(rfft(x[0]) * rfft(x[1]))", fft.irfft(z[0] * z[1])),
        ("let z = rfft(x); irfft(z * gain) + irfft(z)", fft.irfft(z * gain) + x),
    ):
        yield Case(script, expected, x=x, gain=gain, whole=whole, tolerance=2e-6, dtype="float32")


def helpers() -> Iterator[Case]:
    x = noise(5, 6, 1)
    for name in ("fftshift", "ifftshift"):
        yield Case(f"{name}(x)", getattr(fft, name)(x), x=x, tolerance=0)
        yield Case(f"{name}(x, #{{ axes: 0 }})", getattr(fft, name)(x, axes=0), x=x, tolerance=0)
    for n in (1, 6, 7):
        yield Case(f"fftfreq({n}, 0.004)", fft.fftfreq(n, 0.004), dtype="float32")
        yield Case(f'rfftfreq({n}, #{{ d: 3, dtype: "float64" }})', fft.rfftfreq(n, 3), tolerance=1e-15)
    wanted = [0, 1, 13, 97, 1501, 4097, 93059, 10**9 + 7]
    for real in (False, True):
        script = f"array({wanted}.map(|n| next_fast_len(n, #{{ real: {str(real).lower()} }})))"
        yield Case(script, [fft.next_fast_len(n, real) for n in wanted])


def cases() -> Iterator[Case]:
    for group in (lengths, options, types, filters, helpers):
        yield from group()


def large_cases() -> Iterator[Case]:
    for n in (512, 1700, 2187, 3001, 6001, 8192, 12288, 65536, 1 << 20, 1000003):
        yield transform("fft", complex_noise((1 << 21) // n, n))
        yield transform("rfft", noise((1 << 21) // n, n))
        yield filtered("rfft", noise((1 << 21) // n, n), "complex64")
    yield transform("fft", complex_noise(1 << 22, 3))
    yield transform("fft2", complex_noise(4096, 4096))
    yield transform("rfftn", noise(101, 200, 301))
    # Past the default limit of a binding: many lanes, and then one.
    yield transform("rfft", noise(20000, 2048))
    yield transform("fft", complex_noise(5 << 22))

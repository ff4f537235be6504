"""convolve, correlate, gaussian_filter, median_filter and zoom against SciPy."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from harness import Case, noise
from numpy.typing import NDArray
from scipy import ndimage, signal

MODES = ["reflect", "constant", "nearest", "mirror", "wrap"]
EXTENTS = ["full", "same", "valid"]


def wide(x: NDArray[Any]) -> NDArray[Any]:
    return x.astype(np.result_type(x, np.float64)) if x.dtype.kind in "fc" else x


def literal(value: object) -> str:
    if isinstance(value, dict):
        return "#{ " + ", ".join(f"{key}: {literal(item)}" for key, item in value.items()) + " }"
    return repr(value).replace("'", '"').replace("True", "true")


def tolerance(dtype: np.dtype[Any]) -> float:
    return 2e-6 if dtype.name in ("float32", "complex64") else 1e-13


def convolution(name: str, x: NDArray[Any], k: NDArray[Any], **options: Any) -> Case:
    """SciPy needs equal ranks, and convolves every axis, so the others are taken one at a time."""
    axes = [options["axis"]] if "axis" in options else list(range(-k.ndim, 0))
    dtype = np.result_type(x, k)
    moved = np.moveaxis(wide(x).astype("i8") if dtype.kind == "b" else wide(x), axes, range(-k.ndim, 0))
    batch = moved.shape[: -k.ndim]
    method = "direct" if x.size * k.size < 1e7 else "auto"
    items = moved.reshape(-1, *moved.shape[-k.ndim :])
    results = np.array(
        [getattr(signal, name)(item, wide(k), options.get("mode", "full"), method) for item in items]
    )
    expected = np.moveaxis(results.reshape(*batch, *results.shape[1:]), range(-k.ndim, 0), axes)
    expected = expected != 0 if dtype.kind == "b" else expected
    return Case(
        f"{name}(x, k, {literal(options)})", expected, x=x, k=k, tolerance=tolerance(dtype), dtype=dtype.name
    )


def image_filter(name: str, x: NDArray[Any], amount: object, **options: Any) -> Case:
    expected = getattr(ndimage, name)(wide(x), amount, **options)
    bound = 0.0 if name == "median_filter" else tolerance(x.dtype)
    return Case(
        f"{name}(x, {literal(amount)}, {literal(options)})",
        expected,
        x=x,
        tolerance=bound,
        dtype=x.dtype.name,
    )


def convolutions() -> Iterator[Case]:
    pairs: list[tuple[tuple[int, ...], tuple[int, ...]]] = [
        ((50,), (6,)),
        ((5,), (12,)),
        ((3, 40), (7,)),
        ((21, 30), (4, 3)),
        ((2, 6, 7, 9), (3, 2, 3)),
    ]
    for shape, taps in pairs:
        for method in ["direct", "fft"]:
            for mode in EXTENTS:
                x, k = noise(*shape), noise(*taps)
                yield convolution("convolve", x, k, mode=mode, method=method)
                yield convolution("correlate", x, k, mode=mode, method=method)
    for method in ["direct", "fft"]:
        yield convolution("convolve", noise(20, 3, 12), noise(5), axis=0, method=method)
        yield convolution("convolve", noise(2, 20, 3), noise(5), axis=1, mode="same", method=method)
        yield convolution("convolve", noise(3, 5), noise(12), mode="same", method=method)
        yield convolution("convolve", noise(3, 5), noise(12), mode="valid", method=method)
        yield convolution("convolve", noise(4, 9), noise(6, 3), mode="same", method=method)
        yield convolution("convolve", noise(6, 7, 9), noise(3, 1, 2), method=method)
        yield convolution("convolve", noise(1, 9), noise(6, 3), mode="same", method=method)
        yield convolution("convolve", noise(6, 7), noise(1, 1), method=method)
        yield convolution("convolve", noise(1), noise(1), method=method)
        for data, kernel in [
            ("complex64", "float32"),
            ("float32", "complex64"),
            ("complex64", "complex64"),
            ("float64", "float32"),
            ("complex64", "float64"),
            ("complex128", "complex128"),
            ("int64", "int64"),
            ("bool", "bool"),
        ]:
            for taps in [(4,), (2, 3)]:
                yield convolution(
                    "correlate", noise(9, 11, dtype=data), noise(*taps, dtype=kernel), method=method
                )
    # Several tiles, and kernels of several pieces.
    yield convolution("convolve", noise(3, 5000), noise(131), mode="same", method="direct")
    yield convolution("convolve", noise(9000), noise(1030, dtype="float64"), method="direct")
    yield convolution("convolve", noise(150, 600), noise(9, 9), mode="same", method="direct")
    yield convolution("convolve", noise(90, 70), noise(70, 2), mode="same", method="direct")
    yield convolution("convolve", noise(20, 5, 8), noise(18, 2, 2), mode="valid", method="direct")
    yield convolution("convolve", noise(3000), noise(2900), mode="valid")
    yield convolution("convolve", noise(9, dtype="int64") << 30, noise(40, dtype="int64"), method="fft")
    spoiled = noise(3, 40)
    spoiled[1, 20] = np.nan
    yield convolution("convolve", spoiled, noise(7), mode="same", method="direct")


def gaussians() -> Iterator[Case]:
    for mode in MODES:
        yield image_filter("gaussian_filter", noise(30, 41), 1.0, mode=mode, cval=1.5)
        yield image_filter("gaussian_filter", noise(3, 1, 2), 1.0, mode=mode, cval=1.5)
    yield image_filter("gaussian_filter", noise(30, 41), 1.0, mode=["wrap", "nearest"])
    for order in [1, 2, 5]:
        yield image_filter("gaussian_filter", noise(30, 41), 1.0, order=[order, 1])
    yield image_filter("gaussian_filter", noise(12, 14, 16), [0.7, 0, 1.2], truncate=2.5)
    yield image_filter("gaussian_filter", noise(2, 12, 14, 3), [1, 2], axes=[2, -3], radius=[2, 3])
    yield image_filter("gaussian_filter", noise(40, 70, dtype="float64"), [20, 300])
    yield image_filter("gaussian_filter", noise(30, 41, dtype="complex64"), 1.0, mode="constant", cval=2)
    yield image_filter("gaussian_filter", noise(0, 5), 1.0)
    whole = noise(20, dtype="int64")
    yield Case(
        "gaussian_filter(x, 2)", ndimage.gaussian_filter(whole.astype("f8"), 2), x=whole, tolerance=1e-13
    )


def medians() -> Iterator[Case]:
    for mode in MODES:
        yield image_filter("median_filter", noise(37, 70), 3, mode=mode, cval=0.25)
        yield image_filter("median_filter", noise(30, 25), [22, 19], mode=mode, cval=0.25)
    for size in [2, 5, [1, 7], [6, 1], [7, 2], [1, 1], [3, 140], [140, 1]]:
        yield image_filter("median_filter", noise(150, 75), size)
    yield image_filter("median_filter", noise(40, 600), [9, 3])
    yield image_filter("median_filter", noise(1500), 201)
    yield image_filter("median_filter", noise(7, 8, 9), 3)
    yield image_filter("median_filter", noise(9, 8, 9), 8)
    yield image_filter("median_filter", noise(12, 13, 3), 3, axes=[0, 1])
    yield image_filter("median_filter", noise(2, 6, 5, 4), [1, 3, 1, 2])
    yield image_filter("median_filter", np.round(noise(30, 25)), 21)
    yield image_filter("median_filter", np.exp(20 * noise(30, 25)) * np.sign(noise(30, 25)), 21)
    for dtype in ["float64", "int64", "bool"]:
        for size in [3, 15]:
            yield image_filter("median_filter", noise(20, 40, dtype=dtype), size)
    # NaN counts as the greatest value, whichever its sign.
    for size in [3, 21]:
        x = noise(30, 25)
        x[(noise(30, 25) > 0.1)] = -np.nan
        expected = ndimage.median_filter(np.nan_to_num(x, nan=np.inf), size)
        yield Case(
            f"median_filter(x, {size})", np.where(np.isinf(expected), np.nan, expected), x=x, tolerance=0
        )


def zooms() -> Iterator[Case]:
    for order in [0, 1, 3]:
        for mode in [*MODES, "grid-wrap", "grid-constant"]:
            yield image_filter(
                "zoom", noise(33, 37, dtype="float32"), [2.0, 0.68], order=order, mode=mode, cval=0.5
            )
            if mode not in ("constant", "wrap"):
                yield image_filter(
                    "zoom", noise(33, 36), 2.6, order=order, mode=mode, cval=0.5, grid_mode=True
                )
        yield image_filter("zoom", noise(5, 1, 2), [1.5, 3, 2.5], order=order, mode="mirror")
        yield image_filter("zoom", noise(9, 12, 3), [3, 0.1, 1], order=order, mode="mirror")
        yield image_filter("zoom", noise(140, 300, dtype="float64"), [1.1, 8], order=order, mode="mirror")
    yield image_filter("zoom", noise(900), 2.5, mode="mirror")
    yield image_filter("zoom", noise(9, 33, dtype="complex64"), 2, mode="grid-constant", cval=1)
    yield image_filter("zoom", noise(9, 12), 1)
    yield image_filter("zoom", noise(4, 12), [0.1, 2])
    for dtype in ["int64", "bool"]:
        yield image_filter("zoom", noise(9, 12, dtype=dtype), 3, order=0, mode="nearest")


def cases() -> Iterator[Case]:
    for group in [convolutions, gaussians, medians, zooms]:
        yield from group()


def large_cases() -> Iterator[Case]:
    """Each array is larger than the least binding, 128 MiB."""
    rows, image = noise(17000, 2048), noise(5900, 5900)
    for method in ["direct", "fft"]:
        for x, k in [(rows, noise(1, 127)), (image, noise(9, 9))]:
            expected = signal.fftconvolve(wide(x), wide(k), "same", axes=[-1] if x is rows else None)
            script = f'convolve(x, k, #{{ mode: "same", method: "{method}" }})'
            yield Case(script, expected, x=x, k=k, tolerance=2e-6, dtype="float32")
    yield image_filter("gaussian_filter", image, 2, mode="wrap")
    yield image_filter("median_filter", image, 3)
    yield image_filter("zoom", image, [0.5, 1.1], mode="mirror")

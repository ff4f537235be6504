"""Reordering axes, joining, padding, differences, and arrays that follow a pattern."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from harness import Case, noise

TYPES = ["float32", "float64", "int64", "bool", "complex64", "complex128"]
MODES: list[Any] = ["constant", "edge", "reflect", "symmetric", "wrap"]


def of_every_type() -> Iterator[Case]:
    for dtype in TYPES:
        x = noise(3, 1, 4, dtype=dtype)
        scripts = {
            "x.T": x.T,
            "concatenate([x, x[[.., .., 1..]]], #{ axis: -1 })": np.concatenate([x, x[..., 1:]], -1),
            "stack([x, flip(x)], #{ axis: 2 })": np.stack([x, np.flip(x)], 2),
            "pad(x, [1, 2], #{ constant_values: 1 })": np.pad(x, (1, 2), constant_values=1),
            'pad(x, 2, #{ mode: "reflect" })': np.pad(x, 2, "reflect"),
            "roll(x, 5)": np.roll(x, 5),
            "tile(x, [2, 3])": np.tile(x, (2, 3)),
            "repeat(x, [2, 0, 1], #{ axis: 0 })": np.repeat(x, [2, 0, 1], 0),
            "diff(x)": np.diff(x),
            "diag(x[0][0], #{ k: -1 })": np.diag(x[0, 0], -1),
            f'eye(3, 4, #{{ k: 1, dtype: "{dtype}" }})': np.eye(3, 4, 1, dtype),
        }
        if dtype != "bool":
            scripts["gradient(x, 0.5, #{ axis: 2 })"] = np.asarray(np.gradient(x, 0.5, axis=2))
        yield from (Case(f"x = x.compute(); {script}", value, x=x) for script, value in scripts.items())


def forms() -> Iterator[Case]:
    x = noise(3, 4, 5)
    m, v, at = x[0], x[0, 0], np.cumsum(1 + np.abs(noise(5, dtype="float64")))
    scripts = {
        "transpose(x, [1, -1, 0])": x.transpose(1, 2, 0),
        "swapaxes(x, 0, 1)": x.swapaxes(0, 1),
        "moveaxis(x, [0, 1], [-1, 0])": np.moveaxis(x, [0, 1], [-1, 0]),
        "squeeze(x[[0..1, .., 1..2]])": x[0, :, 1],
        "squeeze(x[[0..1, .., 1..2]], #{ axis: -1 })": x[:1, :, 1],
        "expand_dims(m, [-1, 1])": np.expand_dims(m, (-1, 1)),
        "x.T.ravel()": x.T.ravel(),
        "broadcast_to(v, [2, 5])": np.broadcast_to(v, (2, 5)),
        "hstack([m, m])": np.hstack([m, m]),
        "hstack([0, v, [1.5]])": np.hstack([0, v, [1.5]]).astype("float32"),
        "vstack([m, v])": np.vstack([m, v]),
        "concatenate([v, at, v[0..0]])": np.concatenate([v, at]),
        "stack([v, v], #{ axis: -1 })": np.stack([v, v], -1),
        "pad(m, [[1, 0], [2, 3]], #{ constant_values: [[1, 2], [3, 4]] })": np.pad(
            m, [(1, 0), (2, 3)], constant_values=[(1, 2), (3, 4)]
        ),
        "pad(m[0..0], 1)": np.pad(m[:0], 1),
        "roll(x, [1, -7], #{ axis: [0, 2] })": np.roll(x, (1, -7), (0, 2)),
        "roll(x[0..0], 1)": x[:0],
        "flip(x, #{ axis: [0, -1] })": np.flip(x, (0, -1)),
        "tile(v, [2, 1, 2])": np.tile(v, (2, 1, 2)),
        "tile(m, 0)": np.tile(m, 0),
        "repeat(m, 2)": np.repeat(m, 2),
        "repeat(x, 3, #{ axis: 1 })": np.repeat(x, 3, 1),
        "diff(x, #{ n: 2, axis: 1 })": np.diff(x, 2, 1),
        "diff(v, #{ n: 9 })": np.diff(v, 9),
        "stack(gradient(x))": np.stack(np.gradient(x)),
        "stack(gradient(m, [2, at]))": np.stack(np.gradient(m, 2, at)),
        "gradient(v[..2])": np.gradient(v[:2]),
        "gradient(v, at, #{ edge_order: 2 })": np.gradient(v, at, edge_order=2),
        "gradient(m, 3, #{ axis: 0, edge_order: 2 })": np.gradient(m, 3, axis=0, edge_order=2),
        "stack(meshgrid(v, v[..2], v[..3]))": np.stack(np.meshgrid(v, v[:2], v[:3])),
        'stack(meshgrid(v, v[..2], #{ indexing: "ij" }))': np.stack(np.meshgrid(v, v[:2], indexing="ij")),
    }
    for mode in MODES:
        scripts[f'pad(m, [[9, 1], [0, 12]], #{{ mode: "{mode}" }})'] = np.pad(m, [(9, 1), (0, 12)], mode)
        scripts[f'pad(x, [2, 1], #{{ mode: "{mode}" }})'] = np.pad(x, (2, 1), mode)
    for k in [-6, -2, 0, 1, 5]:
        scripts[f"diag(m, #{{ k: {k} }})"] = np.diag(m, k)
        scripts[f"eye(5, 3, #{{ k: {k} }})"] = np.eye(5, 3, k, "float32")
    for window in [np.hanning, np.hamming, np.blackman]:
        for length in [0, 1, 2, 8, 9]:
            scripts[f"{window.__name__}({length})"] = window(length).astype("float32")
    for script, value in scripts.items():
        yield Case(f"x = x.compute(); let m = x[0]; let v = m[0]; {script}", value, x=x, at=at)


def cases() -> Iterator[Case]:
    yield from of_every_type()
    yield from forms()

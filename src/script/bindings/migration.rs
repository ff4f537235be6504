//! Migration.

use rhai::Dynamic;

use super::synthetic::{shape, spacing};
use super::velocity::stretch_limit;
use crate::error::{Result, bail, one_of};
use crate::script::arguments::{Argument, Options};
use crate::script::catalogue::{Call, Function, Topic};
use crate::seismic::migrate::{self, Grid, Method, Operator};
use crate::traces::Data;

pub const TOPIC: Topic = Topic {
    title: "Migration",
    properties: &[],
    functions: &[Function {
        signature: "migrate(data, velocity)",
        doc: "Time migration of traces, or of an array taken as a zero-offset section or cube. `velocity` is the \
              RMS velocity at the image point: a number; an array `[time]`, `[i, time]` or `[i, j, time]`; traces \
              with coordinates; or picks. See [migration](migration.md).",
        options: &[
            [
                "method",
                "`\"kirchhoff\"`",
                "also `\"stolt\"` and `\"phase_shift\"` for stacked data, which take only `bin`, `operator` and `max_dip`",
            ],
            [
                "grid",
                "the data's own bins",
                "`#{ origin: [x, y], step: [di, dj], shape: [ni, nj], angle: 0 }`, or `#{ line: points, step: d }`; \
                     either may number its bins with `first` and `increment`",
            ],
            ["bin", "from the headers", "the spacing of the data's midpoints, a number or a pair"],
            ["operator", "from the midpoints", "`\"2d\"` along a line, `\"3d\"` over an area"],
            ["aperture", "none", "the operator's largest radius"],
            ["max_dip", "60", "the steepest dip to image, degrees; 90 for the other two methods"],
            ["antialias", "`true`", "removes the frequencies that the operator's slope would alias"],
            ["offsets", "none", "edges of classes of absolute offset, which make the result image gathers"],
            [
                "stretch_mute",
                "none",
                "drops contributions that their offset stretches by more than this fraction; `true` is 0.5, and `false` no mute",
            ],
            [
                "traveltime",
                "`\"straight\"`",
                "or `\"curved\"`, for rays bent by the layering that the velocity implies",
            ],
        ],
        example:
            "let flat = #{ shape: 81, fold: 2, samples: 150, velocity: 2000, gradient: 0, reflectors: [0.4] };
                let image = synthetic_survey(flat).migrate(2000, #{ aperture: 500 });
                assert_close(image.data[[40, 100]], 1, 0.05);
                let stacked = synthetic_survey(flat + #{ fold: 1, max_offset: 0 });
                assert_close(stacked.migrate(2000, #{ method: \"stolt\" }).data[[40, 100]], 1, 0.05);",
        body: migrate,
        ..Function::PLAIN
    }],
};

/// Each with what the Fourier methods do instead.
const KIRCHHOFF_ONLY: [(&str, &str); 6] = [
    ("grid", "the image is on the data's own bins"),
    ("aperture", "`max_dip` limits how far events move"),
    ("antialias", "this method has no operator to alias"),
    ("offsets", "a stack has no classes of offset"),
    ("stretch_mute", "a stack has no offsets to stretch it"),
    ("traveltime", "this method always follows the layering that the velocity implies"),
];

fn migrate(call: &mut Call) -> Result<Dynamic> {
    let runtime = call.runtime;
    let (data, velocity) = (call.next().data(runtime)?, call.next().velocity(runtime)?);
    let options = migration_options(&mut call.options)?;
    match data {
        Data::Traces(traces) => migrate::migrate(runtime, &traces, &velocity, &options).map(Dynamic::from),
        Data::Array(array) => migrate::migrate_array(runtime, &array, &velocity, &options).map(Dynamic::from),
    }
}

fn migration_options(given: &mut Options) -> Result<migrate::Options> {
    let methods = Method::ALL.map(|method| (method.name(), method));
    let method =
        given.get("method", |name| one_of("method", &name.text()?, &methods))?.unwrap_or(Method::Kirchhoff);
    for (option, instead) in KIRCHHOFF_ONLY {
        if method != Method::Kirchhoff && given.has(option) {
            bail!("`{option}` is only for `method` \"kirchhoff\", not \"{}\"", method.name();
                hint: "leave it out: {instead}");
        }
    }
    let rays = [("straight", false), ("curved", true)];
    let operators = [("2d", Operator::Line), ("3d", Operator::Area)];
    let defaults = migrate::Options::default();
    let max_dip = if method == Method::Kirchhoff { defaults.max_dip } else { 90.0 };
    Ok(migrate::Options {
        method,
        curved: given
            .get("traveltime", |name| one_of("traveltime", &name.text()?, &rays))?
            .unwrap_or(defaults.curved),
        grid: given.get("grid", grid)?,
        bin: given.get("bin", spacing)?,
        operator: given.get("operator", |name| one_of("operator", &name.text()?, &operators))?,
        aperture: given.get("aperture", Argument::number)?,
        max_dip: given.get("max_dip", Argument::number)?.unwrap_or(max_dip),
        antialias: given.get("antialias", Argument::switch)?.unwrap_or(defaults.antialias),
        offsets: given.get("offsets", |edges| edges.each(Argument::number))?,
        stretch_mute: given.get("stretch_mute", stretch_limit)?.flatten(),
    })
}

fn grid(value: Argument) -> Result<Grid> {
    let mut grid = value.fields(&["origin", "step", "shape", "angle", "line", "first", "increment"])?;
    let numbering = |value: Argument| value.pair(Argument::integer, |_| Some(1));
    let (first, increment) = (grid.get("first", numbering)?, grid.get("increment", numbering)?);
    if let Some(points) = grid.get("line", |line| line.each(Argument::two_numbers))? {
        for key in ["origin", "shape", "angle"] {
            if grid.has(key) {
                bail!("a grid with a `line` cannot have `{key}` too"; hint: "the line's points and `step` place every bin");
            }
        }
        return Ok(Grid::Crooked { points, step: grid.require("step", Argument::number)?, first, increment });
    }
    Ok(Grid::Regular {
        origin: grid.require("origin", Argument::two_numbers)?,
        step: grid.require("step", spacing)?,
        shape: grid.require("shape", shape)?,
        angle: grid.get("angle", Argument::number)?.unwrap_or(0.0),
        first,
        increment,
    })
}

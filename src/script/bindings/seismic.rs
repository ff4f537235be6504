//! Migration and synthetic surveys.

use rhai::Dynamic;

use super::files::data;
use crate::array::Array;
use crate::error::{Error, Result, bail};
use crate::formats::Data;
use crate::script::arguments::{Argument, Options, number};
use crate::script::catalogue::{Call, Function, Topic};
use crate::seismic::migrate::{self, Grid, Operator, Velocity};
use crate::seismic::synthetic::{self, Diffractor, Reflector};

pub const TOPIC: Topic = Topic {
    title: "Seismic",
    properties: &[],
    functions: &[
        Function {
            signature: "migrate(data, velocity)",
            doc: "Kirchhoff time migration of traces, or of an array taken as a zero-offset section or cube. \
                  `velocity` is the RMS velocity at the image point: a number, or an array `[time]`, `[i, time]` \
                  or `[i, j, time]`. See [migration](migration.md).",
            options: &[
                ["method", "`\"kirchhoff\"`", "the only method"],
                [
                    "grid",
                    "the data's own bins",
                    "`#{ origin: [x, y], step: [di, dj], shape: [ni, nj], angle: 0 }`, or `#{ line: points, step: d }`; \
                     either may number its bins with `first` and `increment`",
                ],
                ["bin", "from the headers", "the spacing of the data's midpoints, a number or a pair"],
                ["operator", "from the midpoints", "`\"2d\"` along a line, `\"3d\"` over an area"],
                ["aperture", "none", "the operator's largest radius"],
                ["max_dip", "60", "the steepest dip to image, degrees"],
                ["antialias", "`true`", "removes the frequencies that the operator's slope would alias"],
                ["offsets", "none", "edges of classes of absolute offset, which make the result image gathers"],
                ["stretch_mute", "none", "drops contributions that their offset stretches by more than this fraction"],
                ["traveltime", "`\"straight\"`", "the only kind of ray"],
            ],
            example: "let flat = #{ shape: 81, fold: 2, samples: 150, velocity: 2000, gradient: 0, reflectors: [0.4] };
                let image = synthetic_survey(flat).migrate(2000, #{ aperture: 500 });
                assert_close(image.data[[40, 100]], 1, 0.05);",
            body: migrate,
            ..Function::PLAIN
        },
        Function {
            signature: "synthetic_survey()",
            doc: "Prestack traces with Ricker wavelets at the traveltimes that time migration assumes, ordered by \
                  x, y and offset. With neither `reflectors` nor `diffractors`, the scene has some of each.",
            options: &[
                ["shape", "`[320, 1]`", "bins along x and y, the first at (0, 0); one number makes a line"],
                ["bin", "12.5", "the spacing of the bins, m: a number or a pair"],
                ["fold", "12", "traces in each bin, with evenly spaced offsets"],
                ["max_offset", "1200", "the largest offset, m"],
                ["samples", "600", "samples in each trace"],
                ["dt", "0.004", "the sample interval, s"],
                ["frequency", "25", "the wavelet's peak frequency, Hz"],
                ["velocity", "1800", "the RMS velocity at time 0, m/s"],
                ["gradient", "400", "its rise for each second of two-way time"],
                ["reflectors", "as above", "a list of times, or of `#{ time, dip: 0, amplitude: 1 }` with `dip` in degrees along x"],
                ["diffractors", "as above", "a list of `#{ x, y: 0, time, amplitude: 1 }`"],
            ],
            example: r#"let t = synthetic_survey(#{ shape: 10, fold: 3, max_offset: 600 });
                assert_close(unique(t["offset"]), [200, 400, 600]);"#,
            body: synthetic_survey,
            ..Function::PLAIN
        },
    ],
};

fn migrate(call: &mut Call) -> Result<Dynamic> {
    let (runtime, data, velocity) = (call.runtime, data(call.runtime, call.next())?, call.next());
    let velocity = match number(&velocity.value) {
        Some(constant) => Velocity::Constant(constant),
        None if velocity.value.is_array() || velocity.value.is::<Array>() => {
            Velocity::Array(velocity.array(runtime)?)
        }
        None => return Err(velocity.mismatch("a number or an array")),
    };
    let options = migration_options(&mut call.options)?;
    match data {
        Data::Traces(traces) => migrate::migrate(runtime, &traces, &velocity, &options).map(Dynamic::from),
        Data::Array(array) => migrate::migrate_array(runtime, &array, &velocity, &options).map(Dynamic::from),
    }
}

fn migration_options(given: &mut Options) -> Result<migrate::Options> {
    given.get("method", |name| one_of("method", name, &[("kirchhoff", ())]))?;
    given.get("traveltime", |name| one_of("traveltime", name, &[("straight", ())]))?;
    let operators = [("2d", Operator::Line), ("3d", Operator::Area)];
    let defaults = migrate::Options::default();
    Ok(migrate::Options {
        grid: given.get("grid", grid)?,
        bin: given.get("bin", spacing)?,
        operator: given.get("operator", |name| one_of("operator", name, &operators))?,
        aperture: given.get("aperture", Argument::number)?,
        max_dip: given.get("max_dip", Argument::number)?.unwrap_or(defaults.max_dip),
        antialias: given.get("antialias", Argument::switch)?.unwrap_or(defaults.antialias),
        offsets: given.get("offsets", |edges| edges.each(Argument::number))?,
        stretch_mute: given.get("stretch_mute", Argument::number)?,
    })
}

fn one_of<T: Copy>(what: &str, name: Argument, choices: &[(&str, T)]) -> Result<T> {
    let name = name.text()?;
    let found = choices.iter().find(|choice| choice.0.eq_ignore_ascii_case(&name));
    let names = choices.iter().map(|choice| format!("\"{}\"", choice.0)).collect::<Vec<_>>().join(" or ");
    found
        .map(|choice| choice.1)
        .ok_or_else(|| Error::new(format!("`{what}` must be {names}, not \"{name}\"")))
}

/// One number serves for both axes.
fn spacing(value: Argument) -> Result<[f64; 2]> {
    value.pair(Argument::number, Some)
}

/// One number is a line.
fn shape(value: Argument) -> Result<[usize; 2]> {
    value.pair(Argument::count, |_| Some(1))
}

fn point(value: Argument) -> Result<[f64; 2]> {
    value.pair(Argument::number, |_| None)
}

fn grid(value: Argument) -> Result<Grid> {
    let mut grid = value.fields(&["origin", "step", "shape", "angle", "line", "first", "increment"])?;
    let numbering = |value: Argument| value.pair(Argument::integer, |_| Some(1));
    let (first, increment) = (grid.get("first", numbering)?, grid.get("increment", numbering)?);
    if let Some(points) = grid.get("line", |line| line.each(point))? {
        for key in ["origin", "shape", "angle"] {
            if grid.get(key, Ok)?.is_some() {
                bail!("a grid with a `line` cannot have `{key}` too"; hint: "the line's points and `step` place every bin");
            }
        }
        return Ok(Grid::Crooked { points, step: grid.require("step", Argument::number)?, first, increment });
    }
    Ok(Grid::Regular {
        origin: grid.require("origin", point)?,
        step: grid.require("step", spacing)?,
        shape: grid.require("shape", shape)?,
        angle: grid.get("angle", Argument::number)?.unwrap_or(0.0),
        first,
        increment,
    })
}

fn synthetic_survey(call: &mut Call) -> Result<Dynamic> {
    let (given, mut options) = (&mut call.options, synthetic::Options::default());
    given.set("shape", &mut options.shape, shape)?;
    given.set("bin", &mut options.bin, spacing)?;
    given.set("fold", &mut options.fold, Argument::count)?;
    given.set("max_offset", &mut options.max_offset, Argument::number)?;
    given.set("samples", &mut options.samples, Argument::count)?;
    given.set("dt", &mut options.dt, Argument::number)?;
    given.set("frequency", &mut options.frequency, Argument::number)?;
    given.set("velocity", &mut options.velocity, Argument::number)?;
    given.set("gradient", &mut options.gradient, Argument::number)?;
    options.reflectors = given.get("reflectors", |list| list.each(reflector))?;
    options.diffractors = given.get("diffractors", |list| list.each(diffractor))?;
    call.runtime.timed("synthetic_survey", || synthetic::survey(call.runtime, &options)).map(Dynamic::from)
}

fn reflector(value: Argument) -> Result<Reflector> {
    if let Some(time) = number(&value.value) {
        return Ok(Reflector { time, dip: 0.0, amplitude: 1.0 });
    }
    let mut fields = value.fields(&["time", "dip", "amplitude"])?;
    Ok(Reflector {
        time: fields.require("time", Argument::number)?,
        dip: fields.get("dip", Argument::number)?.unwrap_or(0.0),
        amplitude: fields.get("amplitude", Argument::number)?.unwrap_or(1.0),
    })
}

fn diffractor(value: Argument) -> Result<Diffractor> {
    let mut fields = value.fields(&["x", "y", "time", "amplitude"])?;
    Ok(Diffractor {
        x: fields.require("x", Argument::number)?,
        y: fields.get("y", Argument::number)?.unwrap_or(0.0),
        time: fields.require("time", Argument::number)?,
        amplitude: fields.get("amplitude", Argument::number)?.unwrap_or(1.0),
    })
}

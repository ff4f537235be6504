//! Synthetic surveys.

use rhai::Dynamic;

use crate::error::Result;
use crate::script::arguments::{Argument, number};
use crate::script::catalogue::{Call, Function, Topic};
use crate::seismic::synthetic::{self, Diffractor, Reflector};

pub const TOPIC: Topic = Topic {
    title: "Seismic",
    properties: &[],
    functions: &[Function {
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
            [
                "reflectors",
                "as above",
                "a list of times, or of `#{ time, dip: 0, amplitude: 1 }` with `dip` in degrees along x",
            ],
            ["diffractors", "as above", "a list of `#{ x, y: 0, time, amplitude: 1 }`"],
        ],
        example: r#"let t = synthetic_survey(#{ shape: 10, fold: 3, max_offset: 600 });
                assert_close(unique(t["offset"]), [200, 400, 600]);"#,
        body: synthetic_survey,
        ..Function::PLAIN
    }],
};

/// One number serves for both axes.
pub fn spacing(value: Argument) -> Result<[f64; 2]> {
    value.pair(Argument::number, Some)
}

/// One number is a line.
pub fn shape(value: Argument) -> Result<[usize; 2]> {
    value.pair(Argument::count, |_| Some(1))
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

//! Synthetic surveys.

use rhai::Dynamic;

use crate::error::Result;
use crate::script::arguments::{Argument, number};
use crate::script::catalogue::{Call, Function, Topic};
use crate::seismic::synthetic::{self, Diffractor, GroundRoll, Reflector, Spread};

/// A survey's own options, and then those that say what it records.
macro_rules! with_scene {
    ($($own:expr,)*) => {
        &[
            $($own,)*
            ["samples", "600", "samples in each trace"],
            ["dt", "0.004", "the sample interval, s"],
            ["frequency", "25", "the wavelet's peak frequency, Hz"],
            ["velocity", "1800", "the RMS velocity at time 0, m/s"],
            ["gradient", "400", "its rise for each second of two-way time"],
            [
                "reflectors",
                "some, unless there are `diffractors`",
                "a list of times, or of `#{ time, dip: 0, amplitude: 1 }` with `dip` in degrees along x",
            ],
            ["diffractors", "some, unless there are `reflectors`", "a list of `#{ x, y: 0, time, amplitude: 1 }`"],
            [
                "ground_roll",
                "none",
                "`true` or `#{ velocity: 600, frequency: 8, amplitude: 5 }`: three trains of surface waves, from 0.8 to \
                 1.2 times that velocity",
            ],
            ["noise", "0", "the standard deviation of white noise"],
            ["seed", "0", "chooses the noise"],
        ]
    };
}

pub const TOPIC: Topic = Topic {
    title: "Synthetic data",
    properties: &[],
    functions: &[
        Function {
            signature: "synthetic_survey()",
            doc: "Prestack traces with Ricker wavelets at the traveltimes that time migration assumes, ordered by \
                  x, y and offset.",
            options: with_scene![
                ["shape", "`[320, 1]`", "bins along x and y, the first at (0, 0); one number makes a line"],
                ["bin", "12.5", "the spacing of the bins, m: a number or a pair"],
                ["fold", "12", "traces in each bin, with evenly spaced offsets"],
                ["max_offset", "1200", "the largest offset, m"],
            ],
            example: r#"let t = synthetic_survey(#{ shape: 10, fold: 3, max_offset: 600 });
                assert_close(unique(t["offset"]), [200, 400, 600]);"#,
            body: synthetic_survey,
            ..Function::PLAIN
        },
        Function {
            signature: "synthetic_shots()",
            doc: "Shot records of such a scene along x, the first at 0, with `fldr`, `tracf`, signed offsets and binned \
                  midpoints.",
            options: with_scene![
                ["shots", "60", "the number of records"],
                ["channels", "96", "traces in each"],
                ["shot_step", "25", "from one shot to the next, m"],
                ["group_step", "12.5", "from one channel to the next, m"],
                ["first_offset", "50", "of the first channel, m; a negative one makes a split spread"],
            ],
            example: r#"let t = synthetic_shots(#{ shots: 2, channels: 3, samples: 100, noise: 0.1 });
                assert_close(t["gx"], [50, 62.5, 75, 75, 87.5, 100]);"#,
            body: synthetic_shots,
            ..Function::PLAIN
        },
    ],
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
    record(call, options)
}

fn synthetic_shots(call: &mut Call) -> Result<Dynamic> {
    let given = &mut call.options;
    let spread = Spread {
        shots: given.get("shots", Argument::count)?.unwrap_or(60),
        channels: given.get("channels", Argument::count)?.unwrap_or(96),
        shot_step: given.get("shot_step", Argument::number)?.unwrap_or(25.0),
        group_step: given.get("group_step", Argument::number)?.unwrap_or(12.5),
        first_offset: given.get("first_offset", Argument::number)?.unwrap_or(50.0),
    };
    record(call, synthetic::Options { spread: Some(spread), ..synthetic::Options::default() })
}

fn record(call: &mut Call, mut options: synthetic::Options) -> Result<Dynamic> {
    let given = &mut call.options;
    given.set("noise", &mut options.noise, Argument::number)?;
    given.set("seed", &mut options.seed, Argument::integer)?;
    given.set("ground_roll", &mut options.ground_roll, ground_roll)?;
    given.set("samples", &mut options.samples, Argument::count)?;
    given.set("dt", &mut options.dt, Argument::number)?;
    given.set("frequency", &mut options.frequency, Argument::number)?;
    given.set("velocity", &mut options.velocity, Argument::number)?;
    given.set("gradient", &mut options.gradient, Argument::number)?;
    options.reflectors = given.get("reflectors", |list| list.each(reflector))?;
    options.diffractors = given.get("diffractors", |list| list.each(diffractor))?;
    call.runtime.timed("synthetic_survey", || synthetic::survey(call.runtime, &options)).map(Dynamic::from)
}

fn ground_roll(value: Argument) -> Result<Option<GroundRoll>> {
    let mut roll = GroundRoll { velocity: 600.0, frequency: 8.0, amplitude: 5.0 };
    if value.value.is_bool() {
        return Ok(value.switch()?.then_some(roll));
    }
    let mut fields = value.fields(&["velocity", "frequency", "amplitude"])?;
    fields.set("velocity", &mut roll.velocity, Argument::number)?;
    fields.set("frequency", &mut roll.frequency, Argument::number)?;
    fields.set("amplitude", &mut roll.amplitude, Argument::number)?;
    Ok(Some(roll))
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

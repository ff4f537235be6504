//! Moveout and velocity analysis.

use rhai::Dynamic;

use crate::error::Result;
use crate::script::arguments::{Argument, Options, from_data};
use crate::script::catalogue::{Call, Function, OptionDoc, Topic};
use crate::seismic::moveout::{self, StretchMute};
use crate::seismic::semblance::{self, Spacing};
use crate::seismic::velocity::{self, Dix};

const STRETCH_MUTE: OptionDoc = [
    "stretch_mute",
    "0.5",
    "mutes where the offset stretches a wavelet by more than this fraction; `true` is 0.5, and `false` no mute",
];

const RANGE: OptionDoc = [
    "range",
    "1200 to 6000 m/s, or the like for feet or radar",
    "the slowest and the fastest velocity to try",
];
const WINDOW: OptionDoc =
    ["window", "3/4 of the dominant period", "the width at half height of the Gaussian window in time, s"];

pub const TOPIC: Topic = Topic {
    title: "Moveout and velocity analysis",
    properties: &[],
    functions: &[Function {
        signature: "nmo(data, velocity)",
        doc: "Normal moveout correction, which flattens reflections by each trace's `offset`, in any order of traces. \
              `velocity` is the RMS velocity: a number, an array, traces or picks. Muted samples are exact zeros, \
              which `stack` does not count. See [velocity](velocity.md).",
        options: &[STRETCH_MUTE, ["inverse", "`false`", "puts the moveout back"]],
        example: "let gather = synthetic_survey(#{ shape: 1, samples: 300, velocity: 2000, gradient: 0, reflectors: [0.8] });
            assert_close(gather.nmo(2000).data[[.., 200]], ones([12]), 0.01);",
        body: nmo,
        ..Function::PLAIN
    },
    Function {
        signature: "semblance(gather)",
        doc: "How well a gather's traces agree along the hyperbola of each velocity and time: an array \
              `[velocity, time]` with its axes, from 0 to 1. The traces of several bins are scanned as one gather.",
        options: &[RANGE, ["step", "a round one, such as 25 m/s", "from one velocity to the next"], WINDOW, STRETCH_MUTE],
        example: "let gather = synthetic_survey(#{ shape: 1, samples: 250, velocity: 2000, gradient: 0, reflectors: [0.8] });
            let panel = gather.semblance(#{ range: [1500, 2500], step: 100 });
            assert(panel.coords(0)[argmax(panel[[.., 200]])] == 2000);",
        body: semblance,
        ..Function::PLAIN
    },
    Function {
        signature: "pick_velocity(data)",
        doc: "Picks of stacking velocity at the peaks of semblance that stand out from the noise and imply plausible \
              interval velocities. It takes one gather, or a line or a survey in any order of traces.",
        options: &[
            ["every", "from 5 to 50, by the survey's size", "bins from one place to the next: a number, or a pair for `iline` and `xline`"],
            ["supergather", "5 on a line, and 3 by 3 over an area", "bins that are picked together"],
            RANGE, WINDOW, STRETCH_MUTE,
        ],
        example: r#"let gather = synthetic_survey(#{ shape: 1, samples: 300, reflectors: [0.5, 1], noise: 0.1 });
            assert_close(gather.pick_velocity()["velocity"], [2000, 2200], 0.02);"#,
        body: pick_velocity,
        ..Function::PLAIN
    },
    Function {
        signature: "velocity_field(velocity, data)",
        doc: "The velocity at every sample of `data`, as `nmo` takes it: traces with its headers, or an array with its axes.",
        example: "let p = picks(#{ time: [0, 2], velocity: [1500, 2500] });
            assert_close(p.velocity_field(traces(zeros([1, 4]), #{ dt: 1 })).data, [[1500, 2000, 2500, 2500]]);",
        body: |call| {
            let (velocity, data) = (call.next().velocity(call.runtime)?, call.next().data(call.runtime)?);
            velocity::velocity_field(call.runtime, &velocity, &data).map(from_data)
        },
        ..Function::PLAIN
    },
    Function {
        signature: "interval_velocity(rms)",
        doc: "Dix's conversion of RMS velocity in picks, traces or an array. Each pick or sample gets the velocity of \
              the layer that ends at it.",
        example: r#"let p = picks(#{ time: [1, 2], velocity: [1000, 5000] });
            assert_close(p.interval_velocity()["velocity"], [1000, 7000]);"#,
        body: |call| dix(call, Dix::ToInterval),
        ..Function::PLAIN
    },
    Function {
        signature: "rms_velocity(interval)",
        doc: "The RMS velocity of layers that are given against two-way time: the inverse of `interval_velocity`.",
        example: r#"let layers = [1000, 7000].with_axes([#{ label: "time", unit: "s", origin: 1, step: 1 }]);
            assert_close(layers.rms_velocity(), [1000, 5000]);"#,
        body: |call| dix(call, Dix::ToRms),
        ..Function::PLAIN
    },
    Function {
        signature: "time_to_depth(data, velocity)",
        doc: "Stretches each trace from two-way time to depth, along vertical rays. `velocity` is the RMS velocity, \
              as for `nmo`.",
        options: &[
            ["dz", "a sample at the slowest velocity", "the interval in depth"],
            ["max_depth", "where the traces end", "the last depth; the first is 0"],
        ],
        example: "let flat = synthetic_survey(#{ shape: 1, fold: 1, max_offset: 0, samples: 200, reflectors: [0.5] });
            assert(argmax(flat.time_to_depth(2000, #{ dz: 5 }).data[0]) == 100);",
        body: time_to_depth,
        ..Function::PLAIN
    },
    ],
};

/// The fraction that a `stretch_mute` allows, unless it allows any.
pub fn stretch_limit(value: Argument) -> Result<Option<f64>> {
    match value.value.as_bool() {
        Ok(is_on) => Ok(is_on.then_some(StretchMute::USUAL.0.into())),
        Err(_) => Ok(Some(value.number()?).filter(|&fraction| fraction != f64::INFINITY)),
    }
}

fn stretch_mute(options: &mut Options) -> Result<StretchMute> {
    let mute = |value| stretch_limit(value)?.map_or(Ok(StretchMute::NONE), StretchMute::new);
    Ok(options.get("stretch_mute", mute)?.unwrap_or(StretchMute::USUAL))
}

fn nmo(call: &mut Call) -> Result<Dynamic> {
    let (data, velocity) = (call.next().data(call.runtime)?, call.next().velocity(call.runtime)?);
    let is_inverse = call.options.get("inverse", Argument::switch)?.unwrap_or(false);
    moveout::nmo(call.runtime, &data, &velocity, stretch_mute(&mut call.options)?, is_inverse).map(from_data)
}

fn scan_options(given: &mut Options) -> Result<semblance::Options> {
    Ok(semblance::Options {
        range: given.get("range", Argument::two_numbers)?,
        window: given.get("window", Argument::number)?,
        mute: stretch_mute(given)?,
    })
}

fn semblance(call: &mut Call) -> Result<Dynamic> {
    let (gather, step) = (call.next().data(call.runtime)?, call.options.get("step", Argument::number)?);
    semblance::semblance(call.runtime, &gather, step, &scan_options(&mut call.options)?).map(Dynamic::from)
}

fn pick_velocity(call: &mut Call) -> Result<Dynamic> {
    let (runtime, data, given) = (call.runtime, call.next().data(call.runtime)?, &mut call.options);
    let bins = |bins: Argument| bins.pair(Argument::count, Some);
    let spacing = Spacing { every: given.get("every", bins)?, supergather: given.get("supergather", bins)? };
    let options = scan_options(given)?;
    runtime.timed("pick_velocity", || semblance::pick(runtime, &data, &spacing, &options)).map(Dynamic::from)
}

fn dix(call: &mut Call, conversion: Dix) -> Result<Dynamic> {
    let velocity = call.next();
    match velocity.get() {
        Some(picks) => conversion.of_picks(&picks).map(Dynamic::from),
        None => conversion.of_data(call.runtime, &velocity.data(call.runtime)?).map(from_data),
    }
}

fn time_to_depth(call: &mut Call) -> Result<Dynamic> {
    let (data, velocity) = (call.next().data(call.runtime)?, call.next().velocity(call.runtime)?);
    let (dz, deepest) =
        (call.options.get("dz", Argument::number)?, call.options.get("max_depth", Argument::number)?);
    velocity::time_to_depth(call.runtime, &data, &velocity, dz, deepest).map(from_data)
}

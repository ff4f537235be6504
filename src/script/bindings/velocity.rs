//! Moveout and velocity analysis.

use rhai::Dynamic;

use crate::error::Result;
use crate::script::arguments::{Argument, Options, from_data};
use crate::script::catalogue::{Call, Function, OptionDoc, Topic};
use crate::seismic::moveout::{self, StretchMute};

const STRETCH_MUTE: OptionDoc = [
    "stretch_mute",
    "0.5",
    "mutes where the offset stretches a wavelet by more than this fraction; `false` for no mute",
];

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
    }],
};

fn stretch_mute(options: &mut Options) -> Result<StretchMute> {
    let mute = |value: Argument| match value.value.as_bool() {
        Ok(is_on) => Ok(if is_on { StretchMute::USUAL } else { StretchMute::NONE }),
        Err(_) => StretchMute::new(value.number()?),
    };
    Ok(options.get("stretch_mute", mute)?.unwrap_or(StretchMute::USUAL))
}

fn nmo(call: &mut Call) -> Result<Dynamic> {
    let (data, velocity) = (call.next().data(call.runtime)?, call.next().velocity(call.runtime)?);
    let is_inverse = call.options.get("inverse", Argument::switch)?.unwrap_or(false);
    moveout::nmo(call.runtime, &data, &velocity, stretch_mute(&mut call.options)?, is_inverse).map(from_data)
}

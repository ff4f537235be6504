//! Making and sorting traces.

use rhai::Dynamic;

use super::{arrays, lists};
use crate::error::Result;
use crate::script::arguments::Argument;
use crate::script::catalogue::{Call, Function, Owner, Property, Topic};
use crate::traces::{TraceOptions, Traces};

pub const TOPIC: Topic = Topic {
    title: "Traces",
    properties: &[
        Property { owner: Owner::TRACES, name: "len", doc: "the number of traces", get: arrays::len },
        Property {
            owner: Owner::TRACES,
            name: "shape",
            doc: "`[traces, samples]`",
            get: |call| {
                call.next()
                    .traces()
                    .map(|t| [t.len() as i64, t.sampling().count as i64].into_iter().collect())
            },
        },
        Property {
            owner: Owner::TRACES,
            name: "dt",
            doc: "the sample interval, or `()` when the file has none",
            get: |call| Ok(call.next().traces()?.sampling().dt.map_or(Dynamic::UNIT, Dynamic::from)),
        },
        Property {
            owner: Owner::TRACES,
            name: "t0",
            doc: "the time of the first sample",
            get: |call| Ok(call.next().traces()?.sampling().t0.into()),
        },
        Property {
            owner: Owner::TRACES,
            name: "data",
            doc: "every sample, read into an array `[trace, time]`",
            get: |call| {
                call.runtime.timed("data", || call.next().traces()?.data(call.runtime)).map(Dynamic::from)
            },
        },
    ],
    functions: &[
        Function {
            signature: "traces(samples)",
            doc: "Traces from an array `[time]`, `[trace, time]` or `[i, j, time]`; see [traces](traces.md). \
                  Given traces, it keeps all that the options do not replace.",
            options: &[
                ["dt", "the last axis's step", "the sample interval"],
                ["t0", "the last axis's origin", "the time of the first sample"],
                [
                    "headers",
                    "none",
                    "a map from a header's name to its values, or to one value for every trace",
                ],
            ],
            example: r#"let t = traces(zeros([2, 100]), #{ dt: 0.004, headers: #{ sx: 0, gx: [50, 75] } });
                assert_close(t["gx"] - t["sx"], [50, 75]);"#,
            body: traces,
            ..Function::PLAIN
        },
        Function {
            signature: "sort_by(traces, keys)",
            doc: "Orders traces by a header, or by each of a list of headers in turn. `\"-offset\"` descends, and \
                  traces that tie keep their order. No sample is read. For a list, it is `sort`.",
            example: r#"let t = traces(zeros([3, 10]), #{ headers: #{ cdp: [2, 1, 1], offset: [0, 50, 25] } });
                assert_close(t.sort_by(["cdp", "offset"])["offset"], [25, 50, 0]);"#,
            replaces: &[lists::LIST_AND_FUNCTION],
            body: sort_by,
            ..Function::PLAIN
        },
    ],
};

fn traces(call: &mut Call) -> Result<Dynamic> {
    let (runtime, samples, options) = (call.runtime, call.next(), &mut call.options);
    let headers = options.get("headers", Argument::entries)?.unwrap_or_default().into_iter();
    let options = TraceOptions {
        dt: options.get("dt", Argument::number)?,
        t0: options.get("t0", Argument::number)?,
        headers: headers.map(|(name, values)| Ok((name, values.array(runtime)?))).collect::<Result<_>>()?,
    };
    match samples.get::<Traces>() {
        Some(traces) => traces.amended(options),
        None => Traces::from_array(&samples.array(runtime)?, options),
    }
    .map(Dynamic::from)
}

fn sort_by(call: &mut Call) -> Result<Dynamic> {
    let first = call.next();
    if first.value.is_array() {
        let compare = call.optional();
        return lists::sort(call, first, compare);
    }
    let (traces, keys) = (first.traces()?, call.next().each(Argument::text)?);
    let keys: Vec<&str> = keys.iter().map(String::as_str).collect();
    call.runtime.timed("sort_by", || traces.sort_by(call.runtime, &keys)).map(Dynamic::from)
}

//! Filters across traces, cubes and coherence.

use rhai::Dynamic;

use crate::error::{Result, bail};
use crate::script::arguments::{Argument, from_data};
use crate::script::catalogue::{Call, Function, OptionDoc, Topic};
use crate::seismic::across::{Extent, Fan, Prediction, fk_spectrum, remove_mean_trace};
use crate::seismic::coherence::Coherence;
use crate::traces::Traces;

const SPACING: OptionDoc = [
    "spacing",
    "from the headers or the axis",
    "the distance between traces, which are then taken in their order",
];

pub const TOPIC: Topic = Topic {
    title: "Across traces",
    properties: &[],
    functions: &[
        Function {
            signature: "fk_filter(data, velocity)",
            doc: "Rejects the events of one gather or section whose apparent velocity is below `velocity`, \
                  such as ground roll. See [across traces](spatial.md).",
            options: &[
                ["taper_fraction", "0.25", "events pass whole from `velocity * (1 + taper_fraction)` up"],
                SPACING,
            ],
            example: r#"let late = arange(256) * 0.004 - 0.2 - arange(48).reshape([48, 1]) * 5 / 400;
                let slow = traces(exp(-((late / 0.03)**2)) * sin(125 * late), #{ dt: 0.004, headers: #{ offset: arange(48) * 5 } });
                assert(rms(slow.fk_filter(1500)) < 0.1 * rms(slow));"#,
            body: |call| {
                let (data, velocity) = (call.next().data(call.runtime)?, call.next().number()?);
                let taper = call.options.get("taper_fraction", Argument::number)?.unwrap_or(0.25);
                let spacing = call.options.get("spacing", Argument::number)?;
                Fan { velocity, taper, spacing }.apply(call.runtime, &data).map(from_data)
            },
            ..Function::PLAIN
        },
        Function {
            signature: "fk_spectrum(data)",
            doc: "The amplitudes of one gather or section, as an array `[wavenumber, frequency]`. An event that \
                  arrives later toward greater offsets or positions has positive wavenumbers.",
            options: &[SPACING],
            example: r#"let wave = cos(2 * PI() * (25 * arange(100) * 0.004 - 0.02 * arange(20).reshape([20, 1]) * 10));
                let fk = traces(wave, #{ dt: 0.004 }).fk_spectrum(#{ spacing: 10 });
                assert_close([fk.coords(0)[28], fk.coords(1)[10], fk[[28, 10]]], [0.02, 25, 1]);"#,
            body: |call| {
                let (data, spacing) = (call.next().data(call.runtime)?, call.options.get("spacing", Argument::number)?);
                fk_spectrum(call.runtime, &data, spacing).map(Dynamic::from)
            },
            ..Function::PLAIN
        },
        Function {
            signature: "fx_deconvolve(data)",
            doc: "Weakens random noise in a section, by keeping what each frequency of a trace's neighbours predicts.",
            options: &[
                ["window", "128 samples", "the length of the time windows, in seconds, in which events are nearly straight"],
                ["traces", "40", "the width of the windows"],
                ["order", "4", "the traces that each is predicted from, on either side; up to 12"],
                ["prewhitening", "0.01", "the part of the power that is added to steady the filters"],
            ],
            example: "let layers = sin(0.5 * (arange(64) - 0.7 * arange(40).reshape([40, 1])));
                let noisy = layers + 0.5 * randn([40, 64]);
                assert(rms(noisy.fx_deconvolve() - layers) < 0.5 * rms(noisy - layers));",
            body: fx_deconvolve,
            ..Function::PLAIN
        },
        Function {
            signature: "remove_mean_trace(data)",
            doc: "Subtracts the mean of all the live traces from each, or that of a window that moves with it. \
                  It removes level events, such as a radar's direct wave.",
            options: &[
                ["width", "all the traces", "the width of a moving window, as a distance"],
                ["traces", "all of them", "the same as a number of traces, or one more if that is even"],
                SPACING,
            ],
            example: "assert_close(remove_mean_trace([[1, 5], [3, 5]]), [[-1, 0], [1, 0]]);
                assert_close(remove_mean_trace([[0], [2], [7], [9]], #{ traces: 3 }), [[-1], [-1], [1], [1]]);",
            body: without_mean_trace,
            ..Function::PLAIN
        },
        Function {
            signature: "to_cube(traces)",
            doc: "An array `[iline, xline, time]` of traces in any order, with the line numbers on its axes.",
            options: &[
                ["key", "`[\"iline\", \"xline\"]`", "the two headers that number the first two axes"],
                ["fill", "0", "the value in a bin that has no live trace"],
            ],
            example: r#"let t = traces([[1], [2], [3]], #{ headers: #{ iline: [12, 10, 10], xline: [7, 7, 8] } });
                assert_close(t.to_cube(), [[[2], [3]], [[1], [0]]]);
                assert_close(t.to_cube().coords(0), [10, 12]);"#,
            body: to_cube,
            ..Function::PLAIN
        },
        Function {
            signature: "from_cube(cube, traces)",
            doc: "The way back from `to_cube`: those of `traces` that lie in the cube, in their order and with their \
                  headers, holding its samples.",
            example: r#"let t = traces([[1], [2], [3]], #{ headers: #{ iline: [12, 10, 10], xline: [7, 7, 8] } });
                assert_close((10 * t.to_cube()).from_cube(t), [[10], [20], [30]]);"#,
            body: |call| {
                let (cube, traces) = (call.next(), call.next());
                if cube.value.is::<Traces>() {
                    return Err(cube.mismatch("an array"));
                }
                traces.traces()?.with_cube(call.runtime, &cube.array(call.runtime)?).map(Dynamic::from)
            },
            ..Function::PLAIN
        },
        Function {
            signature: "coherence(data)",
            doc: "How alike each trace of a cube or a section is to its neighbours, from 0 to 1, along the dip that \
                  suits them best. Faults and channel edges are low.",
            options: &[
                ["window", "11 samples", "the length of time that is compared, in seconds"],
                ["radius", "1", "the neighbours on each side, up to 5: 1 compares 3 by 3 traces"],
                ["max_slope", "2 samples", "the steepest dip that is tried, in seconds from one trace to the next; 0 for level layers"],
            ],
            example: "let trace = arange(12).reshape([12, 1]);
                let c = coherence(sin(0.6 * (arange(60) - 1.5 * trace)) * where(trace < 6, 1, -1));
                assert(c[[2, 30]] > 0.99 && c[[6, 30]] < 0.6);",
            body: |call| {
                let (data, options) = (call.next().data(call.runtime)?, &mut call.options);
                let coherence = Coherence {
                    window: options.get("window", Argument::number)?,
                    radius: options.get("radius", Argument::count)?.unwrap_or(1),
                    max_slope: options.get("max_slope", Argument::number)?,
                };
                coherence.apply(call.runtime, &data).map(from_data)
            },
            ..Function::PLAIN
        },
    ],
};

fn fx_deconvolve(call: &mut Call) -> Result<Dynamic> {
    let (data, options) = (call.next().data(call.runtime)?, &mut call.options);
    let mut prediction =
        Prediction { window: options.get("window", Argument::number)?, ..Prediction::default() };
    options.set("traces", &mut prediction.traces, Argument::count)?;
    options.set("order", &mut prediction.order, Argument::count)?;
    options.set("prewhitening", &mut prediction.prewhitening, Argument::number)?;
    prediction.apply(call.runtime, &data).map(from_data)
}

fn without_mean_trace(call: &mut Call) -> Result<Dynamic> {
    let (data, options) = (call.next().data(call.runtime)?, &mut call.options);
    let spacing = options.get("spacing", Argument::number)?;
    let extent = match (options.get("width", Argument::number)?, options.get("traces", Argument::count)?) {
        (Some(_), Some(_)) => {
            bail!("`width` and `traces` both give the window"; hint: "leave one of them out")
        }
        (Some(width), None) => Extent::Distance { width, spacing },
        (None, _) if spacing.is_some() => {
            bail!("`spacing` goes with a `width`"; hint: "give the window's width as a distance, or leave it out")
        }
        (None, Some(traces)) => Extent::Traces(traces),
        (None, None) => Extent::All,
    };
    remove_mean_trace(call.runtime, &data, extent).map(from_data)
}

fn to_cube(call: &mut Call) -> Result<Dynamic> {
    let (traces, fill) = (call.next().traces()?, call.options.get("fill", Argument::number)?.unwrap_or(0.0));
    let keys = call.options.get("key", |keys| keys.each(Argument::text))?;
    let keys = match keys.as_deref() {
        None => Traces::LINE_NUMBERS,
        Some([first, second]) => [first.as_str(), second.as_str()],
        Some(keys) => {
            bail!("`key` needs two headers, not {}", keys.len(); hint: "give a list, such as [\"fldr\", \"tracf\"]")
        }
    };
    call.runtime.timed("to_cube", || traces.to_cube(call.runtime, keys, fill as f32)).map(Dynamic::from)
}

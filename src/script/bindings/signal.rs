//! Signal processing, a trace at a time. stdlib/ builds filters, gains and wavelets on it.

use rhai::{Dynamic, FnPtr};

use crate::error::Result;
use crate::script::arguments::{Argument, from_array, from_data};
use crate::script::catalogue::{Call, Function, Topic};
use crate::seismic::agc::Agc;
use crate::seismic::amplitudes::{balance, spectrum};
use crate::seismic::attributes::Attribute;
use crate::seismic::deconvolve::{Deconvolution, Prediction};
use crate::seismic::resample::resample;
use crate::signal::Response;
use crate::signal::rows::RowKernel;
use crate::traces::Data;

pub const TOPIC: Topic = Topic {
    title: "Signal processing",
    properties: &[],
    functions: &[
        Function {
            signature: "frequency_filter(data, gain)",
            doc: "Multiplies each trace's spectrum by `gain`, a function that is called once with an array of \
                  frequencies in hertz. A real gain has zero phase. Nothing wraps round the ends of a trace.",
            example: "let wavelet = ricker(20, #{ dt: 0.004 });
                let later = wavelet.frequency_filter(|f| exp(complex(0, -2 * PI() * f * 0.008)));
                assert_close(later[2..], wavelet[..-2]);",
            body: frequency_filter,
            ..Function::PLAIN
        },
        Function {
            signature: "nyquist(data)",
            doc: "The highest frequency that the data can hold: in hertz, or for depth in cycles for each unit of length.",
            example: "assert(nyquist(traces(zeros(100), #{ dt: 0.004 })) == 125);",
            body: |call| Ok((0.5 / call.next().data(call.runtime)?.sampling()?.interval()?).into()),
            ..Function::PLAIN
        },
        Function {
            signature: "agc(data, window)",
            doc: "Automatic gain control: divides each sample by the root mean square of the `window` seconds \
                  centred on it. Zeros stay zero.",
            example: "let t = traces(concatenate([full(50, 900), full(50, -0.01)]), #{ dt: 0.004 });
                assert_close(t.agc(0.1).data[0].take([20, 80]), [1, -1]);",
            body: |call| {
                let data = call.next().data(call.runtime)?;
                let plan = Agc::new(&data.sampling()?, call.next().number()?)?;
                each_trace(call, &data, plan)
            },
            ..Function::PLAIN
        },
        Function {
            signature: "balance(data)",
            doc: "Scales each trace to an amplitude of 1. One that is all zero in the window is left as it is.",
            options: &[
                ["window", "the whole trace", "`[start, end]`: the times between which it is measured, s"],
                ["measure", "`\"rms\"`", "the root mean square, or the greatest magnitude with `\"peak\"`"],
            ],
            example: r#"assert_close(balance([[3, -3], [0, 0]]), [[1, -1], [0, 0]]);
                assert_close(balance([1, -4], #{ measure: "peak" }), [0.25, -1]);"#,
            body: |call| {
                let (data, window) = (call.next().data(call.runtime)?, window(call)?);
                let by_peak = call.options.get("measure", |measure| measure.either("rms", "peak"))?;
                balance(call.runtime, &data, window, by_peak.unwrap_or(false)).map(from_data)
            },
            ..Function::PLAIN
        },
        Function {
            signature: "deconvolve(data, [length])",
            doc: "Wiener deconvolution: takes from each trace what an operator `length` seconds long predicts of it. \
                  It is spiking unless it has a `gap`.",
            options: &[
                ["gap", "one sample", "how far ahead it predicts, s: so much of the wavelet is kept"],
                ["prewhitening", "0.001", "the white noise that is assumed, as a fraction of the energy"],
                [
                    "window",
                    "the whole trace",
                    "`[start, end]`: the times on which the operator is designed, s",
                ],
                ["length", "a twentieth of the window", "the same as the second argument"],
            ],
            example: "let ringing = traces(power(-0.5, arange(100)), #{ dt: 0.004 });
                assert_close(ringing.deconvolve(0.02, #{ prewhitening: 0 }).data[0][0..4], [1, 0, 0, 0]);",
            body: deconvolve,
            ..Function::PLAIN
        },
        Function {
            signature: "resample(data, dt)",
            doc: "The data every `dt` seconds from the same start, without the frequencies that would alias.",
            example: "let fine = ricker(20, #{ dt: 0.004 }).resample(0.001);
                assert_close(fine[1..-1], ricker(20, #{ dt: 0.001 }), 1e-3);",
            body: |call| {
                let data = call.next().data(call.runtime)?;
                resample(call.runtime, &data, call.next().number()?).map(from_data)
            },
            ..Function::PLAIN
        },
        Function {
            signature: "spectrum(data)",
            doc: "The mean amplitude spectrum of the live traces, on an axis of hertz. A sine of amplitude 1 gives 1.",
            options: &[[
                "taper_fraction",
                "0",
                "the part of a trace that is faded at each end; 0.5 is a Hann window",
            ]],
            example: "let s = spectrum(traces(3 * sin(2 * PI() * 25 * 0.004 * arange(250)), #{ dt: 0.004 }));
                assert_close([s.coords(0)[argmax(s)], max(s)], [25, 3]);",
            body: |call| {
                let (data, taper) =
                    (call.next().data(call.runtime)?, call.options.get("taper_fraction", Argument::number)?);
                spectrum(call.runtime, &data, taper.unwrap_or(0.0)).map(from_array)
            },
            ..Function::PLAIN
        },
        Function {
            signature: "rotate_phase(data, degrees)",
            doc: "Adds an angle to the phase of every frequency. With -90 it is the Hilbert transform.",
            example: "assert_close(rotate_phase([0, 1, 0], -90), [-2, 0, 2] / PI());",
            body: rotate_phase,
            ..Function::PLAIN
        },
        Function {
            signature: "envelope(data)",
            doc: "The reflection strength: the magnitude of the analytic signal.",
            example: "assert_close(max(envelope(ricker(20))), 1);",
            body: |call| attribute(call, Attribute::Envelope),
            ..Function::PLAIN
        },
        Function {
            signature: "instantaneous_phase(data)",
            doc: "The angle of the analytic signal, in radians from -pi to pi. It is 0 at the peak of a zero-phase wavelet.",
            example: "assert_close(instantaneous_phase([0, 1, 0]), [-0.5, 0, 0.5] * PI());",
            body: |call| attribute(call, Attribute::Phase),
            ..Function::PLAIN
        },
        Function {
            signature: "instantaneous_frequency(data)",
            doc: "The rate at which the instantaneous phase turns, in hertz.",
            example:
                "let tone = traces(hanning(250) * cos(2 * PI() * 30 * 0.004 * arange(250)), #{ dt: 0.004 });
                assert_close(instantaneous_frequency(tone).data[[0, 125]], 30, 1e-3);",
            body: |call| attribute(call, Attribute::Frequency),
            ..Function::PLAIN
        },
    ],
};

fn each_trace(call: &Call, data: &Data, plan: impl RowKernel + Send + 'static) -> Result<Dynamic> {
    data.map_rows(call.runtime, move |runtime, block, _| plan.apply(runtime, block)).map(from_data)
}

fn filtered(call: &Call, data: &Data, response: Response) -> Result<Dynamic> {
    data.map_rows(call.runtime, move |runtime, block, _| response.apply(runtime, block)).map(from_data)
}

fn window(call: &mut Call) -> Result<Option<[f64; 2]>> {
    call.options.get("window", Argument::two_numbers)
}

fn frequency_filter(call: &mut Call) -> Result<Dynamic> {
    let (runtime, data, gain) = (call.runtime, call.next().data(call.runtime)?, call.next());
    let gain: FnPtr = gain.typed("a function of frequency, such as |f| exp(-f / 40)")?;
    let sampling = data.sampling()?;
    sampling.interval()?;
    let response = Response::of_gain(runtime, sampling.count, &sampling.axis(), |frequencies| {
        Argument::new("gain(f)", call.run_closure(&gain, &mut [Dynamic::from(frequencies)])?).array(runtime)
    })?;
    filtered(call, &data, response)
}

fn rotate_phase(call: &mut Call) -> Result<Dynamic> {
    let (data, angle) = (call.next().data(call.runtime)?, call.next());
    let degrees = angle.clone().number()?;
    if !degrees.is_finite() {
        return Err(angle.mismatch("a finite number"));
    }
    filtered(call, &data, Response::of_rotation(call.runtime, data.sampling()?.count, degrees.to_radians())?)
}

fn deconvolve(call: &mut Call) -> Result<Dynamic> {
    let data = call.next().data(call.runtime)?;
    let prediction = Prediction {
        length: call.next_or_option("length")?.map(Argument::number).transpose()?,
        gap: call.options.get("gap", Argument::number)?,
        prewhitening: call.options.get("prewhitening", Argument::number)?.unwrap_or(0.001),
        window: window(call)?,
    };
    each_trace(call, &data, Deconvolution::new(&data.sampling()?, &prediction)?)
}

fn attribute(call: &mut Call, attribute: Attribute) -> Result<Dynamic> {
    attribute.of(call.runtime, &call.next().data(call.runtime)?).map(from_data)
}

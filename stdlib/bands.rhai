//! Signal processing

/// Keeps the frequencies between `f2` and `f3`, and tapers to nothing at `f1` and `f4`. It has zero phase.
/// `[0, 0, f3, f4]` is a low-pass filter, and `f3` and `f4` at `nyquist(data)` make a high-pass.
///
/// ```rhai
/// let tone = |hertz| traces(hanning(500) * sin(2 * PI() * hertz * 0.004 * arange(500)), #{ dt: 0.004 });
/// let record = tone.call(30) + tone.call(100);
/// assert_close(record.bandpass([5, 10, 60, 80]), tone.call(30), 1e-3);
/// ```
fn bandpass(data, corners) {
    let f = four_corners(corners);
    check_sampled(data, f[3], "the last corner");
    if f[3] < resolution(data) / 4 {
        throw #{
            message: `the band ends at ${on_axis_of(data, f[3])}, far below the lowest frequency of so short a trace, ${on_axis_of(data, resolution(data))}`,
            hint: "corners are in hertz, so 400 MHz is 400e6",
        };
    }
    frequency_filter(data, |hertz| rising(hertz, f[0], f[1]) * rising(-hertz, -f[3], -f[2]))
}

/// Removes a frequency, or each of a list, such as the hum of a power line. It has zero phase.
///
/// ```rhai
/// let tone = |hertz| traces(sin(2 * PI() * hertz * 0.004 * arange(2000)), #{ dt: 0.004 });
/// let clean = notch(tone.call(30) + tone.call(50), 50);
/// assert_close(clean.data[[0, 750..1250]], tone.call(30).data[[0, 750..1250]], 1e-3);
/// ```
fn notch(data, frequency, options) {
    let o = options.with_defaults(#{
        width: (), // the band in which it takes away over half, Hz; by default 4% of the lowest frequency, or 1 over the trace's length if more
    });
    let tones = numbers_in(frequency);
    if tones.is_empty() || !tones.all(|tone| tone > 0 && isfinite(tone)) {
        throw #{ message: `the frequency must be a positive number or a list of them, not ${frequency}`, hint: "give it in hertz, as in notch(50)" };
    }
    check_sampled(data, max(tones), "the frequency");
    let width = o.width ?? maximum(0.04 * min(tones), resolution(data));
    check_positive(width, "`width`");
    if width < resolution(data) * (1 - 1e-6) {
        throw #{
            message: `a notch ${on_axis_of(data, width)} wide is narrower than so short a trace can resolve`,
            hint: `give a width of ${on_axis_of(data, resolution(data))} or more`,
        };
    }
    frequency_filter(data, |hertz| tones.reduce(|gain, tone| gain * rising(abs(hertz - tone), 0, width), 1))
}

/// Ricker's wavelet, with a peak of 1 at time 0 and a spectrum that peaks at `frequency`.
/// It starts at `-sqrt(2) / frequency`, or with `dt` at the last whole sample that is no later.
///
/// ```rhai
/// let spikes = traces(where(arange(200) == 80, 1.0, 0), #{ dt: 0.004 });
/// let trace = convolve(spikes, ricker(25, #{ dt: spikes.dt }), #{ mode: "same" });
/// assert(argmax(trace) == 80 && trace.t0 == 0);
/// ```
fn ricker(frequency, options) {
    let o = options.with_defaults(#{
        dt: (), // the sample interval, s; by default it has 257 samples
    });
    check_positive(frequency, "the frequency");
    let reach = sqrt(2) / frequency;
    let t = centred_times(reach, o.dt ?? reach / 128, 2.0 * frequency, `a wavelet of ${in_hertz(frequency)}`);
    let phase = square(PI() * frequency * t);
    astype((1 - 2 * phase) * exp(-phase), "float32")
}

/// Ormsby's wavelet, with a peak of 1 at time 0. Its spectrum is a trapezoid with the corners `[f1, f2, f3, f4]`.
///
/// ```rhai
/// let wavelet = ormsby([5, 10, 40, 50], #{ dt: 0.004, length: 0.4 });
/// assert(wavelet.len() == 101 && wavelet[50] == 1);
/// ```
fn ormsby(corners, options) {
    let o = options.with_defaults(#{
        dt: (),     // the sample interval, s; by default 1 / (32 f4)
        length: (), // from end to end, s; by default 4 over the narrower ramp's width in hertz
    });
    let f = four_corners(corners);
    // A sharp edge rings for ever, so it counts as a twentieth of the band.
    let lower_ramp = if f[1] == 0 { INF() } else { f[1] - f[0] };
    let length = o.length ?? 4 / maximum(minimum(lower_ramp, f[3] - f[2]), (f[3] - f[0]) / 20);
    check_positive(length, "`length`");
    let t = centred_times(length / 2, o.dt ?? 1 / (32 * f[3]), f[3], `a corner of ${in_hertz(f[3])}`);
    let low_pass = |a, b| (a + b) * sinc((a + b) * t) * sinc((b - a) * t);
    astype((low_pass.call(f[2], f[3]) - low_pass.call(f[0], f[1])) / ((f[2] + f[3]) - (f[0] + f[1])), "float32")
}

/// 0 below `low` and 1 from `high` up, with a squared sine between.
private fn rising(x, low, high) {
    if low == high { return where(x >= low, 1.0, 0.0); }
    square(sin(PI() / 2 * clip((x - low) / (high - low), 0, 1)))
}

/// Times every `dt` that reach each way from 0, for a wavelet that has frequencies up to `highest`.
private fn centred_times(reach, dt, highest, wavelet) {
    check_positive(dt, "`dt`");
    if highest * dt > 0.5 + 1e-9 {
        throw #{
            message: `${wavelet} is aliased when sampled every ${prefixed(dt, "s")}`,
            hint: `lower the frequency, or keep dt, which is in seconds, to ${prefixed(0.5 / highest, "s")}`,
        };
    }
    if reach / dt > 5e8 {
        throw #{
            message: `${wavelet} would have more than 1e9 samples when sampled every ${prefixed(dt, "s")}`,
            hint: "frequencies are in hertz, and times in seconds",
        };
    }
    let half = to_int(ceil(reach / dt - 1e-6));
    with_axes(dt * arange(-half, half + 1), [#{ label: "time", unit: "s", origin: -half * dt, step: dt }])
}

private fn four_corners(corners) {
    let hint = "give them in hertz, as in [5, 10, 60, 80]: it passes nothing below 5 or above 80, and all from 10 to 60";
    let f = numbers_in(corners);
    if f.len() != 4 {
        throw #{ message: `four corner frequencies are needed, not ${corners}`, hint: hint };
    }
    if !(0 <= f[0] && f[0] <= f[1] && f[1] <= f[2] && f[2] <= f[3] && f[0] < f[3] && isfinite(f[3])) {
        throw #{ message: `the corners must rise from 0 or more, but are ${corners}`, hint: hint };
    }
    f
}

/// A number, a list or an array as a list of floats. Anything else gives none.
private fn numbers_in(value) {
    try { return ravel(array([value], #{ dtype: "float64" })).to_list(); } catch { return []; }
}

private fn check_positive(value, name) {
    if type_of(value) !in ["i64", "f64"] || !(value > 0 && isfinite(value)) {
        throw #{ message: `${name} must be a positive number, not ${value}`, hint: "frequencies are in hertz, and times in seconds" };
    }
}

private fn check_sampled(data, frequency, name) {
    let limit = nyquist(data);
    if frequency <= limit * (1 + 1e-6) { return; }
    let dt = 0.5 / limit / 2 ** ceil(log2(frequency / limit));
    throw #{
        message: `${on_axis_of(data, frequency)} is above this data's Nyquist frequency, ${on_axis_of(data, limit)}`,
        hint: `lower ${name}, or resample to ${prefixed(dt, unit_of(data))} first`,
    };
}

/// The frequency that has one cycle in a trace.
private fn resolution(data) { 2 * nyquist(data) / data.shape[-1] }

private fn unit_of(data) {
    // As traces, any unit of time is seconds.
    let unit = traces(times(data)).data.axes[1].unit;
    if unit == "" { "s" } else { unit }
}

private fn on_axis_of(data, frequency) {
    if unit_of(data) == "s" { in_hertz(frequency) } else { `${prefixed(frequency, "")} 1/${unit_of(data)}` }
}

private fn in_hertz(frequency) { prefixed(frequency, "Hz") }

/// As in "2 ms". Only seconds and hertz take a prefix.
private fn prefixed(value, unit) {
    let thousands = to_int(floor(log10(value) / 3 + 1e-9));
    thousands = switch unit { "s" => clip(thousands, -4, 0), "Hz" => clip(thousands, 0, 4), _ => 0 };
    let digits = `${round(value / 1000.0 ** thousands, 6)}`;
    if digits.ends_with(".0") { digits.pop(2); }
    if unit == "" { digits } else { `${digits} ${["p", "n", "µ", "m", "", "k", "M", "G", "T"][thousands + 4]}${unit}` }
}

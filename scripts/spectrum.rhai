//! The amplitude spectrum of a signal or of many traces, before and after a zero-phase band-pass filter.
//! With no --input it cleans a synthetic record of swell, mains hum and hiss.

let input   = param("input", "", "SEG-Y, SU, .npy or RSF with time as the last axis, or a text table with a signal in each column");
let dt      = param("dt", 0.0, "Sample interval in seconds; by default the file's");
let corners = param("corners", [5, 10, 40, 48], "Hz at which the filter starts to pass, passes all, starts to cut, and cuts all");
let output  = param("output", "filtered.npy", "The filtered data, in any format that holds it; or '' for none");
let picture = param("picture", "spectrum.png", "The picture: .png");

/// Three 22 Hz Ricker wavelets in noise, on each of 24 traces.
fn synthetic_record() {
    let t = 0.002 * arange(1000).astype("float32");
    let echoes = 0;
    for echo in [[0.4, 1.0], [0.9, -0.7], [1.5, 0.5]] {
        let phase = square(PI() * 22 * (t - echo[0]));
        echoes += echo[1] * (1 - 2 * phase) * exp(-phase);
    }
    let wave = |hertz| sin(2 * PI() * (hertz * t + rand([24, 1])));
    let record = echoes + 0.5 * wave.call(1.5) + 0.3 * wave.call(50) + 0.1 * randn([24, 1000]);
    record.with_axes([#{ label: "trace" }, #{ label: "time", unit: "s", step: 0.002 }])
}

/// The samples as [trace, time], with time in seconds.
fn on_time_axis(samples, dt) {
    let axis = samples.axes[-1];
    let second = #{ s: 1, sec: 1, ms: 1e-3, us: 1e-6, ns: 1e-9, ps: 1e-12 }.get(axis.unit);
    if dt <= 0 && second == () {
        throw #{ message: "the input has no time axis", hint: "give its sample interval, as in --dt 0.004" };
    }
    let time = #{ label: "time", unit: "s", origin: axis.origin * (second ?? 0), step: if dt > 0 { dt } else { axis.step * second } };
    samples.reshape([-1, samples.shape[-1]]).with_axes([#{ label: "trace" }, time])
}

/// 0 below `low` and 1 above `high`, with half a cosine between.
fn ramp(frequency, low, high) {
    if low == high { return where(frequency >= low, 1.0, 0.0); }
    0.5 - 0.5 * cos(PI() * clip((frequency - low) / (high - low), 0, 1))
}

/// The root-mean-square amplitude of the traces at each frequency. A sine of amplitude 1 gives 1.
fn amplitudes(data) {
    let window = hanning(data.shape[-1]);
    sqrt(mean(square(abs(rfft(data * window))), #{ axis: 0 })) * 2 / sum(window)
}

assert(corners.len() == 4 && corners[0] >= 0 && corners == sort(corners), "--corners needs four rising frequencies, such as 5,10,40,48");
assert(input == "" || output != input, "the result would replace --input; give another --output");
let source = if input == "" { synthetic_record() } else { read(input) };
let is_traces = type_of(source) == "traces";
if is_traces && dt > 0 { source = read(input, #{ dt: dt }); }
let is_table = [".txt", ".csv", ".tsv", ".dat"].some(|extension| input.to_lower().ends_with(extension));
let samples = if is_traces { source.data } else if is_table { source.transpose() } else { source };
let data = on_time_axis(samples, dt);
let count = data.shape[-1];
let nyquist = 0.5 / data.axes[-1].step;
if corners[2] >= nyquist {
    throw #{ message: `${corners[2]} Hz is not below this data's Nyquist frequency, ${nyquist} Hz`, hint: "lower --corners" };
}

// Padding keeps the end of a trace from wrapping round to its start.
let length = next_fast_len(2 * count);
let frequency = rfftfreq(length, data.axes[-1].step);
let gain = ramp(frequency, corners[0], corners[1]) * (1 - ramp(frequency, corners[2], corners[3]));
let filtered = irfft(rfft(data, #{ n: length }) * gain, #{ n: length })[[.., 0..count]];

let middle = div(data.shape[0], 2);
plot([
    #{ data: [data[middle], filtered[middle]], title: `Trace ${middle}`, label: "amplitude" },
    #{ data: [amplitudes(data), amplitudes(filtered)], title: "Mean spectrum", label: "amplitude (dB)", scale: "db" },
], picture, #{ columns: 1, legend: ["input", "filtered"], title: `Band-pass ${corners} Hz` });
print(`wrote ${picture}`);

if output != "" {
    // In the input's own layout; traces keep their headers.
    let result = filtered.reshape(samples.shape);
    result = result.with_axes(samples.axes.extract(0, samples.shape.len() - 1) + [data.axes[-1]]);
    write(if is_traces { 0 * source + result } else if is_table { result.transpose() } else { result }, output);
    print(`wrote ${output}`);
}

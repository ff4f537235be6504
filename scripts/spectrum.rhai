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
    let spikes = zeros(1000);
    for echo in [[200, 1.0], [450, -0.7], [750, 0.5]] { spikes[echo[0]] = echo[1]; }
    let echoes = convolve(spikes, ricker(22, #{ dt: 0.002 }), #{ mode: "same" });
    let wave = |hertz| sin(2 * PI() * (hertz * t + rand([24, 1])));
    let record = echoes + 0.5 * wave.call(1.5) + 0.3 * wave.call(50) + 0.1 * randn([24, 1000]);
    record.with_axes([#{ label: "trace" }, #{ label: "time", unit: "s", step: 0.002 }])
}

/// An array with the sample interval `dt`, or with its own if that is 0.
fn with_interval(samples, dt) {
    let axes = samples.axes;
    if dt > 0 {
        axes[-1] = #{ label: "time", unit: "s", step: dt };
    } else if axes[-1].unit == "" {
        throw #{ message: "the input has no time axis", hint: "give its sample interval, as in --dt 0.004" };
    }
    samples.with_axes(axes)
}

fn middle_trace(data) {
    let trace = data;
    if type_of(data) == "traces" { trace = data[div(data.len(), 2)].data; }
    while trace.shape.len() > 1 { trace = trace[div(trace.len(), 2)]; }
    trace
}

assert_writable(picture, #{ keep: input });
if output != "" { assert_writable(output, #{ keep: input }); }
let is_table = [".txt", ".csv", ".tsv", ".dat"].some(|extension| input.to_lower().ends_with(extension));
let data = if input == "" { synthetic_record() } else { read(input) };
if type_of(data) != "traces" {
    data = with_interval(if is_table { data.transpose() } else { data }, dt);
} else if dt > 0 {
    data = read(input, #{ dt: dt });
}

let filtered = data.bandpass(corners);

// The taper keeps strong frequencies from leaking over those that were removed.
let both = [data, filtered];
plot([
    #{ data: both.map(middle_trace), title: "Middle trace", label: "amplitude" },
    #{ data: both.map(|x| spectrum(x, #{ taper_fraction: 0.1 })), title: "Mean spectrum", label: "amplitude (dB)", scale: "db" },
], picture, #{ columns: 1, legend: ["input", "filtered"], title: `Band-pass ${corners} Hz` });
print(`wrote ${picture}`);

if output != "" {
    write(if is_table { filtered.transpose() } else { filtered }, output);
    print(`wrote ${output}`);
}

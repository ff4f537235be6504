// --- a Ricker wavelet starts at -sqrt(2) / f, peaks at 0, and has its spectrum's peak at f
let w = ricker(15);
assert_close(w.axes[0].origin, -sqrt(2) / 15, 1e-12);
assert(w.coords(0)[argmax(w)] == 0 && max(w) == 1 && w.dtype == "float32" && w.axes[0].unit == "s");
let s = abs(rfft(ricker(15, #{ dt: 0.004 }), #{ n: 1000 }));
assert_close(s.coords(0)[argmax(s)], 15);
assert_close(ricker(4e8), w);

// --- an Ormsby wavelet's spectrum is its trapezoid
let s = abs(rfft(ormsby([5, 15, 40, 60], #{ dt: 0.004, length: 8 })));
assert_close(s / mean(s[200..280]), interp(s.coords(0), [5, 15, 40, 60], [0, 1, 1, 0]), 2e-3);
assert(all(isfinite(ormsby([0, 0, 40, 40]))));

// --- convolving with a wavelet keeps an event at its time
let spikes = traces(where(arange(100) == 40, 1.0, 0), #{ dt: 0.004, t0: 1 });
for wavelet in [ricker(25, #{ dt: 0.004 }), ormsby([5, 10, 40, 50], #{ dt: 0.004 })] {
    for mode in ["full", "same"] {
        let y = convolve(spikes, wavelet, #{ mode: mode });
        assert_close(y.t0 + argmax(y) * y.dt, 1.16);
    }
    let y = convolve(spikes.data[0].with_axes([#{ unit: "ms", origin: 1000, step: 4 }]), wavelet);
    assert_close(y.coords(0)[argmax(y)], 1160);
}

// --- a wavelet on another interval
convolve(traces(zeros(100), #{ dt: 0.004 }), ricker(25));
// error: but the data every 0.004 s
// hint: ricker(25, #{ dt: data.dt })

// --- an aliased wavelet
ricker(25, #{ dt: 4 });
// error: a wavelet of 25 Hz is aliased when sampled every 4 s
// hint: to 10 ms

// --- a frequency that is not positive
ricker(0);
// error: the frequency must be a positive number, not 0

// --- an event at one end does not come back at the other
let t = traces(where(arange(512) == 511, 1.0, 0), #{ dt: 0.004 });
for y in [t.bandpass([5, 10, 60, 80]), t.notch(50), t.envelope(), t.resample(0.002)] {
    assert(max(abs(y.data[0][0..20])) < 2e-3 * max(abs(y)));
}

// --- traces keep their headers and their start, and a dead one stays zero
let t = traces(randn([3, 120]) * [[1], [0], [-1]], #{ dt: 0.004, t0: -0.1, headers: #{ cdp: [7, 8, 9] } });
let all_of = |x| [
    x.bandpass([5, 10, 60, 80]), x.notch(50), x.time_gain(-2), x.agc(0.1), x.balance(), x.deconvolve(), x.resample(0.003),
    x.rotate_phase(90), x.envelope(), x.instantaneous_phase(), x.instantaneous_frequency(),
];
let arrays = all_of.call(t.data);
for (y, k) in all_of.call(t) {
    assert(y["cdp"].to_list() == [7, 8, 9] && y.t0 == -0.1 && all(y.data[1] == 0) && all(isfinite(y.data)), `${k}`);
    assert_close(arrays[k], y.data);
    assert(arrays[k].axes == y.data.axes);
}
assert(all(spectrum(0 * t) == 0) && spectrum(t[0..0]).len() == 61 && t[0..0].agc(0.1).len() == 0);

// --- a gap takes out a train of multiples and keeps the wavelet
let k = arange(600);
let primary = convolve(where(k == 30, 1.0, 0).with_axes([#{ unit: "s", step: 0.004 }]), ricker(30, #{ dt: 0.004 }), #{ mode: "same" });
let record = primary;
for bounce in 1..12 { record += (-0.6) ** bounce * roll(primary, 50 * bounce).to_list(); }
assert(norm(record - primary) > 0.7 * norm(primary));
assert_close(record.deconvolve(0.12, #{ gap: 0.14 }), primary, 0.02);

// --- with no prewhitening, data of a narrow band still gives finite samples
assert(all(isfinite(ricker(20, #{ dt: 0.001 }).deconvolve(0.06, #{ prewhitening: 0 }))));

// --- a spectrum leaves out dead traces, and a taper keeps a tone's amplitude
let tone = sin(2 * PI() * 25 * 0.004 * arange(250));
let t = traces(tone * [[1], [3], [100]], #{ dt: 0.004, headers: #{ trid: [1, 1, 2] } });
for s in [spectrum(t), spectrum(t, #{ taper_fraction: 0.5 })] {
    assert_close(s[25], 2);
    assert(s.axes[0].unit == "Hz" && s.axes[0].step == 1);
}

// --- resampling keeps an array's own unit
let y = resample(ones(11).with_axes([#{ unit: "ms", origin: 8, step: 4 }]), 0.001);
assert(y.len() == 41 && y.axes[0].unit == "ms");
assert_close(y.coords(0), 8 + arange(41));

// --- a corner above Nyquist
traces(zeros(100), #{ dt: 0.004 }).bandpass([5, 10, 100, 140]);
// error: bandpass: 140 Hz is above this data's Nyquist frequency, 125 Hz
// hint: lower the last corner, or resample to 2 ms first
// at: bandpass

// --- the same for radar
traces(zeros(100), #{ dt: 1e-10 }).notch(6e9);
// error: 6 GHz is above this data's Nyquist frequency, 5 GHz
// hint: resample to 50 ps first

// --- corners in megahertz
traces(zeros(100), #{ dt: 1e-10 }).bandpass([100, 200, 800, 1000]);
// error: the band ends at 1 kHz, far below the lowest frequency of so short a trace, 100 MHz
// hint: 400e6

// --- a notch that would remove nothing
traces(zeros(100), #{ dt: 0.004 }).notch(50, #{ width: 0.1 });
// error: a notch 0.1 Hz wide is narrower
// hint: 2.5 Hz or more

// --- a corner that is text
traces(zeros(100), #{ dt: 0.004 }).bandpass([5, 10, "60", 80]);
// error: four corner frequencies are needed

// --- a sample that is not a number spoils only its own trace
let x = randn([2, 100]).with_axes([#{}, #{ unit: "s", step: 0.004 }]);
x[[0, 5]] = NAN();
for y in [x.agc(0.1), x.deconvolve(), x.balance()] { assert(all(isnan(y[0])) && all(isfinite(y[1]))); }

// --- corners out of order
traces(zeros(100), #{ dt: 0.004 }).bandpass([10, 5, 60, 80]);
// error: the corners must rise from 0 or more, but are [10, 5, 60, 80]

// --- two corners
traces(zeros(100), #{ dt: 0.004 }).bandpass([10, 60]);
// error: four corner frequencies are needed
// hint: [5, 10, 60, 80]

// --- no interval
bandpass(zeros(100), [5, 10, 60, 80]);
// error: the data has no sample interval
// hint: dt: 0.004

// --- a window in milliseconds
traces(zeros(100), #{ dt: 0.004 }).agc(500);
// error: agc: the window, 500 s, is longer than the trace, 0.4 s
// hint: in seconds

// --- a window of no samples
traces(zeros(100), #{ dt: 0.004 }).agc(0.001);
// error: the window, 0.001 s, is shorter than the sample interval, 0.004 s

// --- a design window outside the trace
traces(zeros(100), #{ dt: 0.004 }).deconvolve(#{ window: [0.1, 2] });
// error: the window, 0.1 to 2 s, reaches outside the trace, 0 to 0.396 s

// --- an operator longer than its design window
traces(zeros(100), #{ dt: 0.004 }).deconvolve(0.2, #{ window: [0.1, 0.2] });
// error: are longer than the design window

// --- prewhitening in percent
traces(zeros(100), #{ dt: 0.004 }).deconvolve(#{ prewhitening: 1 });
// error: `prewhitening` must be at least 0 and under 1
// hint: 1% is 0.01

// --- a new interval in milliseconds
traces(zeros(100), #{ dt: 0.004 }).resample(2);
// error: the new interval, 2 s, is longer than the trace

// --- a gain that is not finite
traces(zeros(100), #{ dt: 0.004 }).frequency_filter(|f| 1 / f);
// error: the gain is not finite at 0 Hz

// --- a gain that float32 cannot hold
traces(zeros(100), #{ dt: 1e-10 }).time_gain(6);
// error: which samples cannot hold
// hint: `reference`

// --- a taper in seconds, as for a mute, is not taken for a fraction
traces(ones(100), #{ dt: 0.004 }).spectrum(#{ taper: 0.1 });
// error: unknown option `taper`
// hint: taper_fraction

// --- a corner above Nyquist is told in hertz, however the unit of time is spelt
ones(64).with_axes([#{ unit: "μs", step: 4000 }]).bandpass([5, 10, 100, 140])
// error: 140 Hz is above this data's Nyquist frequency, 125 Hz
// hint: resample to 2 ms

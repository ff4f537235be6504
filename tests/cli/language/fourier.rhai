// --- seconds become hertz, and metres 1/m
let a = ones([4, 5]).with_axes([#{ label: "x", unit: "m", step: 12.5 }, #{ label: "time", unit: "s", step: 0.004 }]);
let z = fft2(a);
assert(z.axes[0] == #{ label: "x wavenumber", unit: "1/m", origin: 0.0, step: 0.02 });
assert(z.axes[1] == #{ label: "frequency", unit: "Hz", origin: 0.0, step: 50.0 });
assert_close(z.coords(0), [0, 0.02, -0.04, -0.02]);
assert_close(z.coords(1), [0, 50, 100, -100, -50]);
assert_close(z[[.., 3..]].coords(1), [-100, -50]);
assert_close(rfft(a, #{ n: 4 }).coords(1), [0, 62.5, 125]);
assert(rfft(a).axes[0] == a.axes[0]);
assert(fft(ones(4).with_axes([#{ unit: "ns", step: 0.5 }])).axes[0].unit == "GHz");

// --- a tone is found at its frequency
let t = arange(0.0, 2.0, 0.004).with_axes([#{ unit: "s", step: 0.004 }]);
let power = abs(fft(sin(2 * PI() * 30 * t)));
assert_close(power.coords(0)[power > 100], [30, -30]);
let power = fftshift(power);
assert_close(power.coords(0)[power > 100], [-30, 30]);

// --- an inverse gives the axis back
let a = ones([3, 14]).with_axes([#{ label: "x", unit: "ft", origin: 7, step: -0.3 }, #{ label: "delay", unit: "ms", origin: -0.1, step: 0.7 }]);
assert(ifft2(fft2(a)).axes == a.axes && irfftn(rfftn(a) * 2).axes == a.axes);
assert(irfft(ones(8) * rfft(a)).axes == a.axes && irfft(rfftfreq(a) * rfft(a)).axes == a.axes);
assert(ifft2(ifftshift(fftshift(fft2(a)))).axes == a.axes);
assert(ifft(fft(ones(7))).axes == ones(7).axes && ifft(ones(7)).axes == ones(7).axes);
assert_close(irfft(rfft(a), #{ n: 28 }).coords(1)[..2], [-0.1, 0.25]);
assert_close(irfft(rfft(a)[[.., ..5]], #{ n: 7 }).coords(1)[..2], [-0.1, 1.3]);

// --- a spectrum made by hand becomes a signal in seconds
let x = irfft(ones(5).with_axes([#{ unit: "Hz", step: 12.5 }]));
assert(x.axes[0] == #{ label: "time", unit: "s", origin: 0.0, step: 0.01 });
let z = fft(ones(4)).with_axes([#{ unit: "Hz", step: 25 }]);
assert_close(z.coords(0), [0, 25, 50, 75]);
assert(ifft(z).axes == x.axes);

// --- a shift moves the origin
let a = ones(5).with_axes([#{ unit: "s", step: 0.1 }]);
assert_close(fftshift(a).coords(0), [-0.2, -0.1, 0, 0.1, 0.2]);
assert_close(fftshift(fft(a)).axes[0].origin, -4);
assert_close(fftshift(fft(a[..4])).coords(0), [-5, -2.5, 0, 2.5]);
assert(fftshift(ones(4)).axes == ones(4).axes && fftshift(zeros(0)).shape == [0] && fftshift(3) == 3);

// --- either shift moves zero to and from the middle of an even axis
let slit = ones(8).with_axes([#{ unit: "m", origin: -2, step: 0.5 }]);
let far = fftshift(fft(fftshift(slit)));
assert_close(fftshift(ifft(fftshift(far))).coords(0), slit.coords(0));
assert_close(ifftshift(ifft(ifftshift(fftshift(fft(ifftshift(slit)))))).coords(0), slit.coords(0));
let late = ones(8).with_axes([#{ unit: "s", origin: 0.5, step: 0.25 }]);
assert(ifftshift(fftshift(late)).axes == late.axes);

// --- a shifted spectrum may be padded or cut
let z = fftshift(fft(ones(4).with_axes([#{ unit: "s", step: 0.25 }])));
assert_close(pad(z, 2).coords(0), arange(-4, 4));
assert_close(convolve(z, [1, 1, 1]).coords(0), arange(-2, 4));
assert_close(ifftshift(pad(z, 2)).coords(0), [0, 1, 2, 3, -4, -3, -2, -1]);
assert_close(ifftshift(z[1..]).coords(0), [0, 1, -1]);
assert_close(ifft(ifftshift(pad(z, 2))).axes[0].step, 0.125);

// --- a spectrum gives the frequencies of its own samples
let x = ones(4).with_axes([#{ unit: "s", step: 0.25 }]);
assert_close(fftfreq(fft(x)), [0, 1, -2, -1]);
assert_close(fftfreq(fftshift(fft(x))), [-2, -1, 0, 1]);
assert_close(rfftfreq(rfft(x)[1..]), [1, 2]);
assert_close(rfftfreq(fft(x)), [0, 1, 2]);

// --- a product of spectra keeps the axis that has a unit
let x = ones(8).with_axes([#{ label: "time", unit: "s", origin: 1, step: 0.25 }]);
let taps = rfft([1, 2, 1], #{ n: 8 });
assert(irfft(taps * rfft(x)).axes == x.axes && irfft(rfft(x) * taps).axes == x.axes);

// --- a spectrum with no unit, as a file gives it back
assert(irfft(ones(5).with_axes([#{ label: "frequency", step: 0.125 }])).axes == ones(8).axes);
assert(ifft(ones(4).with_axes([#{ label: "x wavenumber", step: 0.5 }])).axes[0].label == "x");

// --- traces, and frequencies from an axis
let t = traces(ones([2, 4]), #{ dt: 0.01 });
assert(rfft(t).shape == [2, 3] && rfft(t).axes[1].unit == "Hz");
assert_close([rfftfreq(t), rfftfreq(t.data), rfftfreq(rfft(t))], [[0, 25, 50], [0, 25, 50], [0, 25, 50]]);
assert_close(fftfreq(t, #{ axis: 0 }), [0, -0.5]);

// --- a number has no axis
fftn(3)
// error: fftn: there is no axis to transform

// --- an empty axis
fft(zeros([3, 0]))
// error: fft: cannot transform 0 samples, along axis 1 of an array of shape [3, 0]

// --- a length that memory cannot hold
fft(ones(4), #{ n: 1e15 })
// error: memory is limited

// --- rfft of complex values
rfft(fft(ones(4)))
// error: rfft: real values are needed, but the array is complex64
// hint: use fft

// --- too few axes
fft2(ones(4))
// error: fft2: 2 axes are needed, but the array has shape [4]

// --- an axis twice
fftn(ones([2, 2]), #{ axes: [1, -1] })
// error: [1, -1] names axis 1 twice

// --- lengths that do not go with the axes
fft2(ones([2, 2]), #{ s: [4] })
// error: `s` needs a length for each of 2 axes, but has 1

// --- a misspelt norm
fft(ones(4), #{ norm: "orto" })
// error: unknown norm `orto`
// hint: `ortho`

// --- a gain of the wrong length
irfft(rfft(ones([2, 8])) * ones(8))
// error: shapes [2, 5] and [8] do not match

// --- no spacing
fftfreq(8, 0)
// error: fftfreq: 8 samples that are 0 apart have no frequencies

// --- a wavelet centred on time zero moves no event, in any mode
let time = |origin| [#{ label: "time", unit: "s", origin: origin, step: 0.004 }];
let spike = where(arange(50) == 20, 1.0, 0).with_axes(time.call(1.0));
let wavelet = array([0.0, 0, 1, 0, 0, 0, 0, 0]).with_axes(time.call(-0.008));
for mode in ["full", "same", "valid"] {
    let y = convolve(spike, wavelet, #{ mode: mode });
    assert_close(sum(y * y.coords(0)), 1.08);
    assert(y.axes[0].unit == "s" && y.axes[0].step == 0.004);
    let c = correlate(spike, wavelet, #{ mode: mode });
    assert_close(sum(c * c.coords(0)), 1.08);
}
assert(convolve(zeros(9), wavelet).axes[0] == wavelet.axes[0]);

// --- a kernel without positions starts at lag zero, or is centred for the same size
let x = ones([3, 10]).with_axes([#{ label: "x", origin: 5, step: 2 }, #{ unit: "s", origin: 1, step: 0.5 }]);
let origin = |y| y.axes[1].origin;
assert(convolve(x, ones(4), #{ mode: "same" }).axes == x.axes && correlate(x, ones([2, 4]), #{ mode: "same" }).axes == x.axes);
assert(origin.call(convolve(x, ones(4))) == 1 && origin.call(convolve(x, ones(4), #{ mode: "valid" })) == 2.5);
assert(origin.call(correlate(x, ones(4))) == -0.5 && origin.call(correlate(x, ones(4), #{ mode: "valid" })) == 1);
assert(correlate(x, ones(2), #{ axis: 0, method: "fft" }).axes[0].origin == 3);
assert(gaussian_filter(x, 1).axes == x.axes && median_filter(x, 3).axes == x.axes);

// --- zoom keeps a ramp equal to its coordinates
let ramp = (10 + 2 * linspace(0, 8, 9)).with_axes([#{ unit: "m", origin: 10, step: 2 }]);
for factor in [0.5, 3] {
    let y = zoom(ramp, factor, #{ order: 1 });
    assert_close(y, y.coords(0));
    let y = zoom(ramp, factor, #{ order: 1, grid_mode: true, mode: "nearest" })[1..-1];
    assert_close(y, y.coords(0));
}

// --- lists take the data's precision, and integers stay whole
assert(convolve(ones(3), [0.1, 0.2]).dtype == "float32" && convolve([1, 2], [3, 4]).to_list() == [3, 10, 8]);
assert(convolve(ones(1, #{ dtype: "float64" }), [0.1])[0] == 0.1);
assert(convolve(ones([0, 5]), [1, 2], #{ method: "fft" }).shape == [0, 6] && zoom(ones([0, 5]), 2).shape == [0, 10]);
assert(median_filter(ones([0, 5]), 3).shape == [0, 5]);

// --- traces keep their headers
let t = traces(sin(arange(60)).reshape([3, 20]), #{ dt: 0.002, t0: 0.1, headers: #{ cdp: [7, 8, 9] } });
let filters = [
    |x| convolve(x, [1, 2, 3]), |x| correlate(x, [1, 2, 3], #{ method: "fft" }), |x| convolve(x, ones([3, 3]), #{ mode: "same" }),
    |x| gaussian_filter(x, [0, 2]), |x| gaussian_filter(x, 1), |x| median_filter(x, [1, 3]), |x| zoom(x, [1, 2]),
];
for filter in filters {
    let y = filter.call(t);
    let expected = filter.call(t.data);
    assert(type_of(y) == "traces" && y["cdp"].to_list() == [7, 8, 9]);
    assert_close(y, expected);
    assert(y.t0 == expected.axes[1].origin && y.dt == expected.axes[1].step);
    assert_close(y[[2, 0]], y.data[range(.., -2)]);
}
assert_close(correlate(t, [1, 2, 3]).t0, 0.096);
assert(type_of(zoom(t, 2)) == "ndarray" && type_of(convolve(t, [1, 1], #{ axis: 0 })) == "ndarray");

// --- a filter of traces is checked at once
gaussian_filter(traces(ones([2, 9])), [0, -1]); print("not reached");
// error: `sigma` must be finite and not negative, but is -1

// --- a kernel with more axes than the data
convolve(ones(5), ones([2, 2]))
// error: convolve: a kernel of shape [2, 2] does not suit data of shape [5]

// --- neither fits within the other
correlate(ones([5, 2]), ones([3, 3]), #{ mode: "valid" })
// error: correlate: neither data of shape [5, 2] nor a kernel of shape [3, 3] fits

// --- an empty kernel
convolve(ones(5), [])
// error: one is empty

// --- an axis for a kernel of two
convolve(ones([4, 5, 6]), ones([2, 2]), #{ axis: 0 })
// error: `axis` is for a kernel of one axis

// --- a boundary mode is not a convolution's mode
convolve(ones(5), [1], #{ mode: "reflect" })
// error: unknown mode `reflect`
// hint: full, same, valid

// --- integers that would be rounded
convolve([4000000000000000001, 1], [1, 1])
// error: 2^53

// --- a sigma for each axis
gaussian_filter(ones([4, 5, 6]), [1, 2])
// error: `sigma` has 2 values, but the filter has 3 axes

// --- a sigma in the wrong unit
gaussian_filter(ones(5), 1e12)
// error: radius
// hint: counts samples

// --- an axis twice
median_filter(ones([4, 5]), 3, #{ axes: [1, -1] })
// error: names axis 1 twice

// --- a window of nothing
median_filter(ones(5), 0)
// error: at least 1

// --- a window of too much
median_filter(ones([5, 5]), 1e6)
// error: holds more than

// --- a window on four axes
median_filter(ones([3, 3, 3, 3]), 3)
// error: beyond the last three axes

// --- a zoom that no memory holds
zoom(ones([100, 100]), 1e5)
// error: memory

// --- a zoom past any integer
zoom(ones([100, 100]), 1e300)
// error: memory

// --- a negative zoom
zoom(ones(4), -2)
// error: a factor must be a positive number, not -2

// --- an order that is not built
zoom(ones(4), 2, #{ order: 2 })
// error: `order` must be 0, 1 or 3

// --- cells need a mode that reaches their edges
zoom(ones(4), 2, #{ grid_mode: true })
// error: mode "constant"
// hint: "grid-constant"

// --- sigma and size as options, as SciPy's users write them
let a = randn([6, 7]);
assert_close(gaussian_filter(a, #{ sigma: 2, mode: "wrap" }), gaussian_filter(a, 2, #{ mode: "wrap" }));
assert_close(median_filter(a, #{ size: 3 }), median_filter(a, 3));

// --- no sigma
gaussian_filter(ones(4))
// error: gaussian_filter: `sigma` is missing

//! Signal processing

/// The analytic signal, as `scipy.signal.hilbert`: a complex array whose imaginary part is the Hilbert transform.
/// It takes a trace as periodic. `rotate_phase(data, -90)` is that part with no wrap-around, and keeps traces.
///
/// ```rhai
/// assert_close(imag(hilbert([1, 0, -1, 0])), [0, 1, 0, -1]);
/// ```
fn hilbert(data, options) {
    let o = options.with_defaults(#{
        n: (),    // the length of the result; the data is cut or padded with zeros
        axis: -1, // the axis of time
    });
    let signal = moveaxis(if type_of(data) == "traces" { data.data } else { array(data) }, o.axis, -1);
    if signal.dtype.starts_with("complex") {
        throw #{ message: `real samples are needed, but the array is ${signal.dtype}`, hint: "take real(..) first" };
    }
    let n = o.n ?? signal.shape[-1];
    let k = arange(n);
    let gain = where((k == 0) | (2 * k == n), 1, where(2 * k < n, 2, 0)).astype("float32");
    moveaxis(ifft(fft(signal, #{ n: n }) * gain), -1, o.axis)
}

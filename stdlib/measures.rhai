//! Reductions

/// The root of the mean squared magnitude.
///
/// ```rhai
/// assert_close(rms([3, -4]), sqrt(12.5));
/// assert_close(rms([[1, 1], [0, 2]], #{ axis: -1 }), [1, sqrt(2)]);
/// ```
fn rms(array, options) {
    let lanes = options.with_defaults(#{
        axis: (),        // the axis to reduce, or a list of them; by default all
        keepdims: false, // whether the reduced axes stay, with length 1
    });
    // `norm` neither overflows nor underflows where a square would.
    let total = norm(array, lanes);
    total / sqrt(count_of(array) / count_of(total))
}

/// The range of the values, from the least to the greatest.
///
/// ```rhai
/// assert(ptp([2, -1, 5]) == 6);
/// ```
fn ptp(array, options) {
    let lanes = options.with_defaults(#{
        axis: (),        // the axis to reduce, or a list of them; by default all
        keepdims: false, // whether the reduced axes stay, with length 1
    });
    max(array, lanes) - min(array, lanes)
}

private fn count_of(values) {
    switch type_of(values) {
        "ndarray" | "traces" => prod(values.shape + [1]),
        "array" => count_of(array(values)),
        _ => 1,
    }
}

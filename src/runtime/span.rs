//! The least and the greatest of some numbers.

/// The span of no values.
pub const NO_SPAN: [f64; 2] = [f64::INFINITY, f64::NEG_INFINITY];

/// NaN is passed over.
pub fn span(values: impl IntoIterator<Item = f64>) -> [f64; 2] {
    values.into_iter().fold(NO_SPAN, |all, value| both_spans(all, [value; 2]))
}

#[inline]
pub fn both_spans(a: [f64; 2], b: [f64; 2]) -> [f64; 2] {
    [a[0].min(b[0]), a[1].max(b[1])]
}

//! Summaries of a value that every trace has.

use std::borrow::Cow;

use rayon::prelude::*;

use super::super::reach::golden;
use crate::runtime::span::{NO_SPAN, both_spans, span};

/// What is judged of a whole survey is judged from this many traces, as every part of a job must judge it again.
const SAMPLE: usize = 1 << 16;
/// The values that are worth a task of their own.
pub const STRETCH: usize = 1 << 14;

/// All of a few values, or one from each equal run of many. Slices of one length are sampled at the same places.
pub fn sample<T: Copy>(values: &[T]) -> Cow<'_, [T]> {
    if values.len() <= SAMPLE {
        values.into()
    } else {
        places(values.len()).map(|place| values[place]).collect()
    }
}

/// A sample of those indexes below `count` that `matter`, however few they are. Call within the runtime's threads.
pub fn sample_where(count: usize, matter: impl Fn(usize) -> bool + Sync) -> Vec<usize> {
    let found: Vec<usize> = places(count).filter(|&place| matter(place)).collect();
    if 2 * found.len() >= SAMPLE {
        return found;
    }
    sample(&(0..count).into_par_iter().filter(|&place| matter(place)).collect::<Vec<_>>()).into_owned()
}

fn places(count: usize) -> impl Iterator<Item = usize> {
    let step = (count as f64 / SAMPLE as f64).max(1.0);
    (0..SAMPLE.min(count)).map(move |run| ((run as f64 + golden(run)) * step) as usize)
}

/// The value that `fraction` of the values lie below. There must be some.
pub fn quantile(values: &mut [f64], fraction: f64) -> f64 {
    let rank = ((values.len() - 1) as f64 * fraction) as usize;
    *values.select_nth_unstable_by(rank, f64::total_cmp).1
}

/// The least and the greatest of a measure of many items. Call within the runtime's threads.
pub fn range_of<T: Sync>(items: &[T], measure: impl Fn(&T) -> f64 + Sync) -> [f64; 2] {
    items.par_chunks(STRETCH).map(|items| span(items.iter().map(&measure))).reduce(|| NO_SPAN, both_spans)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sample_is_in_step_with_no_fold() {
        for fold in [2, 16, 48, 64] {
            let channels: Vec<usize> = (0..64 * SAMPLE).map(|trace| trace % fold).collect();
            let last = sample(&channels).iter().filter(|&&channel| channel == fold - 1).count();
            assert!((last * fold).abs_diff(SAMPLE) < SAMPLE / 20, "{last} of a fold of {fold}");
        }
    }
}

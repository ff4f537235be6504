//! One time axis for traces that start or end at different times.

use crate::error::{Result, bail};
use crate::runtime::span::span;
use crate::runtime::units::rounded;
use crate::traces::Sampling;

/// Delays that lengthen the traces by more than this many times, and by over `FEW_SAMPLES`, are taken for junk.
const PLAUSIBLE_GROWTH: usize = 20;
const FEW_SAMPLES: usize = 1000;
/// In a trace whose length the file does not bear out.
pub const MOST_SAMPLES: usize = 1 << 24;

/// The shortest axis that covers all the others, which share an interval. `align` accepts implausible delays.
pub fn common_axis(axes: &[Sampling], align: bool) -> Result<Sampling> {
    let [earliest, latest] = span(axes.iter().map(|axis| axis.t0));
    let longest = axes.iter().map(|axis| axis.count).max().unwrap_or(0);
    if earliest == latest {
        return Ok(Sampling { count: longest, ..axes[0].clone() });
    }
    let delays = format!("the delays differ, from {} to {} s", rounded(earliest, 9), rounded(latest, 9));
    let Some(dt) = axes[0].dt else {
        bail!("{delays}, and there is no sample interval to align the traces by";
            hint: "give the interval, as in #{{ dt: 0.004 }}, or replace the delays with #{{ t0: 0 }}");
    };
    let counts = axes.iter().map(|axis| Sampling::count_with_delay(axis.count, (axis.t0 - earliest) / dt));
    let count = counts.max().unwrap_or(0);
    let is_plausible = count - longest <= FEW_SAMPLES.max(PLAUSIBLE_GROWTH * longest);
    if count > MOST_SAMPLES.max(longest) || !(is_plausible || align) {
        let if_true =
            if count > MOST_SAMPLES { "" } else { "; if they are true, #{ align: true } accepts them" };
        bail!("{delays}, which would stretch traces of {longest} samples to {count}";
            hint: "if the delays are junk, #{{ t0: 0 }} replaces them{if_true}");
    }
    Ok(Sampling { count, t0: earliest, ..axes[0].clone() })
}

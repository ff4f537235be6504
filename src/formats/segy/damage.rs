//! Checking a layout against the trace headers: traces of different lengths, and files cut short or misaligned.

use super::census::{Census, Stamp};
use super::layout::Layout;
use crate::error::{Error, Result};
use crate::runtime::Runtime;
use crate::runtime::files::SharedFile;
use crate::runtime::units::counted;
use crate::traces::fields::field;
use crate::traces::header::HEADER_BYTES;

pub enum Verdict {
    Sound,
    /// The traces differ in length, and lie as this says.
    Uneven(Layout),
    /// The layout holds only the whole, sound traces before the damage.
    Damaged(Layout, Error),
}

pub fn examine(runtime: &Runtime, file: &SharedFile, layout: &Layout, census: &Census) -> Result<Verdict> {
    let first = census.first;
    let last_part = layout.header_at(file, layout.start_of(layout.len()))?.map(|header| Stamp::of(&header));
    let is_even = !census.counts_differ && last_part.is_none_or(|stamp| stamp.samples == first.samples);
    if is_even && layout.fits() {
        return Ok(Verdict::Sound);
    }
    let slipped_at_end = last_part.is_some_and(|stamp| stamp.is_junk(first, layout))
        || (last_part != Some(first) && is_displaced(file, layout, first, layout.len())?);
    let mut best = damaged(layout.clone(), census.first_doubtful.or(slipped_at_end.then_some(layout.len())));
    // With one count throughout, a walk finds nothing new; or just one short trace, which is a cut.
    if !is_even || (first.samples != layout.samples && layout.len() > 0) {
        let (walked, doubtful) = walk(runtime, file, layout, first)?;
        if walked.fits() {
            return Ok(Verdict::Uneven(walked));
        }
        let walked = damaged(walked, doubtful);
        if walked.0.len() > best.0.len() {
            best = walked;
        }
    }
    if layout.fits() && !has_slipped(file, layout, census)? {
        return Ok(Verdict::Sound);
    }
    Ok(Verdict::Damaged(best.0, best.1))
}

/// Whether traces are misaligned in a file whose size fits, rather than having headers that are empty or stale.
fn has_slipped(file: &SharedFile, layout: &Layout, census: &Census) -> Result<bool> {
    let first = census.first;
    for row in [census.first_doubtful, census.first_junk].into_iter().flatten() {
        if is_displaced(file, layout, first, row)? {
            return Ok(true);
        }
    }
    match census.first_junk {
        Some(row) if first.samples == layout.samples => Ok(!resembles_first(file, layout, row)?),
        _ => Ok(false),
    }
}

/// Headers share most of their bytes, even those of files that were joined. Samples and noise do not.
fn resembles_first(file: &SharedFile, layout: &Layout, row: usize) -> Result<bool> {
    let (mut first, mut other) = ([0; HEADER_BYTES], [0; HEADER_BYTES]);
    file.read_at(layout.start_of(0), &mut first)?;
    file.read_at(layout.start_of(row), &mut other)?;
    Ok(first.iter().zip(&other).filter(|(a, b)| a == b).count() > HEADER_BYTES / 2)
}

/// Whether the count and interval of a row's header lie near their place, and not at it.
/// This finds a slip that leaves zeros where they should be.
fn is_displaced(file: &SharedFile, layout: &Layout, first: Stamp, row: usize) -> Result<bool> {
    // A count with no interval turns up by chance, so it counts only in a file known to be damaged.
    let is_telling =
        first.interval != 0 || (!layout.fits() && layout.header_at(file, layout.start_of(row))?.is_some());
    if row == 0 || first.samples == 0 || !is_telling {
        return Ok(false);
    }
    let place = |row| layout.start_of(row) + field!(ns).bytes().start as u64;
    let mut stamp = [0; 4];
    file.read_at(place(0), &mut stamp)?;
    let start = layout.start_of(row - 1) + HEADER_BYTES as u64;
    let mut nearby = vec![0; (layout.start_of(row + 1).min(layout.bytes.end) - start) as usize];
    file.read_at(start, &mut nearby)?;
    Ok(nearby.windows(stamp.len()).zip(start..).any(|(bytes, at)| bytes == stamp && at != place(row)))
}

/// Follows each header's own sample count as far as it leads. Also gives the first row that may be no header.
fn walk(
    runtime: &Runtime,
    file: &SharedFile,
    even: &Layout,
    first: Stamp,
) -> Result<(Layout, Option<usize>)> {
    let mut starts = vec![even.bytes.start];
    let (mut next, mut longest, mut doubtful) = (even.bytes.start, 0, None);
    while let Some(header) = even.header_at(file, next)? {
        runtime.check_interrupt()?;
        let stamp = Stamp::of(&header);
        if stamp.samples == 0 || stamp.interval != first.interval {
            doubtful.get_or_insert(starts.len() - 1);
        }
        next += even.trace_bytes(stamp.samples);
        if stamp.samples == 0 || next > even.bytes.end {
            break;
        }
        longest = stamp.samples.max(longest);
        starts.push(next);
    }
    Ok((Layout { samples: longest, starts: Some(starts), ..even.clone() }, doubtful))
}

/// Cuts a layout to its sound traces, and says what is wrong with the next.
fn damaged(mut layout: Layout, misplaced: Option<usize>) -> (Layout, Error) {
    let (sound, problem) = match misplaced {
        // Bytes were lost or added somewhere after the header before it, so that trace is unsound too.
        Some(row) => {
            let (sound, start) = (row.saturating_sub(1), layout.start_of(row));
            let (trace, next) = (named(sound), named(row));
            (sound, format!("the file is misaligned in {trace}: the header of {next} is not at byte {start}"))
        }
        None => {
            let (trace, left_over) = (named(layout.len()), layout.left_over());
            (layout.len(), format!("the file is cut short: it ends {left_over} bytes into {trace}"))
        }
    };
    layout.truncate(sound);
    let hint = match sound {
        0 => "no whole, sound trace comes before it; check the file's format, `sample_format` and `endian`"
            .into(),
        _ => format!("#{{ salvage: true }} reads the {} before it", counted(sound, "whole trace")),
    };
    (layout, Error::new(problem).hint(hint))
}

/// Scripts count traces from 0, and most other programs from 1.
fn named(row: usize) -> String {
    format!("trace {row} (number {} in the file)", row + 1)
}

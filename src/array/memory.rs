//! The host's memory for large arrays: refused when there cannot be room, and used again when there is.

use std::any::Any;
use std::sync::Mutex;

use super::values::with_values;
use super::{DType, Element, Values};
use crate::error::{Result, bail};
use crate::runtime::{Runtime, lock, memory, units};

const MOST_AXES: usize = 32;
/// The system's allocator itself reuses blocks that are smaller than this.
const LARGE: usize = 128 << 10;
const MOST_SPARES: usize = 48;

/// Vectors that arrays have done with, oldest first, beside their sizes. Faulting in fresh pages takes longer
/// than most arithmetic on them. Like the allocator's own cache it is the process's, and holds nothing a script can see.
static SPARES: Mutex<Vec<(usize, Box<dyn Any + Send>)>> = Mutex::new(Vec::new());

/// The number of elements in an array that is about to be made, if there is room for it.
pub fn check_size(shape: &[usize], dtype: DType) -> Result<usize> {
    check_within(memory::allowed(), shape, dtype)
}

/// As [`check_size`], for one that is about to be computed, and so is held to the engine's own limit too.
pub fn check_room(runtime: &Runtime, shape: &[usize], dtype: DType) -> Result<usize> {
    check_within(runtime.allowed_memory(), shape, dtype)
}

fn check_within(allowed: u64, shape: &[usize], dtype: DType) -> Result<usize> {
    if shape.len() > MOST_AXES {
        bail!("an array may have {MOST_AXES} axes at most");
    }
    // An empty axis counts as 1, since the lengths of the others must not overflow either.
    let bytes = shape.iter().map(|&length| length.max(1) as f64).product::<f64>() * dtype.size() as f64;
    let allowed = allowed as f64;
    if bytes > allowed {
        bail!(
            "an array of shape {shape:?} and type {} needs {}, but memory is limited to {}",
            dtype.name(), units::bytes(bytes), units::bytes(allowed);
            hint: "check the shape, or work on one part at a time"
        );
    }
    Ok(shape.iter().product())
}

/// Room for an array, holding values of no meaning.
pub fn blank<T: Element>(runtime: &Runtime, shape: &[usize]) -> Result<Vec<T>> {
    let count = check_room(runtime, shape, T::DTYPE)?;
    let bytes = count * size_of::<T>();
    if bytes >= LARGE
        && let Some(spare) =
            take_spare(bytes, |spare| spare.is::<Vec<T>>()).and_then(|spare| spare.downcast().ok())
    {
        return Ok(*spare);
    }
    let Ok(fresh) = bytemuck::try_zeroed_vec::<T>(count) else {
        bail!("out of memory for an array of shape {shape:?}, {}", units::bytes(bytes as f64));
    };
    ask_for_huge_pages(fresh.as_ptr().addr(), bytes);
    Ok(fresh)
}

/// When none fits, frees as much as is about to be allocated, so that spares never raise the peak.
fn take_spare(bytes: usize, is_of_type: fn(&dyn Any) -> bool) -> Option<Box<dyn Any + Send>> {
    let mut spares = lock(&SPARES);
    if let Some(found) = spares.iter().rposition(|(size, spare)| *size == bytes && is_of_type(&**spare)) {
        return Some(spares.remove(found).1);
    }
    let mut freed = 0;
    while freed < bytes && !spares.is_empty() {
        freed += spares.remove(0).0;
    }
    None
}

/// Keeps a vector's memory for a later [`blank`].
pub fn recycle<T: Element>(values: Vec<T>) {
    recycle_values(T::wrap(ndarray::ArcArray::from_vec(values).into_dyn()));
}

pub(super) fn recycle_values(values: Values) {
    let spare: Option<(usize, Box<dyn Any + Send>)> = with_values!(values, values => {
        let is_large = values.as_slice().is_some_and(|slice| size_of_val(slice) >= LARGE);
        let owned = is_large.then(|| values.try_into_owned_nocopy().ok()).flatten();
        owned.map(|owned| owned.into_raw_vec_and_offset().0).map(|spare| (size_of_val(&*spare), Box::new(spare) as _))
    });
    let Some(spare) = spare else { return };
    let mut spares = lock(&SPARES);
    spares.push(spare);
    let budget = memory::allowed() as usize / 16;
    while spares.len() > MOST_SPARES || spares.iter().map(|spare| spare.0).sum::<usize>() > budget {
        spares.remove(0);
    }
}

#[cfg(target_os = "linux")]
fn ask_for_huge_pages(address: usize, bytes: usize) {
    const HUGE_PAGE: usize = 2 << 20;
    let (first, end) = (address.next_multiple_of(HUGE_PAGE), (address + bytes) / HUGE_PAGE * HUGE_PAGE);
    if first < end {
        // SAFETY: this advice changes no contents, and the range is within our own allocation.
        unsafe { libc::madvise(std::ptr::without_provenance_mut(first), end - first, libc::MADV_HUGEPAGE) };
    }
}

#[cfg(not(target_os = "linux"))]
fn ask_for_huge_pages(_: usize, _: usize) {}

//! Cutting a transform into passes over memory.

use super::layout::{CELL_BYTES, Layout, Room, SECTOR};
use crate::array::Array;
use crate::signal::fft::Kind;
use crate::signal::fft::lengths::{convolution_length, is_smooth};
use crate::signal::fft::plan::Plan;

/// What a kernel's source holds, or its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Complex,
    Real,
    /// Real values, of which two make one complex value.
    Pairs,
    /// The same, lying so that a pair is one aligned access.
    AlignedPairs,
    /// The half spectrum of a real signal that is transformed in pairs.
    Tangled,
    /// The half spectrum of a real signal that is transformed at full length. Only a source.
    Hermitian,
}

/// Everything that a kernel's text depends on. `shaders/fft.wgsl` explains `length`, `done` and `rest`.
#[derive(Clone, Debug)]
pub struct Pass {
    /// Its size is more than `length` where Bluestein's convolution is needed.
    pub layout: Layout,
    pub length: usize,
    pub done: usize,
    pub rest: usize,
    pub traffic: Traffic,
}

/// How a transform, or one of its passes, reads and writes.
#[derive(Clone, Copy, Debug)]
pub struct Traffic {
    pub source: Form,
    pub result: Form,
    /// Real or complex, for a filter.
    pub gain: Option<Form>,
    pub is_strided: bool,
    pub is_padded: bool,
    pub is_cropped: bool,
}

impl Traffic {
    /// At full length.
    pub fn new(plan: &Plan, x: &Array) -> Self {
        let form = |is_complex| if is_complex { Form::Complex } else { Form::Real };
        Self {
            source: if plan.kind == Kind::Irfft { Form::Hermitian } else { form(x.dtype().is_complex()) },
            result: form(plan.dtype(x).is_complex()),
            gain: plan.gain.as_ref().map(|gain| form(gain.dtype().is_complex())),
            is_strided: plan.inner(x) > 1,
            is_padded: plan.given(x) < plan.taken(),
            is_cropped: plan.keep != (0..plan.n),
        }
    }

    /// For a real signal in pairs.
    fn halved(self, plan: &Plan, given: usize) -> Self {
        let pairs = |counts: &[usize]| match !self.is_strided && counts.iter().all(|count| count % 2 == 0) {
            true => Form::AlignedPairs,
            false => Form::Pairs,
        };
        let source = if self.source == Form::Real { pairs(&[given]) } else { Form::Tangled };
        match self.result {
            Form::Real => Self { source, result: pairs(&[plan.keep.start, plan.keep.end]), ..self },
            _ => Self { source, result: Form::Tangled, is_cropped: false, ..self },
        }
    }
}

impl Pass {
    pub fn is_halved(&self) -> bool {
        matches!(self.traffic.source, Form::Pairs | Form::AlignedPairs | Form::Tangled)
    }

    /// The passes that carry out a plan, or None if it must be put together from other transforms.
    pub fn all(plan: &Plan, x: &Array, room: Room) -> Option<Vec<Self>> {
        let traffic = Traffic::new(plan, x);
        let can_split = traffic.gain.is_none() && is_smooth(plan.n);
        // Two passes over whole sectors are quicker than one that uses a part of each.
        let least_lanes = if can_split && traffic.is_strided { SECTOR } else { 1 };
        match Self::only(plan, x, least_lanes, room) {
            Some(pass) => Some(vec![pass]),
            None if can_split => Self::several(plan.n, traffic, room),
            None => None,
        }
    }

    fn only(plan: &Plan, x: &Array, least_lanes: usize, room: Room) -> Option<Self> {
        let traffic = Traffic::new(plan, x);
        let is_halved = plan.kind.is_real() && plan.n.is_multiple_of(2);
        let (length, traffic) =
            if is_halved { (plan.n / 2, traffic.halved(plan, plan.given(x))) } else { (plan.n, traffic) };
        let size = if is_smooth(length) { length } else { convolution_length(length) };
        let layout = Layout::new(size, traffic.is_strided, least_lanes, room)?;
        Some(Self { layout, length, done: 1, rest: 1, traffic })
    }

    fn several(n: usize, whole: Traffic, room: Room) -> Option<Vec<Self>> {
        let longest = room.bytes / (SECTOR * CELL_BYTES);
        let layouts: Vec<Layout> = (2..=longest.min(n / 2))
            .filter(|&length| n.is_multiple_of(length))
            .filter_map(|length| Layout::new(length, true, SECTOR, room))
            .collect();
        let mut passes = Vec::new();
        let mut done = 1;
        while done < n {
            let left = n / done;
            let choices = || layouts.iter().filter(|layout| left.is_multiple_of(layout.size()));
            // The fewest passes, of lengths as nearly equal as can be.
            let longest = choices().next_back()?.size();
            let count = (left - 1).ilog(longest) + 1;
            let layout = choices().find(|layout| layout.size().saturating_pow(count) >= left)?.clone();
            let (length, rest) = (layout.size(), left / layout.size());
            let traffic = Traffic {
                source: if done == 1 { whole.source } else { Form::Complex },
                result: if rest == 1 { whole.result } else { Form::Complex },
                is_padded: done == 1 && whole.is_padded,
                is_cropped: rest == 1 && whole.is_cropped,
                ..whole
            };
            passes.push(Self { layout, length, done, rest, traffic });
            done *= length;
        }
        Some(passes)
    }
}

//! Small windows run their network on vectors of neighbouring columns.

use bytemuck::{Pod, Zeroable};
use pulp::Simd;

use super::network::{Network, Step};
use super::ranks;
use crate::array::{self, Array, DType, Element};
use crate::error::Result;
use crate::runtime::Runtime;
use crate::runtime::simd::{Kernel, Lanes, Vectors};
use crate::signal::real::load;
use crate::signal::window::{Layout, Tile, Window};

/// Values in a window beyond which ranking is quicker: when windows share rows, and when they do not.
const MOST_IN_A_NETWORK: [usize; 2] = [250, 40];
const MOST_CHANNELS: usize = 63;
/// A step works on four vectors, which may hang over the last staged row by this many keys.
const OVERHANG: usize = 64;

/// A number that is compared as an integer.
pub trait Ordered: Element + Pod {
    type Key: Pod + Ord + Send + Sync;
    type Keys<S: Simd>: Pod;

    fn rounded(value: f64) -> Self;
    fn key(self) -> Self::Key;
    fn from_key(key: Self::Key) -> Self;
    fn least<S: Simd>(simd: S, a: Self::Keys<S>, b: Self::Keys<S>) -> Self::Keys<S>;
    fn greatest<S: Simd>(simd: S, a: Self::Keys<S>, b: Self::Keys<S>) -> Self::Keys<S>;
}

macro_rules! ordered {
    ($type:ty, $key:ty, $keys:ident, $min:ident, $max:ident, $is_float:literal) => {
        impl Ordered for $type {
            type Key = $key;
            type Keys<S: Simd> = S::$keys;

            fn rounded(value: f64) -> Self {
                value as Self
            }

            #[inline(always)]
            fn key(self) -> $key {
                // Negative floats count downward, and turning their lower bits over undoes itself.
                let turned = Self::from_key(bytemuck::cast(self));
                if self.partial_cmp(&self).is_some() { bytemuck::cast(turned) } else { <$key>::MAX }
            }

            #[inline(always)]
            fn from_key(key: $key) -> Self {
                bytemuck::cast(if $is_float && key < 0 { key ^ <$key>::MAX } else { key })
            }

            #[inline(always)]
            fn least<S: Simd>(simd: S, a: S::$keys, b: S::$keys) -> S::$keys {
                simd.$min(a, b)
            }

            #[inline(always)]
            fn greatest<S: Simd>(simd: S, a: S::$keys, b: S::$keys) -> S::$keys {
                simd.$max(a, b)
            }
        }
    };
}
ordered!(f32, i32, i32s, min_i32s, max_i32s, true);
ordered!(f64, i64, i64s, min_i64s, max_i64s, true);
ordered!(i64, i64, i64s, min_i64s, max_i64s, false);

pub fn median(runtime: &Runtime, x: &Array, window: &Window) -> Result<Array> {
    match x.dtype() {
        DType::Float32 => typed::<f32>(runtime, x, window),
        DType::Int64 => typed::<i64>(runtime, x, window),
        _ => typed::<f64>(runtime, x, window),
    }
}

fn typed<T: Ordered>(runtime: &Runtime, x: &Array, window: &Window) -> Result<Array> {
    let (input, mut output) = (x.host::<T>(runtime)?, array::blank::<T>(runtime, x.shape())?);
    let input = array::elements(&input);
    let layout = window.layout(false, MOST_CHANNELS);
    if window.taps() * size_of::<T>() / 4 <= MOST_IN_A_NETWORK[usize::from(layout.spans[1].taps == 1)] {
        by_network(runtime, &layout, input, &mut output)?;
    } else {
        ranks::median(runtime, &window.layout(false, 1), input, &mut output)?;
    }
    Array::from_shape(x.shape(), output)
}

/// A network whose values have been given slots, which are reused so that they stay in the nearest cache.
struct Program {
    /// Each step's slot, and the step in terms of slots.
    steps: Vec<(usize, Step)>,
    medians: Vec<usize>,
    slots: usize,
}

impl Program {
    fn new(network: &Network) -> Self {
        let mut last_use = vec![0; network.numbers];
        for &(number, step) in &network.steps {
            if let Step::Min(a, b) | Step::Max(a, b) = step {
                (last_use[a], last_use[b]) = (number, number);
            }
        }
        network.medians.iter().for_each(|&median| last_use[median] = usize::MAX);
        let (mut slot_of, mut free, mut slots) = (vec![0; network.numbers], Vec::new(), 0);
        let place = |&(number, step): &(usize, Step)| {
            if let Step::Min(a, b) | Step::Max(a, b) = step {
                free.extend([a, b].into_iter().filter(|&k| last_use[k] == number).map(|k| slot_of[k]));
            }
            slot_of[number] = free.pop().unwrap_or(slots);
            slots = slots.max(slot_of[number] + 1);
            let step = match step {
                Step::Min(a, b) => Step::Min(slot_of[a], slot_of[b]),
                Step::Max(a, b) => Step::Max(slot_of[a], slot_of[b]),
                load => load,
            };
            (slot_of[number], step)
        };
        let steps = network.steps.iter().map(place).collect();
        Self { steps, medians: network.medians.iter().map(|&median| slot_of[median]).collect(), slots }
    }
}

fn by_network<T: Ordered>(runtime: &Runtime, layout: &Layout, input: &[T], output: &mut [T]) -> Result<()> {
    let taps = layout.taps();
    let program = &Program::new(&Network::new(taps, Network::windows(taps)));
    let vectors = Vectors::widest();
    layout.for_each_tile(runtime, output, [32, 512], |staged: &mut Vec<T::Key>, tile| {
        vectors.run(Sweep { program, layout, input, staged, tile });
        Ok(())
    })
}

struct Sweep<'a, 'b, T: Ordered> {
    program: &'a Program,
    layout: &'a Layout,
    input: &'a [T],
    staged: &'a mut Vec<T::Key>,
    tile: &'a mut Tile<'b, T>,
}

impl<T: Ordered> Kernel for Sweep<'_, '_, T> {
    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) {
        let Self { program, layout, input, staged, tile } = self;
        let ([planes, tap_rows, tap_columns], (rows, width)) = (layout.taps(), tile.values.dim());
        let (windows, lanes) = (program.medians.len(), size_of::<T::Keys<S>>() / size_of::<T>());
        let pitch = width + (tap_columns - 1) * layout.channels;
        let area = (rows.next_multiple_of(windows) + tap_rows - 1) * pitch;
        staged.resize(planes * area + OVERHANG, T::Key::zeroed());
        let fill = layout.fill.map(|value| T::rounded(value).key());
        for (plane, staged) in staged.chunks_exact_mut(area).take(planes).enumerate() {
            let [first, row, column] = tile.corner;
            layout.stage(input, tile.item, [first + plane, row, column], staged, pitch, fill, T::key);
        }
        let mut slots = vec![[T::Keys::<S>::zeroed(); 4]; program.slots];
        for (top, left) in (0..rows)
            .step_by(windows)
            .flat_map(|top| (0..width).step_by(4 * lanes).map(move |left| (top, left)))
        {
            let corner = &staged[top * pitch + left..];
            for &(slot, step) in &program.steps {
                macro_rules! each {
                    ($pick:ident, $a:ident, $b:ident) => {{
                        let ([a, b, c, d], [e, f, g, h]) = (slots[$a], slots[$b]);
                        [
                            T::$pick(simd, a, e),
                            T::$pick(simd, b, f),
                            T::$pick(simd, c, g),
                            T::$pick(simd, d, h),
                        ]
                    }};
                }
                slots[slot] = match step {
                    Step::Load([plane, row, column]) => {
                        let at = &corner[plane * area + row * pitch + column * layout.channels..];
                        [load(at), load(&at[lanes..]), load(&at[2 * lanes..]), load(&at[3 * lanes..])]
                    }
                    Step::Min(a, b) => each!(least, a, b),
                    Step::Max(a, b) => each!(greatest, a, b),
                };
            }
            for (row, &slot) in (top..rows).zip(&program.medians) {
                let keys: &[T::Key] = bytemuck::cast_slice(&slots[slot]);
                let row = tile.values.row_mut(row).into_slice().expect("a tile's rows are contiguous");
                row[left..].iter_mut().zip(keys).for_each(|(value, &key)| *value = T::from_key(key));
            }
        }
    }
}

//! Runs the merge sort of shaders/sort.wgsl, and selection by digits, on float32 arrays `[lane, position]`.

use std::fmt::Write;
use std::ops::Range;
use std::sync::Arc;

use crate::array::along::{capacity, ranges, uniform};
use crate::array::interp::tally;
use crate::array::{Array, DType, gather};
use crate::error::{Error, Result};
use crate::runtime::Runtime;
use crate::runtime::gpu::{Buffer, Gpu, Shader, grid};

const THREADS: usize = 256;
pub const KEY: &str = include_str!("../../../shaders/sort_key.wgsl");
/// Selecting waits for the GPU about twice for each rank, so it pays only where each has this many values.
const VALUES_PER_RANK: usize = 1 << 21;

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Pass {
    lanes: u32,
    length: u32,
    tiles_per_lane: u32,
    groups: u32,
    width: u32,
    is_last: u32,
}

pub fn sort(runtime: &Runtime, gpu: &Arc<Gpu>, x: &Array) -> Result<Array> {
    x.in_pieces(runtime, 0, lanes_at_once(gpu, x)?, |piece| {
        let [values, _] = merge_sort(runtime, gpu, &piece, false)?;
        Ok(Array::from_buffer(runtime, gpu, values, piece.shape(), DType::Float32))
    })
}

pub fn argsort(runtime: &Runtime, gpu: &Arc<Gpu>, x: &Array) -> Result<Array> {
    x.in_pieces(runtime, 0, lanes_at_once(gpu, x)?, |piece| {
        let [_, places] = merge_sort(runtime, gpu, &piece, true)?;
        Ok(Array::from_buffer(runtime, gpu, places, piece.shape(), DType::Int64))
    })
}

fn lanes_at_once(gpu: &Gpu, x: &Array) -> Result<usize> {
    match capacity(gpu, DType::Float32) / x.shape()[1] {
        0 => Err(Error::beyond_gpu(format!(
            "{} values to put in one order are more than a binding holds",
            x.shape()[1]
        ))),
        lanes => Ok(lanes),
    }
}

/// The sorted values, and if asked the places that they came from.
fn merge_sort(runtime: &Runtime, gpu: &Arc<Gpu>, x: &Array, with_places: bool) -> Result<[Buffer; 2]> {
    let items = if with_places { 8 } else { 16 };
    let (tile, lanes, length) = (THREADS * items, x.shape()[0], x.shape()[1]);
    let (width, tiles_per_lane) = (length.next_power_of_two().clamp(items, tile), length.div_ceil(tile));
    let groups = lanes.div_ceil(tile / width) * tiles_per_lane;
    let shader = |name: &str, inputs, outputs, body: &str| -> Result<Arc<Shader>> {
        let source = || {
            let constants = format!("const ITEMS = {items}u;\nconst PLACES = {with_places};");
            let network = if name == "tiles" { network(items) } else { String::new() };
            [&constants, KEY, include_str!("../../../shaders/sort.wgsl"), body, &network].join("\n")
        };
        // SAFETY: indices into the tile are masked, and others stay within the lanes that `Pass` describes,
        // since keys are integers and so every run is truly sorted. Each search halves its range.
        unsafe { gpu.shader(&format!("sort {name} {items} {with_places}"), inputs, outputs, source) }
    };
    let dispatch = |shader: &Shader, width: usize, is_last: bool, buffers: &[&Buffer], launched: usize| {
        let [lanes, length, tiles_per_lane, groups, width] =
            [lanes, length, tiles_per_lane, groups, width].map(|n| n as u32);
        let pass = Pass { lanes, length, tiles_per_lane, groups, width, is_last: is_last.into() };
        gpu.dispatch(runtime, shader, bytemuck::bytes_of(&pass), buffers, grid(launched))
    };
    let bytes = 4 * x.count() as u64;
    let allocate =
        || Result::<_>::Ok([gpu.allocate(bytes)?, gpu.allocate(if with_places { bytes } else { 0 })?]);

    let (values, mut runs) = (x.buffer(runtime, gpu)?, allocate()?);
    let tiles = shader("tiles", 1, 2, include_str!("../../../shaders/sort_tiles.wgsl"))?;
    dispatch(&tiles, width, length <= tile, &[&values, &runs[0], &runs[1]], groups)?;
    drop(values);
    if length > tile {
        let find_splits = shader("splits", 1, 1, include_str!("../../../shaders/sort_splits.wgsl"))?;
        let merge = shader("merge", 3, 2, include_str!("../../../shaders/sort_merge.wgsl"))?;
        let (splits, mut merged) = (gpu.allocate(4 * groups as u64)?, allocate()?);
        for width in (0..).map(|doublings| tile << doublings).take_while(|&width| width < length) {
            dispatch(&find_splits, width, false, &[&runs[0], &splits], groups.div_ceil(64))?;
            let buffers = [&runs[0], &runs[1], &splits, &merged[0], &merged[1]];
            dispatch(&merge, width, 2 * width >= length, &buffers, groups)?;
            std::mem::swap(&mut runs, &mut merged);
        }
    }
    Ok(runs)
}

/// Batcher's odd-even network for a power of two of keys, written out so that they stay in registers.
fn network(items: usize) -> String {
    let mut text =
        String::from("fn in_order(given: Held) -> Held {\n    var h = given;\n    var e: vec4u;\n");
    for run in (0..items.ilog2()).map(|bit| 1 << bit) {
        for gap in (0..=usize::ilog2(run)).rev().map(|bit| 1 << bit) {
            let meets =
                |&a: &usize| (a / gap % 2 == 1) == (gap < run) && a / (2 * run) == (a + gap) / (2 * run);
            for (a, b) in (0..items).filter(meets).map(|a| (a, a + gap)) {
                let _ = writeln!(
                    text,
                    "    e = exchange(h.keys[{a}], h.keys[{b}], h.places[{a}], h.places[{b}]); \
                     h.keys[{a}] = e.x; h.keys[{b}] = e.y; h.places[{a}] = e.z; h.places[{b}] = e.w;"
                );
            }
        }
    }
    text + "    return h;\n}\n"
}

/// `[lane, rank]`: the values that sorting would put at the given positions, which rise.
pub fn select(runtime: &Runtime, gpu: &Arc<Gpu>, x: &Array, ranks: &[usize]) -> Result<Array> {
    let (length, most) = (x.shape()[1], capacity(gpu, DType::Float32));
    if length <= most && length < VALUES_PER_RANK * ranks.len() {
        let picks = Array::from_vec(ranks.iter().map(|&rank| rank as i64).collect());
        return x.in_pieces(runtime, 0, most / length, |piece| {
            gather::take(runtime, &sort(runtime, gpu, &piece)?, &picks, 1)
        });
    }
    let mut found = Vec::new();
    for lane in 0..x.shape()[0] {
        let piece = |range: Range<usize>| {
            Ok((x.part(0, lane..lane + 1).part(1, range.clone()).buffer(runtime, gpu)?, range.len()))
        };
        let pieces: Vec<_> = ranges(length, most).map(piece).collect::<Result<_>>()?;
        descend(
            &|least, shift, bins| count_digits(runtime, gpu, &pieces, least, shift, bins),
            0,
            32,
            ranks,
            &mut found,
        )?;
    }
    Array::from_shape(&[x.shape()[0], ranks.len()], found)
}

type DigitCounter<'a> = dyn Fn(usize, u32, usize) -> Result<Vec<i64>> + 'a;

/// Finds the values of the given ranks among the keys that share all but their last `bits` with `least`.
fn descend(
    count: &DigitCounter,
    least: usize,
    bits: u32,
    mut ranks: &[usize],
    found: &mut Vec<f32>,
) -> Result<()> {
    if bits == 0 {
        // `bits_of` in shaders/sort_key.wgsl.
        let key = least as u32;
        found.extend(ranks.iter().map(|_| f32::from_bits(if key >> 31 == 1 { key ^ 1 << 31 } else { !key })));
        return Ok(());
    }
    let (shift, mut before) = (bits.saturating_sub(11), 0);
    for (digit, size) in count(least, shift, 1 << (bits - shift))?.into_iter().enumerate() {
        let inside;
        (inside, ranks) = ranks.split_at(ranks.partition_point(|&rank| rank < before + size as usize));
        if !inside.is_empty() {
            let inside: Vec<usize> = inside.iter().map(|rank| rank - before).collect();
            descend(count, least + (digit << shift), shift, &inside, found)?;
        }
        before += size as usize;
    }
    Ok(())
}

fn count_digits(
    runtime: &Runtime,
    gpu: &Gpu,
    pieces: &[(Buffer, usize)],
    least: usize,
    shift: u32,
    bins: usize,
) -> Result<Vec<i64>> {
    let source = || [KEY, include_str!("../../../shaders/sort_digits.wgsl"), tally::SOURCE].join("\n");
    // SAFETY: as `tally` requires, `bin` reads no buffer.
    let shader = unsafe { gpu.shader("sort digits", 2, 1, source) }?;
    let mut counts = vec![0; bins];
    for (values, count) in pieces {
        let job = uniform(&[*count, bins, least, shift as usize]);
        tally::add(runtime, gpu, &shader, &job, [values, values], *count, &mut counts)?;
    }
    Ok(counts)
}

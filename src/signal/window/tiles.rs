//! On the CPU a window works a tile at a time, from a padded copy that stays in the cache.

use ndarray::{ArrayViewMut2, Axis};
use rayon::prelude::*;

use super::Layout;
use crate::error::Result;
use crate::runtime::Runtime;

/// Fewer operations than this do not pay for waking other threads.
const WORTH_THREADS: f64 = 1e6;

/// Calls `work` on each numbered part of `output`, with scratch space that a thread keeps between calls.
fn for_each_part<T: Send, Scratch: Default>(
    runtime: &Runtime,
    output: &mut [T],
    part: usize,
    operations: f64,
    work: impl Fn(&mut Scratch, usize, &mut [T]) -> Result<()> + Sync,
) -> Result<()> {
    let work = |scratch: &mut Scratch, (number, part)| {
        runtime.check_interrupt()?;
        work(scratch, number, part)
    };
    if operations < WORTH_THREADS {
        let mut scratch = Scratch::default();
        return output.chunks_mut(part).enumerate().try_for_each(|part| work(&mut scratch, part));
    }
    runtime.parallel(|| output.par_chunks_mut(part).enumerate().try_for_each_init(Scratch::default, work))
}

/// Some rows and floats of one plane of the result.
pub struct Tile<'a, T> {
    pub item: usize,
    /// The plane, the first row and the first float of each row.
    pub corner: [usize; 3],
    pub values: ArrayViewMut2<'a, T>,
}

impl Layout {
    /// Calls `work` on tiles of at most `size` rows and floats, on many threads.
    pub fn for_each_tile<T: Send, Scratch: Default>(
        &self,
        runtime: &Runtime,
        output: &mut [T],
        size: [usize; 2],
        work: impl Fn(&mut Scratch, &mut Tile<T>) -> Result<()> + Sync,
    ) -> Result<()> {
        let ([planes, rows, _], width) = (self.spans, self.width());
        let operations = output.len() as f64 * (8 + self.taps().iter().product::<usize>()) as f64;
        for_each_part(runtime, output, rows.count * width, operations, |scratch, plane, values| {
            let mut tiles = Vec::new();
            for (band, values) in values.chunks_mut(size[0] * width).enumerate() {
                let shape = (values.len() / width, width);
                let mut rest = ArrayViewMut2::from_shape(shape, values).expect("a band holds whole rows");
                while !rest.is_empty() {
                    let corner = [plane % planes.count, band * size[0], width - rest.ncols()];
                    let floats = size[1].min(rest.ncols());
                    let (values, after) = rest.split_at(Axis(1), floats);
                    tiles.push(Tile { item: plane / planes.count, corner, values });
                    rest = after;
                }
            }
            match &mut tiles[..] {
                [tile] => work(scratch, tile),
                tiles => for_each_part(runtime, tiles, 1, operations, |scratch, _, tile| {
                    work(scratch, &mut tile[0])
                }),
            }
        })
    }

    /// Copies the input that the first tap meets from `corner` of the result on, in rows of `pitch` floats.
    #[inline(always)]
    #[expect(clippy::too_many_arguments, reason = "each is a part of one address")]
    pub fn stage<T: Copy, U: Copy>(
        &self,
        input: &[T],
        item: usize,
        corner: [usize; 3],
        staged: &mut [U],
        pitch: usize,
        fill: [U; 2],
        convert: impl Fn(T) -> U,
    ) {
        let ([planes, rows, columns], channels) = (self.spans, self.channels as isize);
        let width = columns.len * self.channels;
        let plane = self.mode.source(planes.first + corner[0] as isize, planes.len);
        let first = columns.first * channels + corner[2] as isize;
        let inside = [0, width as isize].map(|edge| (edge - first).clamp(0, pitch as isize) as usize);
        let constant = |float: isize| fill[(float & 1) as usize];
        for (row, staged) in (rows.first + corner[1] as isize..).zip(staged.chunks_exact_mut(pitch)) {
            let Some((plane, row)) = plane.zip(self.mode.source(row, rows.len)) else {
                (first..).zip(staged).for_each(|(float, value)| *value = constant(float));
                continue;
            };
            let source = &input[((item * planes.len + plane) * rows.len + row) * width..][..width];
            let from = first.clamp(0, width as isize) as usize;
            for (value, &sample) in staged[inside[0]..inside[1]].iter_mut().zip(&source[from..]) {
                *value = convert(sample);
            }
            for place in (0..inside[0]).chain(inside[1]..pitch) {
                let float = first + place as isize;
                let column = if channels == 1 { float } else { float.div_euclid(channels) };
                let channel = (float - column * channels) as usize;
                staged[place] = match self.mode.source(column, columns.len) {
                    Some(column) => convert(source[column * self.channels + channel]),
                    None => constant(float),
                };
            }
        }
    }
}

//! Cuts a stencil into pieces, and writes each piece's products out as straight-line code.

use std::sync::Arc;

use super::{Piece, Stencil};
use crate::array::Array;
use crate::error::Result;
use crate::runtime::Runtime;
use crate::runtime::gpu::{Buffer, Gpu};
use crate::signal::window::{Layout, in_slabs};

const MOST_CHANNELS: usize = 4;
/// Taps of one plane in one dispatch, which bound the length of its code.
const PIECE_TAPS: usize = 128;
const PIECE_ROWS: usize = 48;
const PIECE_PLANES: usize = 16;
/// A thread with twice as many products in a straight line runs at half the speed on an H100.
const MOST_PRODUCTS: usize = 1400;
/// More would leave too few workgroups on a multiprocessor to hide each other's loads.
const MOST_TILE_BYTES: usize = 24 << 10;
const PRODUCTS_IN_A_DISPATCH: usize = 1 << 34;
const GROUPS_IN_A_DISPATCH: usize = 65_535;

/// All that a shader's text depends on.
#[derive(Clone, Copy, Debug)]
struct Form {
    taps: [usize; 3],
    channels: usize,
    /// Floats from the last whole vector to the first tap.
    lead: usize,
    /// Whether rows of the input, and of the result, are whole vectors.
    is_aligned: [bool; 2],
    /// A thread's rows, and its vectors in each.
    block: [usize; 2],
    /// A workgroup's threads, down and across.
    threads: [usize; 2],
}

impl Stencil {
    pub fn on_gpu(&self, runtime: &Runtime, gpu: &Arc<Gpu>, x: &Array) -> Result<Array> {
        in_slabs(runtime, gpu, x, &self.window, |window, input, output| {
            let layout = window.layout(x.dtype().is_complex(), MOST_CHANNELS);
            let rows = layout.spans[1].taps;
            let columns = (PIECE_TAPS / rows.max(layout.channels)).max(16) / 4 * 4;
            let rows = PIECE_ROWS.min(PIECE_TAPS / columns.min(layout.spans[2].taps));
            let pieces = self.pieces(&layout, [PIECE_PLANES, rows, columns]);
            let mut pieces = pieces.iter().enumerate();
            pieces
                .try_for_each(|(number, piece)| add(runtime, gpu, layout, piece, number > 0, [input, output]))
        })
    }
}

fn add(
    runtime: &Runtime,
    gpu: &Gpu,
    mut layout: Layout,
    piece: &Piece,
    adds: bool,
    buffers: [&Buffer; 2],
) -> Result<()> {
    layout.spans.iter_mut().zip(piece.corner).for_each(|(span, tap)| span.first += tap as isize);
    let form = Form::choose(gpu, &layout, piece.taps);
    // SAFETY: reads are clamped or extended into the input, writes are checked, and every loop is counted.
    let shader = unsafe { gpu.shader(&format!("stencil {form:?}"), 1, 1, || form.source()) }?;
    let [down, across] = form.tiles(&layout);
    let mut uniform = layout.uniform();
    let first_group = uniform.len() + 2;
    uniform.extend([down as u32, across as u32, 0, adds.into()]);
    for plane in piece.weights.chunks(piece.taps[1] * piece.taps[2]) {
        uniform.extend(plane.iter().map(|&weight| (weight as f32).to_bits()));
        uniform.resize(uniform.len().next_multiple_of(4), 0);
    }
    let groups = layout.batch * layout.spans[0].count * down * across;
    let products = form.tile().iter().product::<usize>() * piece.weights.len();
    let at_once = (PRODUCTS_IN_A_DISPATCH / products).clamp(1, GROUPS_IN_A_DISPATCH);
    (0..groups).step_by(at_once).try_for_each(|first| {
        runtime.check_interrupt()?;
        uniform[first_group] = first as u32;
        let groups = [at_once.min(groups - first) as u32, 1, 1];
        gpu.dispatch(runtime, &shader, bytemuck::cast_slice(&uniform), &buffers, groups)
    })
}

impl Form {
    /// The workgroup that wastes least on margins and on tiles that overhang the result.
    fn choose(gpu: &Gpu, layout: &Layout, taps: [usize; 3]) -> Self {
        let (columns, channels) = (layout.spans[2], layout.channels);
        let is_aligned = [columns.len, columns.count].map(|len| (len * channels).is_multiple_of(4));
        let lead = if is_aligned[0] { (columns.first * channels as isize).rem_euclid(4) as usize } else { 0 };
        let block = match taps {
            [_, 1, ..=32] => [1, 1],
            [_, 1, _] => [1, 2],
            [_, rows, columns] if 16 * rows * columns <= MOST_PRODUCTS => [4, 1],
            _ => [2, 1],
        };
        let most_bytes = MOST_TILE_BYTES.min(gpu.limits.max_compute_workgroup_storage_size as usize);
        let shapes = [128_usize, 64, 32]
            .into_iter()
            .flat_map(|all| (0..=all.ilog2()).map(move |k| [all >> k, 1 << k]));
        let forms = shapes.map(|threads| Self { taps, channels, lead, is_aligned, block, threads });
        let cost = |form: &Self| {
            let ([rows, quads], [down, across]) = (form.staged(), form.tiles(layout));
            // In products: a float that is staged, and the start of a row, which wastes part of a cache line.
            let staging = 16 * rows * (4 * quads + 16);
            down * across * (staging + form.tile().iter().product::<usize>() * taps[1] * taps[2] + 4096)
        };
        let fitting = forms.filter(|form| form.staged()[0] * form.pitch() * 16 <= most_bytes);
        fitting.min_by_key(cost).expect("a piece fits the least workgroup memory")
    }

    /// Rows and floats of the result that a workgroup makes.
    fn tile(&self) -> [usize; 2] {
        [self.threads[0] * self.block[0], self.threads[1] * self.block[1] * 4]
    }

    fn tiles(&self, layout: &Layout) -> [usize; 2] {
        [layout.spans[1].count.div_ceil(self.tile()[0]), layout.width().div_ceil(self.tile()[1])]
    }

    /// Rows and vectors of the input that a workgroup needs.
    fn staged(&self) -> [usize; 2] {
        let [rows, floats] = self.tile();
        [rows + self.taps[1] - 1, (self.lead + floats + (self.taps[2] - 1) * self.channels).div_ceil(4)]
    }

    fn gap(&self) -> usize {
        usize::from(self.block[1].is_multiple_of(2))
    }

    /// Where a vector of a staged row is kept.
    fn slot(&self, quad: usize) -> usize {
        quad + quad / self.block[1] * self.gap()
    }

    fn pitch(&self) -> usize {
        self.slot(self.staged()[1] - 1) + 1
    }

    fn source(&self) -> String {
        let constants = [
            ("PLANES", self.taps[0]),
            ("PLANE_WEIGHTS", (self.taps[1] * self.taps[2]).div_ceil(4)),
            ("CHANNELS", self.channels),
            ("LEAD", self.lead),
            ("ROWS", self.block[0]),
            ("QUADS", self.block[1]),
            ("DOWN", self.threads[0]),
            ("ACROSS", self.threads[1]),
            ("STAGED_ROWS", self.staged()[0]),
            ("STAGED_QUADS", self.staged()[1]),
            ("GAP", self.gap()),
            ("PITCH", self.pitch()),
        ];
        let mut lines: Vec<String> = constants.map(|(name, value)| format!("const {name} = {value};")).into();
        lines.push(self.registers());
        let input = [
            include_str!("../../../shaders/stencil_in_floats.wgsl"),
            include_str!("../../../shaders/stencil_in_vectors.wgsl"),
        ];
        lines.push(input[usize::from(self.is_aligned[0])].into());
        let (output, floats, part) = if self.is_aligned[1] { ("vec4f", 4, "") } else { ("f32", 1, "[part]") };
        lines.push(format!("alias Output = {output};\nconst OUTPUT_FLOATS = {floats};"));
        lines.push(format!("fn result(place: u32, part: u32) -> Output {{ return tile[place]{part}; }}"));
        lines.push(include_str!("../../../shaders/window.wgsl").into());
        lines.push(include_str!("../../../shaders/stencil.wgsl").into());
        lines.join("\n")
    }

    /// A thread's sums, `add_plane` and `put_sums`. Inputs and weights are loaded once, just before their first product.
    fn registers(&self) -> String {
        let ([_, tap_rows, tap_columns], [rows, quads]) = (self.taps, self.block);
        let sums = || (0..rows * quads).map(|k| (k / quads, k % quads));
        let place =
            |row: usize, quad: usize| format!("tile[own + {}u]", row * self.pitch() + self.slot(quad));
        let part = |float: usize| ['x', 'y', 'z', 'w'][float % 4];
        let mut lines: Vec<String> =
            sums().map(|(row, quad)| format!("var<private> s{row}_{quad}: vec4f;")).collect();
        lines.push("fn add_plane(own: u32, weights: u32) {".into());
        for line in 0..rows + tap_rows - 1 {
            let mut loaded = 0;
            for column in 0..tap_columns {
                let first = self.lead + column * self.channels;
                while loaded * 4 < first + quads * 4 {
                    lines.push(format!("let x{line}_{loaded} = {};", place(line, loaded)));
                    loaded += 1;
                }
                let (newest, vector) = (line * tap_columns + column, (line * tap_columns + column) / 4);
                if line < tap_rows && newest % 4 == 0 {
                    lines.push(format!("let w{vector} = stencil.weights[weights + {vector}u];"));
                }
                for (row, quad) in sums().filter(|&(row, _)| (row..row + tap_rows).contains(&line)) {
                    let floats = [0, 1, 2, 3].map(|k| first + quad * 4 + k);
                    let inputs =
                        floats.map(|float| format!("x{line}_{}.{}", float / 4, part(float))).join(", ");
                    let tap = (line - row) * tap_columns + column;
                    let (sum, weight) = (format!("s{row}_{quad}"), format!("w{}.{}", tap / 4, part(tap)));
                    lines.push(format!("{sum} = fma(vec4f({weight}), vec4f({inputs}), {sum});"));
                }
            }
        }
        lines.push("}\nfn put_sums(own: u32) {".into());
        lines.extend(sums().map(|(row, quad)| format!("{} = s{row}_{quad};", place(row, quad))));
        lines.push("}".into());
        lines.join("\n")
    }
}

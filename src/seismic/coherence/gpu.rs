//! One pass builds the bank of interpolated traces and their energies, and a second searches it.

use std::sync::Arc;

use super::{FAINT, FLOOR, MIDWAY, Plan, Weight};
use crate::array::{Array, DType};
use crate::error::{Error, Result};
use crate::runtime::Runtime;
use crate::runtime::gpu::{Gpu, grid};
use crate::traces::{Needs, Stretch};

const BANK_THREADS: usize = 256;
/// A thread's results. The number is odd, so that neighbouring threads read different banks of workgroup memory.
const MOST_RUN: usize = 7;
/// Teams of threads that share the slopes across lines. Their results must fit the series of a cube, at least 5.
const TEAMS: usize = 3;
const MOST_BANK_BYTES: u64 = 1 << 30;
/// Terms in one dispatch, which a weak GPU sums in a fraction of a second.
const MOST_TERMS: usize = 1 << 33;
/// A software adapter ends a thread's loops after about 65,000 turns.
const MOST_SOFTWARE_TURNS: usize = 60_000;

impl Plan {
    pub(super) fn on_gpu(
        self,
        runtime: &Runtime,
        gpu: &Arc<Gpu>,
        cube: &Array,
        weights: &[Weight],
    ) -> Result<Array> {
        let [lines, traces, count] = [0, 1, 2].map(|axis| cube.shape()[axis]);
        let needs = Needs { reach: self.radius[0].max(self.radius[1]), grain: 1, copies: 4 };
        let bytes = gpu.binding_limit().min(MOST_BANK_BYTES);
        let [down, across] = needs.cut([lines, traces], count + 2 * self.margin(), bytes);
        let joined = |pieces: Result<Vec<Array>>, axis| match &pieces?[..] {
            [only] => Ok(only.clone()),
            pieces => Array::concatenate(runtime, pieces, axis),
        };
        let tile = |lines: &Stretch, along: &Stretch| {
            let own = lines.needed.clone().flat_map(|line| &weights[line * traces..][along.needed.clone()]);
            let tile = cube.part(0, lines.needed.clone()).part(1, along.needed.clone());
            let result = self.of_tile(runtime, gpu, &tile, &Vec::from_iter(own.copied()))?;
            Ok(result.part(0, lines.within()).part(1, along.within()))
        };
        joined(
            down.iter()
                .map(|lines| joined(across.iter().map(|along| tile(lines, along)).collect(), 1))
                .collect(),
            0,
        )
    }

    fn of_tile(self, runtime: &Runtime, gpu: &Arc<Gpu>, tile: &Array, weights: &[Weight]) -> Result<Array> {
        let [lines, traces, count] = [0, 1, 2].map(|axis| tile.shape()[axis]);
        let (Self { half, radius: [rise, run], steps, stride }, margin) = (self, self.margin());
        let (pitch, results) = (count + 2 * margin, MOST_RUN.min(2 * half + 1));
        let span = |threads: usize| threads * results + 2 * (half + self.shift(0));
        let room = gpu.limits.max_compute_workgroup_storage_size as usize;
        let Some(threads) =
            [64, 32, 16, 8].into_iter().find(|&threads| 8 * (4 * rise + 1) * span(threads) <= room)
        else {
            return Err(Error::beyond_gpu(
                "the window and the slopes need more workgroup memory than there is",
            ));
        };
        let teams = if rise == 0 { 1 } else { TEAMS };
        let turns = (4 * rise + 1) * span(threads).div_ceil(threads) * (2 * run + 3)
            + self.slopes(0).count() * (2 * half + 3 * results) * (2 * rise + 3);
        if gpu.is_software && self.slopes(1).count() * turns > MOST_SOFTWARE_TURNS {
            return Err(Error::beyond_gpu("the search is too long for a software adapter"));
        }
        let places = lines * traces * pitch;
        if 16 * places as u64 > gpu.binding_limit() {
            return Err(Error::beyond_gpu(
                "the fewest traces that are needed at once are larger than a binding",
            ));
        }

        let compile = |key: String, constants: String, inputs: usize, body: &str| {
            let source =
                || format!("{constants}{}\n{body}", include_str!("../../../shaders/coherence_layout.wgsl"));
            // SAFETY: every index is checked against the tile or clamped to it, and every loop counts to a bound.
            unsafe { gpu.shader(&key, inputs, 1, source) }
        };
        let constants = format!(
            "const THREADS = {BANK_THREADS};\nconst HALF = {half};\nconst FAINT = {FAINT:e};\nconst MIDWAY = vec4f({:e}, {:e}, {:e}, {:e});\n",
            MIDWAY[0], MIDWAY[1], MIDWAY[2], MIDWAY[3]
        );
        let source = include_str!("../../../shaders/coherence_bank.wgsl");
        let build = compile(format!("coherence bank {half}"), constants, 2, source)?;
        let constants = format!(
            "const TEAMS = {teams};\nconst THREADS = {threads};\nconst RUN = {results};\nconst HALF = {half};\nconst LINES = {rise};\n\
             const TRACES = {run};\nconst SHIFT = {};\nconst FLOOR = {FLOOR:e};\n",
            self.shift(0)
        );
        let search = compile(
            format!("coherence {constants}"),
            constants,
            2,
            include_str!("../../../shaders/coherence.wgsl"),
        )?;

        let (input, weights) = (tile.buffer(runtime, gpu)?, gpu.send(runtime, weights)?);
        let (bank, output) = (gpu.allocate(16 * places as u64)?, gpu.allocate(4 * tile.count() as u64)?);
        let uniform = |groups: std::ops::Range<usize>| {
            [lines, traces, count, margin, steps, stride, groups.start, groups.end].map(|n| n as i32)
        };
        let groups = places.div_ceil(BANK_THREADS);
        let buffers = [&weights, &input, &bank];
        gpu.dispatch(runtime, &build, bytemuck::bytes_of(&uniform(0..groups)), &buffers, grid(groups))?;
        let groups = lines * (traces * pitch).div_ceil(threads * results);
        let at_once = (MOST_TERMS / (self.terms() * threads * results)).max(1);
        for first in (0..groups).step_by(at_once) {
            let groups = first..groups.min(first + at_once);
            let (size, buffers) = (grid(groups.len()), [&weights, &bank, &output]);
            gpu.dispatch(runtime, &search, bytemuck::bytes_of(&uniform(groups)), &buffers, size)?;
        }
        Ok(Array::from_buffer(runtime, gpu, output, tile.shape(), DType::Float32))
    }
}

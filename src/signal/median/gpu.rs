//! Small windows run their network in registers. Large ones search for their median.

use std::sync::Arc;

use super::network::{Network, Step};
use crate::array::Array;
use crate::error::{Error, Result};
use crate::runtime::Runtime;
use crate::runtime::gpu::Gpu;
use crate::signal::window::{Window, in_slabs};

const THREADS: usize = 128;
/// Keys that a thread may hold at once.
const REGISTERS: usize = 170;
/// One thread searches a window some twelve times, and at worst 50. Lavapipe cuts loops short after 65,000 turns.
const MOST_SEARCHED: usize = 1 << 14;
const MOST_SEARCHED_IN_SOFTWARE: usize = 600;
const SAMPLES_IN_A_DISPATCH: usize = 1 << 28;

pub fn median(runtime: &Runtime, gpu: &Arc<Gpu>, x: &Array, window: &Window) -> Result<Array> {
    let most = if gpu.is_software { MOST_SEARCHED_IN_SOFTWARE } else { MOST_SEARCHED };
    if window.taps() > most {
        return Err(Error::beyond_gpu(format!("the window holds more than {most} values")));
    }
    in_slabs(runtime, gpu, x, window, |window, input, output| {
        let layout = window.layout(false, 1);
        let taps @ [planes, rows, columns] = layout.taps();
        let fits = |&windows: &usize| planes * (windows + rows - 1) * columns <= REGISTERS;
        let in_registers =
            [4, 2, 1].into_iter().filter(|&windows| windows <= Network::windows(taps)).find(fits);
        let windows = in_registers.unwrap_or(1);
        let source = || {
            let medians = match in_registers {
                Some(windows) => network_source(taps, windows),
                None => include_str!("../../../shaders/median_search.wgsl").into(),
            };
            let shared =
                [include_str!("../../../shaders/window.wgsl"), include_str!("../../../shaders/median.wgsl")];
            format!("const WINDOWS = {windows};\n{}\n{medians}", shared.join("\n"))
        };
        // SAFETY: positions are extended into the input, writes are checked, and each pass narrows the search.
        let shader =
            unsafe { gpu.shader(&format!("median {:?}", in_registers.map(|_| taps)), 1, 1, source) }?;
        let [planes, rows, columns] = layout.spans.map(|span| span.count);
        let threads = layout.batch * planes * rows.div_ceil(windows) * columns;
        let at_once = (SAMPLES_IN_A_DISPATCH / window.taps() / THREADS).min(65_535) * THREADS;
        (0..threads).step_by(at_once).try_for_each(|first| {
            runtime.check_interrupt()?;
            let uniform = [layout.uniform(), vec![first as u32, threads as u32]].concat();
            let groups = [at_once.min(threads - first).div_ceil(THREADS) as u32, 1, 1];
            gpu.dispatch(runtime, &shader, bytemuck::cast_slice(&uniform), &[input, output], groups)
        })
    })
}

fn network_source(taps: [usize; 3], windows: usize) -> String {
    let network = Network::new(taps, windows);
    let mut lines = vec!["fn medians(item: i32, corner: vec3i) -> array<i32, WINDOWS> {".to_owned()];
    for (axis, count) in [taps[0], taps[1] + windows - 1, taps[2]].into_iter().enumerate() {
        lines.extend((0..count).map(|k| format!("let at{axis}_{k} = inside({axis}, corner[{axis}] + {k});")));
    }
    lines.extend(network.steps.iter().map(|(number, step)| match step {
        Step::Load([i, j, k]) => format!("let v{number} = sample(item, at0_{i}, at1_{j}, at2_{k});"),
        Step::Min(a, b) => format!("let v{number} = min(v{a}, v{b});"),
        Step::Max(a, b) => format!("let v{number} = max(v{a}, v{b});"),
    }));
    let medians: Vec<String> = network.medians.iter().map(|median| format!("v{median}")).collect();
    lines.push(format!("return array({});\n}}", medians.join(", ")));
    lines.join("\n")
}

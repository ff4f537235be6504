//! The shots of recorded traces, from their headers.

use std::collections::HashMap;

use super::RtmOptions;
use crate::error::{Result, bail};
use crate::runtime::{Runtime, units};
use crate::traces::Traces;
use crate::waves::records::header_unit;
use crate::waves::scheme::Outline;

pub struct Shot {
    pub source: Vec<f64>,
    pub rows: Vec<usize>,
}

/// The live traces of each source position, and every trace's receiver, in the model's unit.
pub fn geometry(
    runtime: &Runtime,
    data: &Traces,
    outline: &Outline,
    options: &RtmOptions,
) -> Result<(Vec<Shot>, [Vec<f64>; 3])> {
    let (unit, scale) = header_unit(outline);
    if ![unit, ""].contains(&data.length_unit()) {
        bail!("the data's lengths are in {}, but the model's are in {}", data.length_unit(), outline.length_unit;
            hint: "give the model's axes the data's unit, with with_axes");
    }
    let column = |name: &str, sign: f64, given: Option<f64>| -> Result<Vec<f64>> {
        Ok(data
            .values(runtime, name)?
            .into_iter()
            .map(|value| given.unwrap_or(sign * value / scale + 0.0))
            .collect())
    };
    let sources =
        [column("sx", 1.0, None)?, column("sy", 1.0, None)?, column("sdepth", 1.0, options.source_depth)?];
    let mut receivers =
        [column("gx", 1.0, None)?, column("gy", 1.0, None)?, column("gelev", -1.0, options.receiver_depth)?];
    let live: Vec<usize> = data
        .dead(runtime)?
        .iter()
        .enumerate()
        .filter(|(_, is_dead)| !**is_dead)
        .map(|(row, _)| row)
        .collect();
    if live.is_empty() {
        bail!("the data has no live trace");
    }
    if live.iter().all(|&row| receivers[0][row] == 0.0 && receivers[1][row] == 0.0) {
        // Either `gx` was never set, or the receivers are at the origin and the offsets say so.
        let offsets = column("offset", 1.0, None)?;
        let is_elsewhere =
            |&row: &usize| (offsets[row].abs() - sources[0][row].hypot(sources[1][row])).abs() * scale > 1.0;
        if live.iter().any(|&row| offsets[row] != 0.0) && live.iter().any(is_elsewhere) {
            runtime.warn("`gx` and `gy` are 0 on every trace, so each receiver is put at `sx + offset`");
            receivers[0] = sources[0].iter().zip(&offsets).map(|(source, offset)| source + offset).collect();
            receivers[1].clone_from(&sources[1]);
        }
    }
    // Some programs write a source's depth in both headers.
    let surface = column("selev", -1.0, None)?;
    if options.source_depth.is_none()
        && live.iter().any(|&row| ![0.0, sources[2][row]].contains(&surface[row]))
    {
        runtime.warn(
            "`selev` is not 0, but a source's depth in the model is `sdepth` alone; to count it, set `sdepth` to \
             `sdepth` less `selev`, and `selev` to 0",
        );
    }
    let values = |axis: usize| {
        live.iter().flat_map(|&row| [sources[axis][row], receivers[axis][row]]).collect::<Vec<_>>()
    };
    let spans =
        [0, 1].map(values).map(|all| all.iter().fold(0.0, |span: f64, x| span.max((x - all[0]).abs())));
    if spans == [0.0; 2]
        && live.len() > 1
        && sources[0][live[0]] == 0.0
        && receivers[2].iter().all(|&z| z == receivers[2][0])
    {
        bail!("the traces have no coordinates"; hint: "set `sx` and `gx`, or call assign_geometry");
    }
    if outline.dimensions == 2 && spans[1] > 0.1 * spans[0] {
        bail!("the model is 2-D, but `sy` and `gy` vary by {}", units::rounded(spans[1], 4);
            hint: "set `sx` and `gx` to distances along the line, and `sy` and `gy` to 0");
    }
    let (mut shots, mut numbers) = (Vec::new(), HashMap::new());
    for row in live {
        let source = position(&sources, outline, row);
        let number =
            *numbers.entry(source.iter().map(|x| x.to_bits()).collect::<Vec<_>>()).or_insert(shots.len());
        if number == shots.len() {
            shots.push(Shot { source, rows: Vec::new() });
        }
        shots[number].rows.push(row);
    }
    Ok((shots, receivers))
}

pub fn position([x, y, z]: &[Vec<f64>; 3], outline: &Outline, row: usize) -> Vec<f64> {
    if outline.dimensions == 2 { vec![x[row], z[row]] } else { vec![x[row], y[row], z[row]] }
}

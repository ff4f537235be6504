//! Cuts a space into pieces that one dispatch can do, and brings what each needs of a long array into one binding.

use std::ops::Range;

use crate::array::fused::program::Program;
use crate::array::fused::space::Space;
use crate::array::pages::Pages;
use crate::error::{Error, Result};
use crate::runtime::Runtime;
use crate::runtime::gpu::Buffer;

/// Is given a piece whose walks are in the buffers given, the target's last, and whether it is the first to reach
/// its part of the target.
type Work<'a> = dyn FnMut(&Space, &[&Buffer], bool) -> Result<()> + 'a;

/// An array that the pass reads or writes, and the walks that are in it.
struct Operand {
    pages: Pages,
    walks: Vec<usize>,
}

pub fn each_piece(
    runtime: &Runtime,
    program: &Program,
    space: &Space,
    target: &Pages,
    most_elements: usize,
    work: &mut Work,
) -> Result<()> {
    let pages =
        program.sources.iter().map(|source| source.pages(runtime, &target.gpu)).chain([Ok(target.clone())]);
    let mut operands =
        pages.map(|pages| Ok(Operand { pages: pages?, walks: Vec::new() })).collect::<Result<Vec<_>>>()?;
    program.loads().for_each(|(source, walk)| operands[source].walks.push(walk));
    operands[program.sources.len()].walks.push(space.walks.len() - 1);

    let mut waiting = vec![(space.clone(), true)];
    while let Some((mut piece, is_first)) = waiting.pop() {
        let too_wide = operands.iter().find_map(|operand| operand.too_wide(&piece));
        let too_long = (piece.count() > most_elements).then(|| piece.outermost_axis());
        if let Some(axis) = too_wide.or(too_long) {
            if piece.lengths[axis] == 1 {
                return Err(Error::beyond_gpu("the binding limit is too small"));
            }
            let [first, second] = piece.halves(axis);
            waiting.extend([(second, is_first && !piece.is_reduced(axis)), (first, is_first)]);
            continue;
        }
        let written = piece.span(piece.walks.len() - 1);
        let buffers =
            operands.iter().map(|operand| operand.window(runtime, &mut piece)).collect::<Result<Vec<_>>>()?;
        work(&piece, &buffers.iter().collect::<Vec<_>>(), is_first)?;
        if only_page(target, &written).is_none() {
            target.write(runtime, written, &buffers[buffers.len() - 1], 0)?;
        }
    }
    Ok(())
}

fn only_page(pages: &Pages, span: &Range<usize>) -> Option<usize> {
    Some(span.start / pages.page()).filter(|&page| page == (span.end - 1) / pages.page())
}

impl Operand {
    /// The ranges of values that a piece reaches, in order and apart.
    fn spans(&self, piece: &Space) -> Vec<Range<usize>> {
        let mut spans: Vec<_> = self.walks.iter().map(|&walk| piece.span(walk)).collect();
        spans.sort_by_key(|span| span.start);
        spans.dedup_by(|later, earlier| {
            let touches = later.start <= earlier.end;
            earlier.end = earlier.end.max(if touches { later.end } else { 0 });
            touches
        });
        spans
    }

    /// The axis to cut, if the piece reaches more values than a binding holds.
    fn too_wide(&self, piece: &Space) -> Option<usize> {
        if self.pages.buffers.len() == 1
            || self.spans(piece).iter().map(Range::len).sum::<usize>() <= self.pages.page()
        {
            return None;
        }
        self.walks.iter().max_by_key(|&&walk| piece.span(walk).len()).map(|&walk| piece.widest_axis(walk))
    }

    /// A buffer that holds what the piece reaches, to which its walks are moved.
    fn window(&self, runtime: &Runtime, piece: &mut Space) -> Result<Buffer> {
        let pages = &self.pages;
        if let [only] = &pages.buffers[..] {
            return Ok(only.clone());
        }
        let spans = self.spans(piece);
        if let Some(page) = only_page(pages, &(spans[0].start..spans[spans.len() - 1].end)) {
            self.walks.iter().for_each(|&walk| piece.walks[walk].offset -= (page * pages.page()) as isize);
            return Ok(pages.buffers[page].clone());
        }
        let window = pages.gpu.allocate((spans.iter().map(Range::len).sum::<usize>() * pages.size) as u64)?;
        let starts: Vec<usize> = self.walks.iter().map(|&walk| piece.span(walk).start).collect();
        let mut at = 0;
        for span in spans {
            for (&walk, _) in self.walks.iter().zip(&starts).filter(|each| span.contains(each.1)) {
                piece.walks[walk].offset += at as isize - span.start as isize;
            }
            pages.read(runtime, span.clone(), &window, at)?;
            at += span.len();
        }
        Ok(window)
    }
}

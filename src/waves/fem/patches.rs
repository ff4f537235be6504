//! The mesh cut into patches, each of which one workgroup or one core steps on its own.
//!
//! A patch owns a run of corners along a Hilbert curve, with every side and centre whose first corner is among them.
//! Its unknowns are numbered together: corners, sides, centres. It also works through its neighbours' elements
//! that touch its corners, about a fifth more, so that no sum is shared between two patches.

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;

use super::shape::Order;
use super::space::{Element, Space};
use crate::error::{Result, bail};
use crate::waves::mesh::{Point, place};

/// Elements in a patch, and threads in a workgroup.
pub const WIDTH: usize = 256;
/// The corners and sides of a patch's elements.
pub const MOST_SHARED: usize = 3 * WIDTH;
/// The elements at one corner.
const MOST_AROUND: usize = 120;
const NONE: u32 = u32::MAX;

/// Mirrored by `Patch` in fem.wgsl.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct Patch {
    /// Its first unknown.
    pub first: u32,
    pub corners: u32,
    /// Its corners and sides.
    pub owned: u32,
    /// Its first so many elements have its centres.
    pub centres: u32,
    pub elements: u32,
    /// Where `Layout::links` has a span for each of its corners, then the numbers of the `borrowed` corners and
    /// sides of other patches, and then those of the other elements' centres.
    pub links: u32,
    pub borrowed: u32,
    /// Where `Tables::scales` has two more numbers for each of its unknowns, or 0 if none is damped.
    pub damping: u32,
    /// The run of its elements that are summed point by point, and their first block in the tables.
    pub first_general: u32,
    pub generals: u32,
    pub first_block: u32,
    pub unused: u32,
}

impl Patch {
    pub fn unknowns(&self) -> std::ops::Range<usize> {
        self.first as usize..(self.first + self.owned + self.centres) as usize
    }
}

pub struct Layout {
    pub patches: Vec<Patch>,
    /// Each patch's elements.
    pub members: Vec<Vec<u32>>,
    /// A span is the first of a corner's slots, with the end in the high 16 bits.
    pub links: Vec<u32>,
    /// For each patch, corner `k` and element: the corner's place among the patch's shared nodes in bits 0 to 9,
    /// that of side `k` in bits 10 to 19, the slot for the corner's force in bits 20 to 29, and in bit 30 whether
    /// this is the side's second element.
    pub words: Vec<[[u32; WIDTH]; 3]>,
}

/// The distance along a Hilbert curve that fills a square of 2^24 cells a side.
fn hilbert([mut x, mut y]: [u32; 2]) -> u64 {
    let mut distance = 0;
    for level in (0..24).rev() {
        let (right, up) = (x >> level & 1, y >> level & 1);
        distance = distance << 2 | u64::from((3 * right) ^ up);
        if up == 0 {
            (x, y) = if right == 1 { (!y, !x) } else { (y, x) };
        }
    }
    distance
}

/// The elements at each corner.
struct Fans {
    starts: Vec<u32>,
    elements: Vec<u32>,
}

impl Fans {
    fn new(space: &Space) -> Self {
        let mut starts = vec![0; space.corner_count + 1];
        let corners = || {
            (0..).zip(&space.elements).flat_map(|(number, e)| e.nodes[..3].iter().map(move |&c| (number, c)))
        };
        corners().for_each(|(_, corner)| starts[corner as usize] += 1);
        (1..starts.len()).for_each(|corner| starts[corner] += starts[corner - 1]);
        let mut elements = vec![0; 3 * space.elements.len()];
        for (element, corner) in corners() {
            starts[corner as usize] -= 1;
            elements[starts[corner as usize] as usize] = element;
        }
        Self { starts, elements }
    }

    fn at(&self, corner: u32) -> &[u32] {
        &self.elements[self.starts[corner as usize] as usize..self.starts[corner as usize + 1] as usize]
    }
}

/// A patch while it grows.
#[derive(Default)]
struct Draft {
    corners: Vec<u32>,
    sides: Vec<u32>,
    /// With whether it owns each.
    elements: Vec<(u32, bool)>,
    shared: usize,
}

fn along_curve(space: &Space, [low, high]: [Point; 2]) -> Vec<u32> {
    let scale = f64::from((1 << 24) - 1) / (high[0] - low[0]).max(high[1] - low[1]);
    let key = |corner: usize| {
        hilbert([0, 1].map(|axis| ((space.nodes[corner].position[axis] - low[axis]) * scale) as u32))
    };
    let mut keyed: Vec<_> =
        (0..space.corner_count).into_par_iter().map(|corner| (key(corner), corner as u32)).collect();
    keyed.par_sort_unstable();
    keyed.into_iter().map(|(_, corner)| corner).collect()
}

fn grow(space: &Space, bounds: [Point; 2]) -> Result<Vec<Draft>> {
    let (fans, shared_nodes) = (Fans::new(space), space.order.nodes().min(6));
    let (mut drafts, mut draft) = (Vec::new(), Draft::default());
    // The last patch to have used each.
    let (mut element_users, mut node_users) =
        (vec![NONE; space.elements.len()], vec![NONE; space.nodes.len()]);
    let mut is_owned = vec![false; space.nodes.len()];
    for corner in along_curve(space, bounds) {
        let fan = fans.at(corner);
        if fan.len() > MOST_AROUND {
            bail!("{} triangles meet at {}, and the limit is {MOST_AROUND}", fan.len(), place(space.nodes[corner as usize].position);
                hint: "mesh that place with triangles of a better shape");
        }
        let fresh =
            fan.iter().filter(|&&element| element_users[element as usize] != drafts.len() as u32).count();
        if draft.elements.len() + fresh > WIDTH
            || draft.shared + shared_nodes * fresh > MOST_SHARED
            || draft.corners.len() == WIDTH
            || draft.corners.len() + draft.sides.len() + fan.len() + 2 > 2 * WIDTH
        {
            drafts.push(std::mem::take(&mut draft));
        }
        let patch = drafts.len() as u32;
        draft.corners.push(corner);
        for &element in fan {
            let nodes = &space.elements[element as usize].nodes[..shared_nodes];
            let last_user = std::mem::replace(&mut element_users[element as usize], patch);
            if last_user != patch {
                draft.elements.push((element, last_user == NONE));
                let is_new =
                    |node: &&u32| std::mem::replace(&mut node_users[**node as usize], patch) != patch;
                draft.shared += nodes.iter().filter(is_new).count();
            }
            for (&opposite, &side) in nodes.iter().zip(&nodes[3..]) {
                if opposite != corner && !std::mem::replace(&mut is_owned[side as usize], true) {
                    draft.sides.push(side);
                }
            }
        }
    }
    drafts.push(draft);
    Ok(drafts)
}

impl Layout {
    /// Also renumbers the unknowns.
    pub fn new(
        space: &mut Space,
        bounds: [Point; 2],
        is_general: impl Fn(&Space, &Element) -> bool + Sync,
    ) -> Result<Self> {
        let mut drafts = grow(space, bounds)?;
        let arrange = |draft: &mut Draft| {
            // The owned elements come first, and the general ones of both kinds lie together.
            let rank = |&(element, is_owned): &(u32, bool)| match (
                is_owned,
                is_general(space, &space.elements[element as usize]),
            ) {
                (true, false) => 0,
                (true, true) => 1,
                (false, true) => 2,
                (false, false) => 3,
            };
            draft.elements.sort_by_cached_key(rank);
            let [plain, owned, general] =
                [1, 2, 3].map(|end| draft.elements.partition_point(|e| rank(e) < end) as u32);
            Patch {
                corners: draft.corners.len() as u32,
                owned: (draft.corners.len() + draft.sides.len()) as u32,
                centres: if space.order == Order::Quadratic { owned } else { 0 },
                elements: draft.elements.len() as u32,
                first_general: plain,
                generals: general - plain,
                ..Patch::default()
            }
        };
        let mut patches: Vec<Patch> = drafts.par_iter_mut().map(arrange).collect();

        let (mut numbers, mut next) = (vec![0; space.nodes.len()], 0);
        for (patch, draft) in patches.iter_mut().zip(&drafts) {
            patch.first = next;
            let centres = draft.elements[..patch.centres as usize]
                .iter()
                .map(|e| &space.elements[e.0 as usize].nodes[6]);
            for &node in draft.corners.iter().chain(&draft.sides).chain(centres) {
                numbers[node as usize] = next;
                next += 1;
            }
        }
        space.renumber(&numbers);

        let members: Vec<Vec<u32>> =
            drafts.into_iter().map(|draft| draft.elements.iter().map(|e| e.0).collect()).collect();
        let wired = patches.par_iter_mut().zip(&members).map(|(patch, members)| wire(space, patch, members));
        let (own_links, words): (Vec<_>, Vec<_>) = wired.unzip();
        let mut links = Vec::new();
        for (patch, own) in patches.iter_mut().zip(own_links) {
            patch.links = links.len() as u32;
            links.extend(own);
        }
        Ok(Self { patches, members, links, words })
    }
}

/// A patch's part of `Layout::links` and of `Layout::words`.
fn wire(space: &Space, patch: &mut Patch, members: &[u32]) -> (Vec<u32>, [[u32; WIDTH]; 3]) {
    let is_quadratic = space.order == Order::Quadratic;
    let elements = || members.iter().map(|&element| &space.elements[element as usize].nodes);
    let own = patch.first..patch.first + patch.owned;
    let shared = elements().flat_map(|nodes| &nodes[..space.order.nodes().min(6)]);
    let mut borrowed: Vec<u32> = shared.copied().filter(|node| !own.contains(node)).collect();
    borrowed.sort_unstable();
    borrowed.dedup();
    patch.borrowed = borrowed.len() as u32;
    let local = |node: u32| match own.contains(&node) {
        true => node - patch.first,
        false => patch.owned + borrowed.partition_point(|&other| other < node) as u32,
    };

    let mut next_slots = [0; MOST_SHARED + 1];
    elements().flat_map(|nodes| &nodes[..3]).for_each(|&corner| next_slots[local(corner) as usize + 1] += 1);
    (0..MOST_SHARED).for_each(|node| next_slots[node + 1] += next_slots[node]);
    let spans = next_slots.windows(2).take(patch.corners as usize);
    let mut links: Vec<u32> = spans.map(|span| span[0] | span[1] << 16).collect();

    let (mut words, mut is_met) = ([[0; WIDTH]; 3], [false; MOST_SHARED]);
    for (lane, nodes) in elements().enumerate() {
        for (k, words) in words.iter_mut().enumerate() {
            let (corner, side) = (local(nodes[k]), local(nodes[3 + k]));
            let is_second = std::mem::replace(&mut is_met[side as usize], true);
            words[lane] =
                corner | side << 10 | next_slots[corner as usize] << 20 | u32::from(is_second) << 30;
            next_slots[corner as usize] += 1;
        }
    }
    links.extend(&borrowed);
    links.extend(elements().skip(patch.centres as usize).filter(|_| is_quadratic).map(|nodes| nodes[6]));
    (links, words)
}

//! What makes nodes and triangles a mesh.

use super::{Parts, centre, distance, edge, place, sides, signed_area};
use crate::error::{Result, bail};

/// A triangle whose height is less than this fraction of its length has no area.
const FLAT: f64 = 1e-10;

pub fn tidy(mut parts: Parts) -> Result<Parts> {
    if parts.triangles.is_empty() {
        bail!("the mesh has no triangles");
    }
    orient(&mut parts)?;
    let mut directed: Vec<u64> =
        parts.triangles.iter().flat_map(|&corners| sides(corners)).map(key).collect();
    directed.sort_unstable();
    let middle = |ends: [u32; 2]| place(centre(ends.map(|node| parts.nodes[node as usize])));
    // Anticlockwise neighbours run along their shared edge in opposite directions.
    if let Some(pair) = directed.windows(2).find(|pair| pair[0] == pair[1]) {
        bail!("triangles overlap along the edge at {}", middle([(pair[0] >> 32) as u32, pair[0] as u32]);
            hint: "a triangle is given twice, or is folded over its neighbour");
    }
    let is_side =
        |[a, b]: [u32; 2]| [[a, b], [b, a]].iter().any(|&side| directed.binary_search(&key(side)).is_ok());
    for group in &parts.edge_groups {
        if let Some(&stray) = group.members.iter().find(|&&ends| !is_side(ends)) {
            if stray.iter().any(|&node| node as usize >= parts.nodes.len()) {
                bail!(
                    "an edge of `{}` joins nodes {stray:?}, but the last node is {}",
                    group.name,
                    parts.nodes.len() - 1
                );
            }
            bail!("the edge of `{}` at {} is not a side of any triangle", group.name, middle(stray);
                hint: "in Gmsh, embed the curve in its surface, and put that surface in a physical group");
        }
    }
    parts.midpoints.retain(|&ends, _| is_side(ends));
    for group in &mut parts.regions {
        group.members.sort_unstable();
        group.members.dedup();
        if let Some(last) = group.members.last().filter(|&&last| last as usize >= parts.triangles.len()) {
            bail!("`{}` holds triangle {last}, but the last is {}", group.name, parts.triangles.len() - 1);
        }
    }
    drop_unused_nodes(&mut parts);
    Ok(parts)
}

fn key([from, to]: [u32; 2]) -> u64 {
    u64::from(from) << 32 | u64::from(to)
}

fn orient(parts: &mut Parts) -> Result<()> {
    let nodes = &parts.nodes;
    for (number, triangle) in parts.triangles.iter_mut().enumerate() {
        if let Some(node) = triangle.iter().find(|&&node| node as usize >= nodes.len()) {
            bail!("triangle {number} uses node {node}, but there are only {}", nodes.len();
                hint: "nodes are counted from 0");
        }
        let corners = triangle.map(|node| nodes[node as usize]);
        let area = signed_area(corners);
        let listed = || corners.map(place).join(", ");
        if !area.is_finite() {
            bail!("triangle {number} has a corner that is not finite: {}", listed());
        }
        let longest = sides(corners).map(|[a, b]| distance(a, b)).into_iter().fold(0.0, f64::max);
        if 2.0 * area.abs() <= FLAT * longest * longest {
            bail!("triangle {number} is degenerate: its corners {} lie on one line", listed();
                hint: "remove it, or mesh that place again");
        }
        if area < 0.0 {
            triangle.swap(1, 2);
        }
    }
    Ok(())
}

fn drop_unused_nodes(parts: &mut Parts) {
    let mut is_used = vec![false; parts.nodes.len()];
    for &node in parts.triangles.as_flattened() {
        is_used[node as usize] = true;
    }
    let mut numbers = Vec::with_capacity(is_used.len());
    let mut kept = 0;
    parts.nodes.retain(|_| {
        let keep = is_used[numbers.len()];
        numbers.push(kept);
        kept += u32::from(keep);
        keep
    });
    let renumbered = |[a, b]: [u32; 2]| edge(numbers[a as usize], numbers[b as usize]);
    for node in parts.triangles.as_flattened_mut() {
        *node = numbers[*node as usize];
    }
    for group in &mut parts.edge_groups {
        group.members.iter_mut().for_each(|ends| *ends = renumbered(*ends));
        group.members.sort_unstable();
        group.members.dedup();
    }
    parts.midpoints = parts.midpoints.iter().map(|(&ends, &middle)| (renumbered(ends), middle)).collect();
}

//! The ring of a mesh: the layer of elements just inside those that touch the PML.

use std::collections::BTreeMap;

use super::Elements;
use super::space::Element;
use crate::error::{Result, bail};
use crate::waves::mesh::place;
use crate::waves::radiation::{Inlet, Link, Ring, Site};

pub fn around(scheme: &Elements) -> Result<Ring<'_>> {
    let Elements { space, band, .. } = scheme;
    if band.thickness.contains(&0.0) {
        bail!("open space needs a PML on all four sides"; hint: "give maxwell a `pml` of half a wavelength");
    }
    let mut is_outside = vec![false; space.nodes.len()];
    for element in space.elements.iter().filter(|element| band.touches(space, element)) {
        space.nodes_of(element).for_each(|node| is_outside[node] = true);
    }
    let outer: Vec<&Element> = space
        .elements
        .iter()
        .filter(|element| space.nodes_of(element).any(|node| is_outside[node]))
        .collect();
    check_background(scheme, &outer)?;

    let mut couplings = BTreeMap::new();
    for element in &outer {
        for (inside, row) in space.nodes_of(element).zip(space.shape(element).stiffness()) {
            let crossing = space
                .nodes_of(element)
                .zip(row)
                .filter(|&(other, _)| is_outside[other] && !is_outside[inside]);
            crossing.for_each(|(outside, entry)| *couplings.entry([inside, outside]).or_insert(0.0) += entry);
        }
    }
    let Some(medium) = outer.first().map(|element| space.medium(element)).filter(|_| !couplings.is_empty())
    else {
        bail!("the PML leaves no elements inside it"; hint: "make the mesh larger, or its elements smaller");
    };
    let site = |index: usize| Site { index, position: space.nodes[index].position };
    let link = |([inside, outside], stiffness): ([usize; 2], f64)| Link {
        inside: site(inside),
        outside: site(outside),
        stiffness,
    };
    let links: Vec<Link> = couplings.into_iter().map(link).collect();
    // Each node must see its neighbour across the ring in its own terms: with the incident wave, or without it.
    let inlets = |link: &Link| {
        [(link.inside, link.outside, -1.0), (link.outside, link.inside, 1.0)].map(|(own, other, sign)| {
            Inlet {
                component: 0,
                is_half_step_on: false,
                index: own.index,
                sampled_at: other.position,
                weights: [sign * scheme.gain(own.index) * medium.tension * link.stiffness, 0.0, 0.0],
            }
        })
    };
    let encloses = move |position: &[f64]| match scheme.locate(position) {
        Ok(Some((element, _))) => !space.nodes_of(element).any(|node| is_outside[node]),
        _ => true,
    };
    Ok(Ring {
        inlets: links.iter().flat_map(inlets).collect(),
        links,
        speed: medium.speed(),
        cell: [0.0; 2],
        encloses: Box::new(encloses),
    })
}

/// From the ring outwards there must be one lossless medium, and no wall but the bounding box.
fn check_background(scheme: &Elements, outer: &[&Element]) -> Result<()> {
    const HINT: &str = "leave two elements of one lossless medium between every object and the PML";
    let (space, [low, high]) = (&scheme.space, scheme.mesh.bounds());
    let slack = 1e-6 * (high[0] - low[0]);
    let is_on_box =
        |at: [f64; 2]| (0..2).any(|axis| at[axis] - low[axis] < slack || high[axis] - at[axis] < slack);
    let described = |element: &Element| {
        let at = place(space.shape(element).middle());
        match scheme.media.filling(element.triangle as usize).0.as_str() {
            "" => format!("vacuum at {at}"),
            name => format!("`{name}` at {at}"),
        }
    };
    for element in outer {
        let medium = space.medium(element);
        if medium != space.medium(outer[0]) {
            bail!("the background is not uniform: next to the PML there is {}, and {}", described(outer[0]), described(element);
                hint: "{HINT}");
        }
        if medium.drag > 0.0 || medium.creep > 0.0 {
            bail!("the background conducts: next to the PML there is {}", described(element); hint: "{HINT}");
        }
        let mut nodes = space.nodes_of(element).map(|node| &space.nodes[node]);
        if let Some(node) = nodes.find(|node| node.is_on_wall && !is_on_box(node.position)) {
            bail!("the background is not uniform: next to the PML there is a wall at {}", place(node.position); hint: "{HINT}");
        }
    }
    Ok(())
}

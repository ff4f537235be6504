//! A mesh in words.

use std::fmt;

use super::{Mesh, centre, distance, least_sine, place, sides};
use crate::runtime::units::{counted, rounded};

/// Groups of each kind that a summary lists.
const MOST_GROUPS: usize = 40;

impl Mesh {
    /// Lines that give the mesh's extent, the size and shape of its triangles, and its groups.
    pub fn details(&self) -> Vec<String> {
        let [low, high] = self.bounds().map(|corner| corner.map(|x| rounded(x, 7)));
        let all = 0..self.triangles().len();
        let (mut shortest, mut longest, mut total) = ([[0.0; 2], [f64::INFINITY; 2]], 0.0_f64, 0.0);
        let (mut sharpest, mut tip) = (f64::INFINITY, [0.0; 2]);
        for corners in all.clone().map(|triangle| self.corners(triangle)) {
            for [a, b] in sides(corners) {
                let length = distance(a, b);
                (longest, total) = (longest.max(length), total + length);
                if length < distance(shortest[0], shortest[1]) {
                    shortest = [a, b];
                }
            }
            let sine = least_sine(corners);
            if sine < sharpest {
                (sharpest, tip) = (sine, centre(corners));
            }
        }
        let [mean, least, most] =
            [total / (3 * all.len()) as f64, distance(shortest[0], shortest[1]), longest]
                .map(|length| rounded(length, 3));
        let mut lines = vec![
            format!("extent    x {} to {}, y {} to {}", low[0], high[0], low[1], high[1]),
            format!("area      {}", rounded(self.total_area(all), 7)),
            format!(
                "edges     {mean} long on average, {most} at most, and {least} at {}",
                place(centre(shortest))
            ),
            format!(
                "angles    down to {} degrees, at {}",
                rounded(sharpest.asin().to_degrees(), 3),
                place(tip)
            ),
        ];
        if self.curved_edges() > 0 {
            lines.push(format!("curved    {}", counted(self.curved_edges(), "edge")));
        }
        lines.extend(listed(self.regions().iter().map(|group| {
            let area = self.total_area(group.members.iter().map(|&triangle| triangle as usize));
            format!(
                "group     {:?}: {}, area {}",
                group.name,
                counted(group.members.len(), "triangle"),
                rounded(area, 7)
            )
        })));
        lines.extend(listed(self.edge_groups().iter().map(|group| {
            let length = group.members.iter().map(|&edge| self.ends(edge)).map(|[a, b]| distance(a, b)).sum();
            format!(
                "group     {:?}: {}, length {}",
                group.name,
                counted(group.members.len(), "edge"),
                rounded(length, 7)
            )
        })));
        lines.extend(listed(self.point_groups().iter().map(|group| match group.members[..] {
            [point] => format!("group     {:?}: the point {}", group.name, place(point)),
            _ => format!("group     {:?}: {}", group.name, counted(group.members.len(), "point")),
        })));
        lines
    }

    /// As in "2 triangles and 4 nodes".
    pub fn counts(&self) -> String {
        format!("{} and {}", counted(self.triangles().len(), "triangle"), counted(self.nodes().len(), "node"))
    }
}

fn listed(lines: impl ExactSizeIterator<Item = String>) -> impl Iterator<Item = String> {
    let rest = lines.len().saturating_sub(MOST_GROUPS);
    lines.take(MOST_GROUPS).chain((rest > 0).then(|| format!("          and {rest} more")))
}

impl fmt::Display for Mesh {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "mesh of {}", self.counts())?;
        self.details().iter().try_for_each(|line| write!(f, "\n  {line}"))
    }
}

use std::f64::consts::PI;

use proptest::prelude::*;

use super::*;
use crate::error::ErrorKind;
use crate::runtime::{Runtime, Settings};

fn shape(name: &str, form: Form, size: Option<f64>) -> Shape {
    Shape { form, name: Some(name.to_owned()), boundary: None, size, is_hole: false }
}

fn rectangle(name: &str, a: Point, b: Point) -> Shape {
    shape(name, Form::Polygon(vec![a, [b[0], a[1]], b, [a[0], b[1]]]), None)
}

fn air() -> Shape {
    rectangle("air", [-1.0; 2], [1.0; 2])
}

fn disc(radius: f64, size: Option<f64>) -> Shape {
    shape("rod", Form::Disc { centre: [0.0; 2], radius }, size)
}

fn recipe(shapes: Vec<Shape>, size: f64) -> Recipe {
    Recipe { shapes, size: Some(size), grading: 0.2 }
}

fn meshed(shapes: Vec<Shape>, size: f64) -> Mesh {
    recipe(shapes, size).mesh(&Runtime::default()).unwrap()
}

fn all_corners(mesh: &Mesh) -> impl Iterator<Item = [Point; 3]> {
    (0..mesh.triangles().len()).map(|triangle| mesh.corners(triangle))
}

fn lengths(corners: [Point; 3]) -> [f64; 3] {
    sides(corners).map(|[a, b]| distance(a, b))
}

fn least_angle(mesh: &Mesh) -> f64 {
    all_corners(mesh).map(least_sine).fold(1.0, f64::min).asin().to_degrees()
}

#[test]
fn triangles_are_nearly_equilateral_and_of_the_size_asked_for() {
    let size = 0.04;
    let mesh = meshed(vec![air(), disc(0.5, None)], size);
    let equilateral = 4.0 / (3_f64.sqrt() / 4.0 * size * size);
    assert!((mesh.triangles().len() as f64 / equilateral - 1.0).abs() < 0.08);
    assert!(least_angle(&mesh) > 30.0);
    for corners in all_corners(&mesh) {
        let longest = lengths(corners).into_iter().fold(0.0, f64::max);
        assert!(longest < 1.5 * size && 2.0 * signed_area(corners) / longest > 0.5 * size);
    }
}

#[test]
fn the_size_grows_away_from_a_fine_region_at_the_rate_of_grading() {
    let mesh = meshed(vec![air(), disc(0.1, Some(0.01))], 0.1);
    for corners in all_corners(&mesh) {
        let wanted = (0.01 + 0.2 * (distance(centre(corners), [0.0; 2]) - 0.1)).clamp(0.01, 0.1);
        let mean = lengths(corners).iter().sum::<f64>() / 3.0;
        assert!((0.6..1.35).contains(&(mean / wanted)), "{mean} for {wanted}");
    }
}

#[test]
fn narrow_gaps_thin_layers_and_wires_keep_good_angles() {
    let wire = Shape { is_hole: true, ..disc(1e-4, None) };
    for detail in [disc(0.999, None), rectangle("layer", [-1.0, 0.0], [1.0, 0.01]), wire] {
        let mesh = meshed(vec![air(), detail], 0.3);
        assert!(least_angle(&mesh) > 24.0, "{mesh}");
    }
}

#[test]
fn a_circles_nodes_and_midpoints_lie_on_it() {
    let mesh = meshed(vec![air(), Shape { is_hole: true, ..disc(0.5, None) }], 0.1);
    let rim = mesh.group("rod").unwrap().edges;
    assert_eq!(mesh.curved_edges(), rim.len());
    for &[a, b] in rim {
        let ([from, to], middle) = (mesh.ends([a, b]), mesh.curved_midpoint(b, a).unwrap());
        assert!([from, middle, to].iter().all(|&point| (distance(point, [0.0; 2]) - 0.5).abs() < 1e-15));
        assert!((distance(from, middle) - distance(middle, to)).abs() < 1e-14);
    }
    let polygon = 0.125 * rim.len() as f64 * (2.0 * PI / rim.len() as f64).sin();
    assert!((mesh.total_area(0..mesh.triangles().len()) - (4.0 - polygon)).abs() < 1e-12);
}

#[test]
fn points_are_located_up_to_a_curved_boundary_and_no_further() {
    let mesh = meshed(vec![disc(1.0, None)], 0.2);
    for (radius, angle) in
        [0.0, 0.3, 0.9, 1.0].into_iter().flat_map(|r| (0..200).map(move |k| (r, f64::from(k))))
    {
        let point = [radius * angle.cos(), radius * angle.sin()];
        let (triangle, weights) = mesh.locate(point).unwrap();
        let found = [0, 1].map(|axis| (0..3).map(|k| weights[k] * mesh.corners(triangle)[k][axis]).sum());
        assert!(distance(found, point) < 1e-12);
        assert!(radius == 1.0 || weights.iter().all(|&weight| weight > -1e-12));
        assert_eq!(mesh.locate([1.01 * angle.cos(), 1.01 * angle.sin()]), None);
    }
    assert_eq!(mesh.locate([f64::NAN, 0.0]), None);
}

#[test]
fn meshing_can_be_interrupted_and_stays_within_memory() {
    let runtime = Runtime::new(Settings { array_limit: Some(1 << 20), ..Settings::default() });
    let refusal = recipe(vec![air(), disc(0.5, Some(0.01))], 0.1).mesh(&runtime).unwrap_err();
    assert!(refusal.message.ends_with("most of them for shape 1 (`rod`)"), "{refusal}");
    runtime.interrupt();
    assert_eq!(recipe(vec![air()], 0.1).mesh(&runtime).unwrap_err().kind, ErrorKind::Interrupted);
}

fn holds(form: &Form, [x, y]: Point) -> bool {
    match form {
        &Form::Disc { centre, radius } => distance([x, y], centre) < radius,
        Form::Line(_) => false,
        Form::Polygon(points) => {
            let sides = points.iter().zip(points.iter().cycle().skip(1));
            let is_crossed = |(a, b): &(&Point, &Point)| {
                (a[1] > y) != (b[1] > y) && x < a[0] + (y - a[1]) * (b[0] - a[0]) / (b[1] - a[1])
            };
            sides.filter(is_crossed).count() % 2 == 1
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, failure_persistence: None, ..ProptestConfig::default() })]

    /// On a coarse grid, outlines often touch and coincide.
    #[test]
    fn each_triangle_belongs_to_the_last_shape_that_holds_it(
        drawn in prop::collection::vec((0..4_u8, any::<bool>(), [[-4..=4, -4..=4], [-4..=4, -4..=4], [-4..=4, -4..=4]]), 1..4),
    ) {
        let mut shapes = vec![air()];
        for (kind, is_hole, points) in drawn {
            let ([a, b, c], name) = (points.map(|point| point.map(|k: i32| f64::from(k) / 4.0)), shapes.len().to_string());
            let own = match kind {
                0 => rectangle(&name, a, b),
                1 => shape(&name, Form::Disc { centre: a, radius: 0.25 + 0.5 * b[0].abs() }, None),
                2 => shape(&name, Form::Polygon(vec![a, b, c]), Some(0.2)),
                _ => shape(&name, Form::Line(vec![a, b, c]), None),
            };
            shapes.push(Shape { is_hole: is_hole && kind < 3, ..own });
        }
        let recipe = recipe(shapes, 0.3);
        match recipe.mesh(&Runtime::default()) {
            Err(refusal) => prop_assert!(refusal.message.contains("shape"), "{refusal}"),
            Ok(mesh) => {
                prop_assert_eq!(mesh.seam(), None);
                for (region, &triangle) in mesh.regions().iter().flat_map(|region| region.members.iter().map(move |k| (region, k))) {
                    let corners = mesh.corners(triangle as usize);
                    let top = recipe.shapes.iter().rfind(|shape| holds(&shape.form, centre(corners)));
                    let is_curved = sides(mesh.triangles()[triangle as usize]).iter().any(|&[a, b]| mesh.curved_midpoint(a, b).is_some());
                    prop_assert!(is_curved || top.and_then(|shape| shape.name.as_ref()) == Some(&region.name));
                    prop_assert!(lengths(corners).iter().all(|&length| length < 0.6));
                }
            }
        }
    }
}

#[test]
fn triangles_that_touch_without_sharing_nodes_are_found() {
    let nodes = vec![[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0], [1.0, 1.0]];
    assert_eq!(Mesh::plain(nodes.clone(), vec![[0, 1, 2], [0, 2, 3]]).seam(), None);
    assert!(Mesh::plain(nodes, vec![[0, 1, 2], [0, 4, 3]]).seam().unwrap().contains("at (0.5, 0.5)"));
}

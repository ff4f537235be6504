use super::*;
use crate::plot::tests::sheet;
use crate::waves::mesh::{Group, Parts};

/// A square, of which the lower right half is a region of its own, and a triangle that stands on half of it.
fn flag() -> Mesh {
    let region = |name: &str, members: &[u32]| Group { name: name.to_owned(), members: members.to_vec() };
    let parts = Parts {
        nodes: vec![[0.0, 0.0], [2.0, 0.0], [2.0, 2.0], [0.0, 2.0], [0.0, 4.0]],
        triangles: vec![[0, 1, 2], [0, 2, 3], [3, 2, 4]],
        regions: vec![region("half", &[0]), region("all", &[0, 1, 2])],
        ..Parts::default()
    };
    Mesh::new(parts).unwrap()
}

#[test]
fn a_linear_field_is_exact_at_every_pixel_with_y_upward() {
    let (runtime, mesh) = (Runtime::default(), flag());
    let field = Array::from_vec(mesh.nodes().iter().map(|[x, y]| x + 10.0 * y).collect());
    let options = Options { field: Some(field.clone()), ..Options::default() };
    let raster = Map::of(&mesh, &options).unwrap().raster(&runtime, [8, 16]).unwrap();
    for (k, value) in raster.values(&runtime, &field).unwrap().into_iter().enumerate() {
        let (x, y) = (((k % 8) as f64 + 0.5) / 4.0, 4.0 - ((k / 8) as f64 + 0.5) / 4.0);
        assert!(
            if x + y > 4.0 { value.is_nan() } else { (value - x - 10.0 * y).abs() < 1e-5 },
            "at {x}, {y}"
        );
    }
}

#[test]
fn regions_cover_their_areas_on_equal_scales_with_the_smaller_on_top() {
    let (mesh, options) = (flag(), Options::default());
    let rows =
        sheet(&Runtime::default(), &[Panel::of_mesh(&mesh, None, options.clone())], [900, 600]).unwrap();
    let map = Map::of(&mesh, &options).unwrap();
    let widths = |number| {
        rows.iter()
            .map(|row| row.iter().filter(|&&pixel| pixel == map.color(number)).count())
            .collect::<Vec<_>>()
    };
    let [half, rest] = [0, 1].map(|number| widths(number).iter().sum::<usize>() as f64);
    assert!((rest / half - 2.0).abs() < 0.05);
    let side = *widths(0).iter().max().unwrap() as f64;
    assert!((2.0 * half / (side * side) - 1.0).abs() < 0.06);
}

use std::f64::consts::PI;

use super::opacity::LAYER;
use super::*;
use crate::array::Axis;
use crate::testing::{devices, small_gpu};
use crate::traces::Data;

const SIZE: usize = 48;

/// A function of the position in a box from -0.5 to 0.5, sampled so many times along each axis.
fn cube(shape: [usize; 3], value: impl Fn([f64; 3]) -> f64) -> Array {
    let position = |at: [usize; 3]| [0, 1, 2].map(|axis| at[axis] as f64 / (shape[axis] - 1) as f64 - 0.5);
    let values = ndarray::Array3::from_shape_fn(shape, |(i, j, k)| value(position([i, j, k])) as f32);
    Array::from_shape(&shape, values.into_iter().collect()).unwrap()
}

fn radius([x, y, z]: [f64; 3]) -> f64 {
    (x * x + y * y + z * z).sqrt()
}

/// With values from 0 to 1 in a box of equal sides.
fn options(opacity: &[[f64; 2]], [azimuth, elevation]: [f64; 2]) -> Options {
    let (opacity, proportions) = (Some(Opacity::Points(opacity.to_vec())), Some(vec![1.0; 3]));
    let view = View { azimuth, elevation, opacity, proportions, ..View::default() };
    Options { view, values: crate::plot::tests::limits(0.0, 1.0), ..Options::default() }
}

fn volume(runtime: &Runtime, array: &Array, options: &Options) -> Volume {
    let data = Data::Array(array.clone());
    Volume::of(runtime, &Cube::of(runtime, &data, options).unwrap().unwrap(), options).unwrap()
}

/// The pixels, and how many of them make a unit of length.
fn cast(runtime: &Runtime, array: &Array, options: &Options) -> (Vec<[f32; 4]>, f64) {
    let volume = volume(runtime, array, options);
    let camera = volume.camera.framing([SIZE; 2], volume.zoom);
    (volume.cast(runtime, &camera, [SIZE; 2]).unwrap(), camera.scale)
}

#[test]
fn a_uniform_slab_absorbs_by_beers_law_whatever_its_sampling() {
    for (runtime, shape) in devices().iter().flat_map(|runtime| [(runtime, [2, 2, 2]), (runtime, [5, 7, 90])])
    {
        for elevation in [90.0_f64, 50.0] {
            let mut options = options(&[[0.0, 0.04]], [20.0, elevation]);
            options.view.proportions = Some(vec![1.0, 1.0, 0.23]);
            let (pixels, _) = cast(runtime, &cube(shape, |_| 1.0), &options);
            let opacity = 1.0 - 0.96_f64.powf(0.23 / elevation.to_radians().sin() / LAYER);
            // The top of viridis, which even light leaves as it is.
            let expected = [253.0 / 255.0, 231.0 / 255.0, 37.0 / 255.0, 1.0].map(|part| part * opacity);
            let found = pixels[SIZE * SIZE / 2 + SIZE / 2];
            assert!(
                (0..4).all(|k| (f64::from(found[k]) - expected[k]).abs() < 2e-4),
                "{found:?} for {expected:?}"
            );
            assert_eq!(pixels[0], [0.0; 4]);
        }
    }
}

#[test]
fn a_sphere_has_a_round_outline_where_the_camera_puts_it_and_is_lit_from_the_upper_left() {
    // The centre is a fifth of the way along the first axis from the middle, and a tenth deeper.
    let distance = cube([20, 26, 32], |[x, y, z]| radius([x - 0.2, y, z - 0.1]));
    for runtime in devices() {
        for [azimuth, elevation] in [[0.0_f64, 0.0], [60.0, 30.0], [200.0, -45.0]] {
            let options = options(&[[0.25, 1.0], [0.25, 0.0]], [azimuth, elevation]);
            let (pixels, scale) = cast(&runtime, &distance, &options);
            let [(sin, cos), (rise, level)] = [azimuth, elevation].map(|angle| angle.to_radians().sin_cos());
            let centre = [0.2 * cos, 0.2 * sin * rise + 0.1 * level].map(|at| 0.5 * SIZE as f64 + at * scale);
            for (k, pixel) in pixels.iter().enumerate() {
                let away =
                    ((k % SIZE) as f64 + 0.5 - centre[0]).hypot((k / SIZE) as f64 + 0.5 - centre[1]) / scale;
                assert!(
                    if away < 0.24 { pixel[3] > 0.99 } else { away < 0.26 || pixel[3] == 0.0 },
                    "{away} {pixel:?}"
                );
            }
            let area = pixels.iter().map(|pixel| f64::from(pixel[3])).sum::<f64>() / (scale * scale);
            assert!((area / (PI * 0.25 * 0.25) - 1.0).abs() < 0.05, "{area}");
            let blue = |shift: f64| {
                let [x, y] = centre.map(|at| (at + shift * scale) as usize);
                pixels[y * SIZE + x][2]
            };
            assert!(blue(-0.12) > 1.4 * blue(0.12));
        }
    }
}

#[test]
fn a_peak_of_opacity_narrower_than_a_step_is_not_missed() {
    let ramp = cube([2, 2, 2], |[_, y, _]| y + 0.5);
    // One level of the 254 steps up the bar, in a ramp that takes the whole box to climb it.
    let opacity = [[0.499, 0.0], [0.5, 0.9], [0.501, 0.0]];
    for runtime in devices() {
        let found = cast(&runtime, &ramp, &options(&opacity, [0.0, 0.0])).0[SIZE * SIZE / 2 + SIZE / 2][3];
        // A step that ends on that level counts it, and so does the next.
        let least = 1.0 - 0.1_f64.powf(0.7 / 254.0 / LAYER);
        assert!((least..1.0 - (1.0 - least).powi(3)).contains(&f64::from(found)), "{found}");
    }
}

#[test]
fn both_devices_give_one_picture_however_the_cube_is_cut() {
    // 1.6 MB, where a binding is to hold little more than the table. Part of it is missing, and most is clear.
    let waves = cube([50, 90, 90], |[x, y, z]| match x + y > 0.6 {
        true => f64::NAN,
        false => (20.0 * z + 9.0 * x).sin() * (5.0 * y).cos() * f64::from(z < 0.1),
    });
    let runtimes: Vec<Runtime> = devices().into_iter().chain(small_gpu(1 << 20)).collect();
    for angles in [[70.0, 20.0], [-100.0, 10.0], [0.0, 35.0]] {
        let options = options(&[[0.5, 0.0], [1.0, 0.2]], angles);
        let (expected, _) = cast(&runtimes[0], &waves, &options);
        assert!(expected.iter().filter(|pixel| (0.1..0.9).contains(&pixel[3])).count() > 100);
        for runtime in &runtimes[1..] {
            let (found, _) = cast(runtime, &waves, &options);
            let errors = found.as_flattened().iter().zip(expected.as_flattened()).map(|(a, b)| (a - b).abs());
            assert!(errors.clone().all(|error| error < 4e-3), "{}", errors.fold(0.0, f32::max));
        }
    }
}

#[test]
fn by_default_reflectors_and_faults_show_and_their_background_does_not() {
    let runtime = Runtime::default();
    let ripple = |[x, y, z]: [f64; 3]| (977.0 * x + 331.0 * y + 613.0 * z).sin();
    let seen = |value: &dyn Fn([f64; 3]) -> f64| {
        let axes = ["iline", "xline", "time"].map(|label| Axis::new(label, "", 0.0, 1.0));
        let array = cube([25, 25, 25], value).with_axes(axes.to_vec()).unwrap();
        let view = View { azimuth: 0.0, elevation: 0.0, ..View::default() };
        let (pixels, _) = cast(&runtime, &array, &Options { view, ..Options::default() });
        [[24, 10], [10, 24], [10, 10]].map(|[row, column]| pixels[row * SIZE + column][3].round())
    };
    assert_eq!(seen(&|at| 0.1 * ripple(at) - f64::from(at[2].abs() < 0.05)), [1.0, 0.0, 0.0]);
    assert_eq!(seen(&|at| 0.9 + 0.08 * ripple(at) - 0.5 * f64::from(at[0].abs() < 0.05)), [0.0, 1.0, 0.0]);
    let muted = |at: [f64; 3]| {
        f64::from(at[1] > -0.3) * (0.9 + 0.08 * ripple(at) - 0.5 * f64::from(at[0].abs() < 0.05))
    };
    assert_eq!(seen(&muted), [0.0, 1.0, 0.0], "the zeros in front are clear");
}

//! Image grids, their headers, and the velocity on them.

use super::*;

/// 12 x 10 bins of 25 m at 30 degrees, numbered from 100 and 200.
fn cube() -> Traces {
    let data = survey(&moved(&regular([12, 10], [25.0; 2], 1), on_map(30.0)));
    with(with(data, "iline", |k| (100 + k / 10) as f64), "xline", |k| (200 + k % 10) as f64)
}

fn numbers(options: &Options) -> [Vec<f64>; 2] {
    let image = image_of(&plan(&cube(), options), &cube());
    ["iline", "xline"].map(|name| header(&image, name))
}

#[test]
fn a_grid_takes_the_numbers_of_the_bins_under_it() {
    let origin = on_map(30.0)(Point::new(50.0, 100.0));
    let [ilines, xlines] = numbers(&grid(origin, [50.0, -25.0], [2, 2], 30.0));
    assert_eq!((ilines, xlines), (vec![102.0, 102.0, 104.0, 104.0], vec![204.0, 203.0, 204.0, 203.0]));
    let [ilines, xlines] = numbers(&grid(origin, [25.0 * 2_f64.sqrt(), 0.0], [3, 1], 75.0));
    assert_eq!((ilines, xlines), (vec![102.0, 103.0, 104.0], vec![204.0, 205.0, 206.0]));
}

#[test]
fn a_grid_that_fits_no_bins_counts_from_one_or_as_told() {
    for mut options in [grid(UTM, [10.0; 2], [2, 2], 30.0), grid(UTM, [25.0; 2], [2, 2], 0.0)] {
        assert_eq!(numbers(&options), [[1.0, 1.0, 2.0, 2.0], [1.0, 2.0, 1.0, 2.0]]);
        if let Some(Grid::Regular { first, increment, .. }) = &mut options.grid {
            (*first, *increment) = (Some([7, -3]), Some([2, -1]));
        }
        assert_eq!(numbers(&options), [[7.0, 7.0, 9.0, 9.0], [-3.0, -4.0, -3.0, -4.0]]);
    }
}

#[test]
fn a_crooked_grid_steps_along_its_line() {
    let points = [0.0.into(), Point::new(30.0, 40.0), Point::new(30.0, 40.0), Point::new(30.0, 90.0)];
    let points = points.map(|point: Point| [(UTM + point).re, (UTM + point).im]).to_vec();
    let line = Grid::Crooked { points, step: 20.0, first: None, increment: None };
    let image = image_of(&plan(&cube(), &Options { grid: Some(line), ..Options::default() }), &cube());
    assert_near(&header(&image, "cdpx"), &[0.0, 12.0, 24.0, 30.0, 30.0, 30.0].map(|x| UTM.re + x), 1e-4);
    assert_near(&header(&image, "cdpy"), &[0.0, 16.0, 32.0, 50.0, 70.0, 90.0].map(|y| UTM.im + y), 1e-4);
}

#[test]
fn map_coordinates_lose_no_precision() {
    let data = survey(&moved(&regular([40, 1], [0.01; 2], 1), on_map(30.0)));
    let plan = attempt(&data, &Velocity::Constant(50.0), &grid(UTM, [0.01; 2], [40, 1], 30.0)).0.unwrap();
    for (column, trace) in plan.columns.iter().zip(&plan.classes[0].traces) {
        assert_near(&column.map(f64::from), &trace.source.map(f64::from), 1e-6);
    }
}

#[test]
fn image_gathers_can_be_migrated_again() {
    let options = Options { offsets: Some(vec![0.0, 100.0, 200.0]), ..Options::default() };
    let data =
        with(survey(&moved(&regular([30, 1], [12.5; 2], 2), on_map(70.0))), "cdp", |k| (k / 2 + 40) as f64);
    let image = image_of(&plan(&data, &options), &data);
    let (again, heard) = attempt(&image, &SPEED, &options);
    assert!(heard.contains("2-D operator on 30 bins of 12.5"), "{heard}");
    let again = image_of(&again.unwrap(), &image);
    for name in ["cdp", "iline", "xline", "cdpx", "cdpy", "offset"] {
        assert_near(&header(&again, name), &header(&image, name), 1e-4);
    }
    assert_eq!(header(&image, "cdp")[..3], [40.0, 40.0, 41.0]);
}

fn velocity_at(data: &Traces, array: Array, column: usize) -> Vec<f64> {
    let plan = attempt(data, &Velocity::Array(array), &Options::default()).0.unwrap();
    let mut velocity = vec![0.0; SAMPLES];
    plan.velocity(column, &mut velocity);
    velocity.into_iter().map(f64::from).collect()
}

#[test]
fn a_plain_velocity_array_lies_on_the_grid_and_the_samples() {
    let ramp = |shape: &[usize]| {
        Array::from_shape(shape, (0..shape.iter().product()).map(|k: usize| 1500.0 + k as f64).collect())
            .unwrap()
    };
    let from =
        |start: usize| -> Vec<f64> { (0..SAMPLES).map(|k| (1500 + start * SAMPLES + k) as f64).collect() };
    assert_eq!(velocity_at(&cube(), ramp(&[SAMPLES]), 34), from(0));
    assert_eq!(velocity_at(&cube(), ramp(&[12, SAMPLES]), 34), from(3));
    assert_eq!(velocity_at(&cube(), ramp(&[120, SAMPLES]), 34), from(34));
    assert_eq!(velocity_at(&cube(), ramp(&[12, 10, SAMPLES]), 34), from(34));
}

#[test]
fn a_velocity_with_axes_is_interpolated_and_held_at_its_ends() {
    let line = with(survey(&moved(&regular([21, 1], [10.0; 2], 1), on_map(0.0))), "cdp", |k| (k + 1) as f64);
    let time = Axis::new("time", "ms", 1008.0, 16.0);
    let lateral = [
        Axis::new("x", "m", UTM.re + 50.0, 100.0),
        Axis::new("", "km", (UTM.re + 50.0) / 1e3, 0.1),
        Axis::new("distance", "m", 50.0, 100.0),
        Axis::new("cdp", "", 6.0, 10.0),
        Axis::new("trace", "", 5.0, 10.0),
    ];
    for axis in lateral {
        let array = Array::from_shape(&[2, 2], vec![2000.0, 2400.0, 3000.0, 3400.0]).unwrap();
        let array = array.with_axes(vec![axis, time.clone()]).unwrap();
        for (column, top) in [(0, 2000.0), (7, 2200.0), (20, 3000.0)] {
            let expected = [0.0, 0.0, 0.0, 100.0, 200.0, 300.0, 400.0, 400.0].map(|rise| top + rise);
            assert_near(&velocity_at(&line, array.clone(), column), &expected, 1e-2);
        }
    }
}

#[test]
fn a_velocity_axis_that_is_in_doubt_is_reported() {
    let line = survey(&moved(&regular([21, 1], [10.0; 2], 1), on_map(0.0)));
    let tried = |lateral: Axis, last: Axis| {
        let array = Array::from_shape(&[2, 2], vec![2000.0, 2400.0, 3000.0, 3400.0]).unwrap();
        attempt(&line, &Velocity::Array(array.with_axes(vec![lateral, last]).unwrap()), &Options::default())
    };
    let heard = |origin, step| tried(Axis::new("x", "m", origin, step), Axis::new("time", "s", 0.0, 2.0)).1;
    assert!(!heard(UTM.re, 200.0).contains("velocity"));
    assert!(heard(UTM.re, 20.0).contains("covers only 14%"));
    assert!(heard(UTM.re - 300.0, 200.0).contains("covers only 0%"));
    assert!(heard(0.0, 200.0).contains("read as the distance"));
    let in_depth = tried(Axis::new("x", "m", UTM.re, 200.0), Axis::new("depth", "", 0.0, 2.0)).0;
    assert!(in_depth.is_err_and(|error| error.message.contains("in depth")));
}

#[test]
fn the_area_operator_on_a_line_keeps_its_numbers() {
    for degrees in [0.0, 90.0] {
        let data = survey(&moved(&regular([20, 1], [12.5; 2], 1), on_map(degrees)));
        let data = with(data, "cdp", |k| (101 + k) as f64);
        let plan = plan(&data, &Options { operator: Some(Operator::Area), ..Options::default() });
        assert_eq!(header(&image_of(&plan, &data), "cdp"), header(&data, "cdp"));
    }
}

#[test]
fn image_coordinates_have_the_decimals_that_segy_can_store_unless_bins_need_more() {
    for (origin, step, scale) in [(UTM, 12.5, 1e2), (Point::ZERO, 12.5, 1e4), (UTM, 0.02, 1e8)] {
        let place = |point: Point| origin + point * Point::cis(30_f64.to_radians());
        let data = survey(&moved(&regular([20, 1], [step; 2], 1), place));
        let plan = attempt(&data, &Velocity::Constant(50.0), &grid(origin, [step; 2], [20, 1], 30.0)).0;
        let expected = (0..20).map(|k| (place((step * f64::from(k)).into()).re * scale).round() / scale);
        assert_near(&header(&image_of(&plan.unwrap(), &data), "cdpx"), &expected.collect::<Vec<_>>(), 2e-8);
    }
}

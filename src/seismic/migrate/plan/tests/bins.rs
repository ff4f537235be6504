//! Positions, the operator and the data's own bins.

use super::*;

#[track_caller]
fn assert_bins(plan: &Plan, shape: [usize; 2], step: [f64; 2], case: &str) {
    let operator = if shape[1] == 1 { Operator::Line } else { Operator::Area };
    let mut found = [0, 1].map(|k| (plan.shape[k], plan.grid.steps()[k]));
    // Without numbers, either axis may be the first.
    if (found[0].1 / step[0] - 1.0).abs() > 0.01 || found[0].0 != shape[0] {
        found.reverse();
    }
    assert_eq!((plan.operator, found.map(|axis| axis.0)), (operator, shape), "{case}: {found:?}");
    for k in (0..2).filter(|&k| shape[k] > 1) {
        assert!((found[k].1 / step[k] - 1.0).abs() < 0.01, "{case}: {found:?}");
    }
}

#[test]
fn bins_are_found_from_midpoints_at_any_angle_and_precision() {
    let surveys = [
        ([200, 1], [12.5, 12.5], 1),
        ([90, 1], [6.25, 6.25], 24),
        ([5, 1], [25.0, 25.0], 2),
        ([24, 24], [25.0, 25.0], 1),
        ([30, 17], [12.5, 25.0], 6),
        ([60, 6], [6.25, 50.0], 2),
        ([4, 3], [20.0, 30.0], 40),
        ([2, 2], [50.0, 50.0], 1),
        ([3, 3], [50.0, 50.0], 1),
        ([9, 9], [25.0, 25.0], 1),
        ([17, 17], [25.0, 25.0], 1),
    ];
    for (shape, step, fold) in surveys {
        for angle in [0.0, 1.5, 33.0, 45.0, 90.0, 160.0, 251.0] {
            let exact = moved(&regular(shape, step, fold), on_map(angle));
            let case = format!("{shape:?} of {step:?} at {angle}");
            let plan = inferred(&survey(&exact));
            assert_bins(&plan, shape, step, &case);
            let size = if shape[1] == 1 { step[0] } else { step[0] * step[1] };
            assert_all(&weights(&plan, 0), size / fold as f64, 1e-6 * size);
            assert_bins(&inferred(&survey(&moved(&exact, to_whole_metres))), shape, step, &case);
        }
    }
}

#[test]
fn bins_are_found_through_jitter_and_gaps() {
    for (shape, fold) in [([150, 1], 1), ([150, 1], 12), ([30, 24], 1), ([30, 24], 8)] {
        for seed in 0..4 {
            let mut random = uniform(seed);
            let mut pairs = Vec::new();
            for (cell, gather) in regular(shape, [20.0, 25.0], fold).chunks(fold).enumerate() {
                let corner = cell == 0 || cell + 1 == shape[0] * shape[1];
                for pair in gather.iter().take(if corner || random() > 0.33 { fold } else { 0 }) {
                    let shift = Point::new(random() - 0.5, random() - 0.5) * 10.0;
                    pairs.push(pair.map(|end| to_whole_metres(on_map(70.0 * seed as f64)(end + shift))));
                }
            }
            assert_bins(&inferred(&survey(&pairs)), shape, [20.0, 25.0], &format!("{shape:?} {fold} {seed}"));
        }
    }
}

#[test]
fn marine_shots_have_bins_of_half_a_group() {
    for (shots, shot_step, channels) in [(40, 25.0, 60), (30, 100.0, 96), (1, 25.0, 48), (12, 400.0, 12)] {
        let count = (shots - 1) * (shot_step / 12.5) as usize + channels;
        let pairs = moved(&marine(shots, shot_step, channels), on_map(20.0));
        assert_bins(&inferred(&survey(&pairs)), [count, 1], [12.5; 2], &format!("{shots} shots"));
    }
    // Shots and groups with no common step.
    let plan = inferred(&survey(&marine(60, 26.6667 + 0.11, 48)));
    assert_near(&plan.grid.steps()[..1], &[12.5], 0.01);
}

#[test]
fn a_feathered_streamer_is_still_a_line() {
    let feathered = |[source, receiver]: Pair| [source, source + (receiver - source) * Point::cis(0.1)];
    let pairs: Vec<Pair> = marine(120, 25.0, 60).into_iter().map(feathered).collect();
    let plan = inferred(&survey(&pairs));
    assert_eq!(plan.operator, Operator::Line);
    assert_near(&plan.grid.steps()[..1], &[12.5], 0.2);
    for (k, trace) in plan.classes[0].traces.iter().enumerate() {
        let offset = 100.0 + 25.0 * (k % 60) as f64;
        assert_near(
            &[f64::from(trace.source[0] - trace.receiver[0]), trace.source[1].into()],
            &[offset, 0.0],
            1e-2,
        );
    }
}

#[test]
fn orthogonal_land_has_bins_of_half_a_station() {
    let receivers = (0..4)
        .flat_map(|line| (0..24).map(move |k| Point::new(50.0 * f64::from(k), 300.0 * f64::from(line))));
    let sources = (0..5).flat_map(|line| {
        (0..15).map(move |k| Point::new(25.0 + 250.0 * f64::from(line), 30.0 + 60.0 * f64::from(k)))
    });
    let pairs: Vec<Pair> =
        sources.flat_map(|source| receivers.clone().map(move |receiver| [source, receiver])).collect();
    let plan = inferred(&survey(&moved(&pairs, on_map(-28.0))));
    assert_bins(&plan, [44, 30], [25.0, 30.0], "land");
    assert_near(&[weights(&plan, 0).iter().sum()], &[44.0 * 30.0 * 750.0], 1.0);
}

#[test]
fn random_midpoints_get_bins_whose_weights_add_up_to_the_survey() {
    for (size, count) in [(Point::new(3000.0, 0.0), 400), (Point::new(1500.0, 1000.0), 4000)] {
        let mut random = uniform(5);
        let point = |_| [on_map(25.0)(Point::new(size.re * random(), size.im * random())); 2];
        let data = survey(&(0..count).map(point).collect::<Vec<_>>());
        let (plan, heard) = attempt(&data, &SPEED, &Options::default());
        assert!(heard.contains("give `bin`"), "{heard}");
        let covered: f64 = weights(&plan.unwrap(), 0).iter().sum();
        assert_near(&[covered / (size.re * size.im.max(1.0))], &[1.0], 0.05);
    }
}

#[test]
fn numbers_that_agree_give_the_axes_their_order_and_sense() {
    // Left-handed: inlines fall along y, and crosslines rise along x in twos from below zero.
    let data = survey(&moved(&regular([9, 7], [12.5, 25.0], 2), on_map(10.0)));
    let data = with(data, "iline", |k| 100.0 - (k / 2 % 7) as f64);
    let data = with(data, "xline", |k| 2.0 * (k / 14) as f64 - 6.0);
    let plan = inferred(&data);
    assert_eq!(plan.shape, [7, 9]);
    let image = image_of(&plan, &data);
    let expected = |value: &dyn Fn(f64, f64) -> f64| -> Vec<f64> {
        (0..63).map(|k| value(f64::from(k / 9), f64::from(k % 9))).collect()
    };
    let point = |i: f64, j: f64| on_map(10.0)(Point::new(12.5 * j, 25.0 * (6.0 - i)));
    assert_eq!(header(&image, "iline"), expected(&|i, _| 94.0 + i));
    assert_eq!(header(&image, "xline"), expected(&|_, j| 2.0 * j - 6.0));
    let to_centimetres = |value: f64| (value * 100.0).round() / 100.0;
    assert_near(&header(&image, "cdpx"), &expected(&|i, j| to_centimetres(point(i, j).re)), 1e-4);
    assert_near(&header(&image, "cdpy"), &expected(&|i, j| to_centimetres(point(i, j).im)), 1e-4);
}

#[test]
fn numbers_that_disagree_are_ignored() {
    let line = survey(&regular([80, 1], [12.5; 2], 6));
    assert_bins(&inferred(&with(line.clone(), "cdp", |k| k as f64)), [80, 1], [12.5; 2], "a trace count");
    assert_bins(&inferred(&with(line, "cdp", |k| (k % 6) as f64)), [80, 1], [12.5; 2], "a channel");
    let cube = with(survey(&regular([12, 10], [25.0; 2], 3)), "iline", |k| (k % 3) as f64);
    assert_bins(&inferred(&with(cube, "xline", |k| (k / 3) as f64)), [12, 10], [25.0; 2], "a cube");
}

#[test]
fn numbers_find_bins_that_midpoints_fill_evenly() {
    let mut random = uniform(1);
    let scatter = |pair: Pair| {
        let shift = 25.0 * (random() - 0.5);
        pair.map(|end| end + shift)
    };
    let pairs: Vec<Pair> = regular([60, 1], [25.0; 2], 10).into_iter().map(scatter).collect();
    let plan = inferred(&with(survey(&pairs), "cdp", |k| (500 - k / 10) as f64));
    assert_all(&weights(&plan, 0), 2.5, 0.01);
}

#[test]
fn a_stack_is_placed_by_whichever_coordinates_it_has() {
    let blank = || bare(vec![1.0; 30 * SAMPLES]);
    for [x, y] in [["cdpx", "cdpy"], ["sx", "sy"]] {
        let data =
            with(with(blank(), x, |k| UTM.re + 25.0 * (k / 5) as f64), y, |k| UTM.im + 20.0 * (k % 5) as f64);
        let plan = inferred(&data);
        assert_bins(&plan, [6, 5], [25.0, 20.0], x);
        assert!(plan.classes[0].traces.iter().all(|trace| trace.source == trace.receiver));
    }
    let gathers =
        with(with(blank(), "cdpy", |k| 10.0 * (k / 3) as f64), "offset", |k| -200.0 * (k % 3) as f64);
    let plan = inferred(&gathers);
    assert_bins(&plan, [10, 1], [10.0; 2], "cdpy and offset");
    let trace = plan.classes[0].traces[2];
    assert_eq!((trace.offset, (trace.receiver[0] - trace.source[0]).abs()), (400.0, 400.0));
}

#[test]
fn a_shot_at_the_origin_is_not_taken_for_a_stack() {
    let pairs: Vec<Pair> = (1..=40).map(|k| [Point::ZERO, Point::from(20.0 * f64::from(k))]).collect();
    assert_bins(&inferred(&survey(&pairs)), [40, 1], [10.0; 2], "no offsets");
    let reversed: Vec<Pair> = pairs.iter().map(|&[source, receiver]| [receiver, source]).collect();
    let data = with(survey(&reversed), "offset", |k| 20.0 * (k + 1) as f64);
    assert_bins(&inferred(&data), [40, 1], [10.0; 2], "one receiver");
}

#[test]
fn bin_places_traces_without_coordinates() {
    let options = Options { bin: Some([16.76, 30.0]), ..Options::default() };
    let junk = with(with(bare(vec![1.0; 24 * SAMPLES]), "cdpx", |_| 6000.0), "cdpy", |_| 65536.0);
    assert_bins(&plan(&junk, &options), [24, 1], [16.76; 2], "in order");
    let numbered = with(junk.clone(), "cdp", |k| (101 + 2 * (k / 3)) as f64);
    let image = image_of(&plan(&numbered, &options), &numbered);
    assert_eq!(header(&image, "cdp"), [101.0, 103.0, 105.0, 107.0, 109.0, 111.0, 113.0, 115.0]);
    assert_near(&header(&image, "cdpx")[..3], &[0.0, 16.76, 33.52], 1e-9);
    let cube = with(with(junk, "iline", |k| (k % 6) as f64), "xline", |k| (20 + k / 6) as f64);
    assert_bins(&plan(&cube, &options), [6, 4], [16.76, 30.0], "a cube");
}

#[test]
fn a_larger_bin_gathers_whole_bins_of_the_data() {
    let options = Options { bin: Some([25.0; 2]), ..Options::default() };
    for angle in [0.0, 37.0, 180.0] {
        let pairs = moved(&regular([40, 12], [12.5, 25.0], 2), on_map(angle));
        let plan = plan(&survey(&pairs), &options);
        assert_bins(&plan, [20, 12], [25.0; 2], "pairs of bins");
        assert_all(&weights(&plan, 0), 625.0 / 4.0, 1e-3);
    }
}

/// Points `step` apart along a line whose heading, in radians, changes with distance.
fn winding(count: usize, step: f64, heading: impl Fn(f64) -> f64) -> Vec<Point> {
    let advance = |point: &mut Point, k: usize| {
        Some(std::mem::replace(point, *point + step * Point::cis(heading(k as f64 * step))))
    };
    (0..count).scan(UTM, advance).collect()
}

#[test]
fn a_crooked_stack_keeps_its_own_positions() {
    let headings: [fn(f64) -> f64; 3] =
        [|s| 0.6 * (s / 400.0).sin(), |s| if s < 1200.0 { 0.0 } else { 1.2 }, |s| s / 1500.0 - 1.0];
    for heading in headings {
        let points = winding(240, 12.5, heading);
        let data = survey(&points.iter().map(|&point| [point; 2]).collect::<Vec<_>>());
        let plan = inferred(&data);
        assert_bins(&plan, [240, 1], [12.5; 2], "crooked");
        assert_all(&weights(&plan, 0), 12.5, 0.02);
        let image = image_of(&plan, &data);
        assert_near(&header(&image, "cdpx"), &points.iter().map(|point| point.re).collect::<Vec<_>>(), 0.2);
        assert_near(&header(&image, "cdpy"), &points.iter().map(|point| point.im).collect::<Vec<_>>(), 0.2);
    }
}

#[test]
fn shots_along_a_crooked_road_are_a_line() {
    let stations = winding(300, 25.0, |s| 0.5 * (s / 500.0).sin());
    let spread = |shot: usize| (shot - 30..=shot + 30).map(move |group| (shot, group));
    let ends: Vec<(usize, usize)> = (30..270).step_by(2).flat_map(spread).collect();
    let data =
        survey(&ends.iter().map(|&(shot, group)| [stations[shot], stations[group]]).collect::<Vec<_>>());
    let numbered = with(data.clone(), "cdp", |k| (ends[k].0 + ends[k].1) as f64);
    for data in [data, numbered] {
        let plan = inferred(&data);
        assert_eq!(plan.operator, Operator::Line);
        assert_near(&plan.grid.steps()[..1], &[12.5], 0.5);
        assert_near(&[weights(&plan, 0).iter().sum::<f64>() / (537.0 * 12.5)], &[1.0], 0.03);
    }
}

#[test]
fn doubt_between_a_line_and_an_area_asks_for_the_operator() {
    let line = regular([120, 1], [12.5; 2], 2);
    let crossing =
        [line.clone(), moved(&line, |point| Point::new(750.0, -700.0) + point * Point::I)].concat();
    for pairs in [regular([120, 2], [12.5, 25.0], 2), regular([120, 2], [12.5, 600.0], 2), crossing] {
        let data = survey(&pairs);
        let error = attempt(&data, &SPEED, &Options::default())
            .0
            .err()
            .unwrap_or_else(|| panic!("no doubt about {:?}", pairs.last()));
        assert!(error.to_string().contains("`operator`"), "{error}");
        for operator in [Operator::Line, Operator::Area] {
            assert_eq!(
                plan(&data, &Options { operator: Some(operator), ..Options::default() }).operator,
                operator
            );
        }
    }
}

#[test]
fn the_area_operator_on_a_line_takes_square_bins() {
    let data = survey(&moved(&regular([50, 1], [12.5; 2], 4), on_map(30.0)));
    let plan = plan(&data, &Options { operator: Some(Operator::Area), ..Options::default() });
    assert_eq!(plan.shape, [50, 1]);
    assert_all(&weights(&plan, 0), 12.5 * 12.5 / 4.0, 1e-3);
}

#[test]
fn the_notice_gives_operator_bins_fold_and_grid() {
    let heard = attempt(&survey(&regular([6, 5], [25.0, 20.0], 3)), &SPEED, &Options::default()).1;
    let expected = "migrate: 3-D operator on 6 x 5 bins of 25 x 20, fold up to 3; \
        image of 6 x 5 columns over x 0 to 125, y 0 to 80\n";
    assert_eq!(heard, expected);
}

#[test]
fn one_midpoint_is_imaged_when_given_its_bin_and_a_grid() {
    for (operator, shape, weight) in [(Operator::Line, [9, 1], 10.0), (Operator::Area, [9, 9], 100.0)] {
        for fold in [1, 4] {
            let data = survey(&moved(&regular([1, 1], [1.0; 2], fold), on_map(0.0)));
            let options = Options {
                bin: Some([10.0; 2]),
                operator: Some(operator),
                ..grid(UTM, [10.0; 2], shape, 0.0)
            };
            let plan = plan(&data, &options);
            assert_all(&weights(&plan, 0), weight / fold as f64, 1e-5);
            assert_eq!(plan.columns[0], plan.classes[0].traces[0].source);
        }
    }
}

#[test]
fn a_line_that_doubles_back_is_followed_along_its_grid() {
    let points = winding(300, 12.5, |s| ((s - 1400.0) / 300.0).clamp(0.0, std::f64::consts::PI));
    let data = survey(&points.iter().map(|&point| [point; 2]).collect::<Vec<_>>());
    assert!(attempt(&data, &SPEED, &Options::default()).0.is_err());
    let points = points.iter().map(|point| [point.re, point.im]).collect();
    let line = Grid::Crooked { points, step: 25.0, first: None, increment: None };
    assert_all(&weights(&plan(&data, &Options { grid: Some(line), ..Options::default() }), 0), 12.5, 1e-3);
}

#[test]
fn a_few_scattered_midpoints_are_not_taken_for_fine_bins() {
    let pairs = [3.0, 41.7, 88.2, 101.9, 190.4, 243.3, 300.6].map(|x| [UTM + x; 2]);
    let (plan, heard) = attempt(&survey(&pairs), &SPEED, &Options::default());
    assert!(heard.contains("no regular spacing"), "{heard}");
    assert_near(&plan.unwrap().grid.steps()[..1], &[297.6 / 6.0], 0.1);
}

#[test]
fn a_streamer_is_a_line_however_far_it_feathers() {
    for (shots, shot_step, degrees) in [(8, 25.0, 15.0), (60, 25.0, 32.0), (40, 75.0, 6.0), (200, 50.0, 10.0)]
    {
        let turn = Point::cis(f64::to_radians(degrees));
        let feathered = |[source, receiver]: Pair| [source, source + (receiver - source) * turn];
        let pairs: Vec<Pair> = marine(shots, shot_step, 48).into_iter().map(feathered).collect();
        let plan = inferred(&survey(&moved(&pairs, on_map(70.0))));
        assert_eq!(plan.operator, Operator::Line, "{shots} shots at {degrees} degrees");
    }
}

#[test]
fn streamers_side_by_side_are_an_area() {
    let cable = |k: i32| {
        let aside = Point::new(0.0, 100.0 * f64::from(k) - 250.0);
        marine(30, 25.0, 48).into_iter().map(move |[source, receiver]| [source, receiver + aside])
    };
    assert_bins(&inferred(&survey(&(0..6).flat_map(cable).collect::<Vec<_>>())), [106, 6], [12.5, 50.0], "");
}

#[test]
fn one_midpoint_takes_its_operator_direction_and_bin_from_the_grid() {
    let gather = moved(&regular([1, 1], [1.0; 2], 3), on_map(30.0));
    let cases = [([9, 1], 30.0, 10.0), ([1, 9], -60.0, 20.0), ([9, 9], 0.0, 200.0)];
    for ((shape, angle, weight), fold) in cases.into_iter().flat_map(|case| [(case, 1), (case, 3)]) {
        let data = survey(&gather[3 - fold..]);
        let data = with(with(data, "cdpx", |_| UTM.re), "cdpy", |_| UTM.im);
        let (plan, heard) = attempt(&data, &SPEED, &grid(UTM, [10.0, 20.0], shape, angle));
        let plan = plan.unwrap();
        assert!(heard.contains("taken as `bin`") && !heard.contains("strays"), "{heard}");
        assert_all(&weights(&plan, 0), weight / fold as f64, 1e-4);
        let PlacedTrace { source, receiver, .. } = plan.classes[0].traces[0];
        let midpoint = [0, 1].map(|k| f64::from(source[k] + receiver[k]) / 2.0);
        assert_near(&plan.columns[0].map(f64::from), &midpoint, 1e-3);
        if plan.operator == Operator::Line {
            assert_near(&[f64::from(plan.columns[8][0] - plan.columns[0][0])], &[8.0 * weight], 1e-3);
        }
    }
}

#[test]
fn traces_without_coordinates_do_not_join_a_survey_near_the_origin() {
    for corner in [Point::new(1600.0, 900.0), Point::new(400.0, 0.0)] {
        let mut pairs = moved(&regular([60, 1], [12.5; 2], 2), |point| point + corner);
        pairs.extend([[Point::ZERO; 2]; 30]);
        let samples = (0..150 * SAMPLES).map(|k| if k < 120 * SAMPLES { 1.0 } else { 0.0 }).collect();
        assert_bins(&inferred(&placed(bare(samples), &pairs)), [60, 1], [12.5; 2], "dead");
        let error = attempt(&survey(&pairs), &SPEED, &Options::default()).0.err().expect("a refusal");
        assert!(error.message.contains("trace 120") && error.message.contains("(0, 0)"), "{error}");
    }
    assert_bins(&inferred(&survey(&regular([60, 1], [12.5; 2], 1))), [60, 1], [12.5; 2], "from the origin");
}

#[test]
fn separate_parts_of_a_line_are_not_taken_for_its_bins() {
    for start in [1506.25, 2003.0, 3506.25] {
        let part = regular([60, 1], [12.5; 2], 1);
        let plan = inferred(&survey(&[moved(&part, |point| point + start), part].concat()));
        assert!(plan.grid.steps()[0] < 40.0, "{start}: {:?}", plan.grid.steps());
    }
}

#[test]
fn a_few_bins_are_found_through_jitter() {
    let mut random = uniform(3);
    let pairs = moved(&regular([4, 1], [25.0; 2], 6), |point| point + 5.0 * (random() - 0.5));
    assert_eq!(inferred(&survey(&pairs)).shape, [4, 1]);
}

#[test]
fn a_bin_that_holds_the_whole_survey_is_a_warning() {
    let options = Options { bin: Some([12_500.0; 2]), ..Options::default() };
    let heard = attempt(&survey(&regular([40, 1], [12.5; 2], 2)), &SPEED, &options).1;
    assert!(heard.contains("holds the whole survey") && heard.contains("image of 1 column over"), "{heard}");
}

//! Weights, spacing, radius and mutes.

use super::*;

fn keeping(pairs: Vec<Pair>, mut keep: impl FnMut(usize) -> bool) -> Vec<Pair> {
    pairs.into_iter().enumerate().filter(|(k, _)| keep(*k)).map(|(_, pair)| pair).collect()
}

#[test]
fn a_gap_is_shared_by_its_neighbours_and_a_hole_is_not() {
    let pairs = keeping(regular([100, 1], [10.0; 2], 1), |k| !matches!(k, 5 | 10..=12 | 40..=69));
    let plan = inferred(&survey(&pairs));
    let mut expected = vec![10.0; 66];
    (expected[4], expected[5], expected[8], expected[9]) = (15.0, 15.0, 25.0, 25.0);
    assert_near(&weights(&plan, 0), &expected, 1e-4);
    assert_near(&[plan.classes[0].spacing[0].into()], &[680.0 / 64.0], 1e-4);
}

#[test]
fn an_empty_bin_is_shared_evenly_by_its_nearest_neighbours() {
    let pairs = keeping(regular([7, 7], [10.0; 2], 1), |k| k != 24);
    let mut expected = vec![100.0; 48];
    [17, 23, 24, 30].into_iter().for_each(|k| expected[k] = 125.0);
    assert_near(&weights(&inferred(&survey(&pairs)), 0), &expected, 1e-4);

    let pairs = keeping(regular([7, 7], [10.0, 20.0], 1), |k| k != 24);
    let mut expected = vec![200.0; 48];
    (expected[17], expected[30]) = (300.0, 300.0);
    assert_near(&weights(&inferred(&survey(&pairs)), 0), &expected, 1e-4);
}

#[test]
fn a_large_hole_and_the_outside_of_an_area_stay_empty() {
    let hole = |k: usize| (10..35).contains(&(k / 50)) && (10..35).contains(&(k % 50));
    let notch = |k: usize| k / 50 >= 42 && k % 50 >= 42;
    let pairs = keeping(regular([50, 50], [10.0; 2], 1), |k| !hole(k) && !notch(k));
    assert_all(&weights(&inferred(&survey(&pairs)), 0), 100.0, 1e-4);
}

#[test]
fn a_class_in_every_nth_bin_weighs_n_bins() {
    for n in [2, 3, 8, 16] {
        let options = Options { offsets: Some(vec![100.0, 125.0, 150.0]), ..Options::default() };
        let plan = plan(&survey(&marine(20, 12.5 * f64::from(n), 32)), &options);
        for class in 0..2 {
            assert_all(&weights(&plan, class)[1..19], 12.5 * f64::from(n), 1e-3);
            assert_near(&plan.classes[class].spacing.map(f64::from), &[12.5 * f64::from(n), 0.0], 1e-3);
        }
    }
    // Over an area, the far class is in every 4th bin one way and every 2nd the other.
    let pairs =
        keeping(regular([21, 21], [10.0; 2], 2), |k| k % 2 == 0 || k / 42 % 4 == 0 && k / 2 % 21 % 2 == 0);
    let plan =
        plan(&survey(&pairs), &Options { offsets: Some(vec![0.0, 50.0, 150.0]), ..Options::default() });
    assert_all(&weights(&plan, 1)[12..21], 800.0, 1e-3);
    assert_near(&plan.classes[1].spacing.map(f64::from), &[40.0, 20.0], 1e-4);
}

#[test]
fn weights_depend_on_neither_order_position_nor_grid() {
    for shape in [[150, 1], [24, 20]] {
        let mut random = uniform(9);
        let pairs = keeping(regular(shape, [25.0; 2], 3), |_| random() < 0.3);
        let expected = weights(&inferred(&survey(&pairs)), 0);
        let mut order: Vec<usize> = (0..pairs.len()).collect();
        order.sort_by_cached_key(|_| random().to_bits());
        for angle in [0.0, 45.0, 90.0, 117.0, 180.0] {
            let data = survey(&moved(&pairs, on_map(angle))).select(order.clone()).unwrap();
            let shuffled: Vec<f64> = order.iter().map(|&k| expected[k]).collect();
            assert_near(&weights(&inferred(&data), 0), &shuffled, 1e-3);
            assert_near(&weights(&plan(&data, &grid(UTM, [7.0; 2], [30, 1], angle)), 0), &shuffled, 1e-3);
        }
    }
}

#[test]
fn dead_traces_count_for_nothing_but_zeros_keep_their_place_in_the_grid() {
    let mut pairs = regular([10, 1], [10.0; 2], 2);
    let mut samples = vec![-3.0; 20 * SAMPLES];
    samples[..3 * SAMPLES].fill(0.0);
    (samples[8 * SAMPLES], pairs[8]) = (f32::NAN, [UTM; 2]);
    let data = with(placed(bare(samples), &pairs), "trid", |k| if k == 8 { 2.0 } else { 1.0 });
    let plan = inferred(&data);
    assert_eq!((plan.shape, plan.peak), ([10, 1], 3.0));
    let found: Vec<_> =
        plan.classes[0].traces.iter().take(6).map(|trace| (trace.row, trace.weight)).collect();
    assert_eq!(found, [(3, 10.0), (4, 5.0), (5, 5.0), (6, 5.0), (7, 5.0), (9, 10.0)]);
}

#[test]
fn an_offset_on_an_edge_belongs_to_the_class_above() {
    let pairs = moved(&moved(&regular([20, 1], [25.0; 2], 4), on_map(33.0)), to_whole_metres);
    let data = with(survey(&pairs), "offset", |k| 100.0 * (k % 4) as f64);
    let plan = plan(&data, &Options { offsets: Some(vec![100.0, 200.0, 300.0]), ..Options::default() });
    for (class, offset) in [(0, 1), (1, 2)] {
        let rows: Vec<usize> = plan.classes[class].traces.iter().map(|trace| trace.row).collect();
        assert_eq!(rows, (offset..80).step_by(4).collect::<Vec<_>>());
    }
    assert_eq!(header(&image_of(&plan, &data), "offset")[..3], [150.0, 250.0, 150.0]);
}

#[test]
fn the_radius_is_a_cone_between_a_bin_and_the_aperture() {
    let data = survey(&regular([200, 1], [12.5; 2], 1));
    let cone = plan(&data, &Options { aperture: Some(900.0), max_dip: 45.0, ..Options::default() });
    let radii = [-1.0, 0.0, 0.5, 2.0].map(|tau| f64::from(cone.radius(2000.0, tau)));
    assert_near(&radii, &[12.5, 12.5, 500.0, 900.0], 1e-3);
    let open = plan(&data, &Options { max_dip: 90.0, ..Options::default() }).radius(2000.0, 0.5);
    assert!(open.is_finite() && 0.8 * open > 199.0 * 12.5);
}

fn gain(plan: &Plan, column: usize) -> Vec<f64> {
    let mut image = vec![1.0; plan.samples];
    plan.restore_muted_fold(0, column, &mut image);
    image.into_iter().map(f64::from).collect()
}

#[test]
fn a_stretch_mute_is_made_up_for_by_the_fraction_that_it_leaves() {
    // The limit is v tau sqrt(1.01^2 - 1), from 283.5 to 291.5, which leaves 3 offsets of 8.
    for shape in [[60, 1], [20, 20]] {
        let data = survey(&regular(shape, [25.0; 2], 8));
        let options = grid(Point::from(-900.0), [25.0; 2], [100, 1], 0.0);
        let plan = plan(&data, &Options { stretch_mute: Some(0.01), ..options });
        assert_near(&[plan.offset_limit(2000.0, 1.0).into()], &[283.549], 1e-3);
        for column in [0, 36, 50, 99] {
            assert_all(&gain(&plan, column), 8.0 / 3.0, 1e-4);
        }
    }
}

#[test]
fn a_top_mute_counts_only_if_it_is_both_stated_and_applied() {
    // Traces at an offset of 100 are zero for four samples; their moveout is a third of one.
    let pairs = regular([40, 1], [25.0; 2], 2);
    let zeroed = (0..80 * SAMPLES).map(|k| if k / SAMPLES % 2 == 1 && k % SAMPLES < 4 { 0.0 } else { 1.0 });
    let zeroed = placed(bare(zeroed.collect()), &pairs);
    let stated = |data| with(data, "mute", |k| (k % 2) as f64 * (T0 + 4.0 * DT));
    assert_near(
        &gain(&inferred(&stated(zeroed.clone())), 20),
        &[2.0, 2.0, 2.0, 2.0, 1.0, 1.0, 1.0, 1.0],
        1e-4,
    );
    assert_all(&gain(&inferred(&zeroed), 20), 1.0, 0.0);
    assert_all(&gain(&inferred(&stated(survey(&pairs))), 20), 1.0, 0.0);
}

#[test]
fn a_mute_is_made_up_for_only_where_live_traces_stand_in() {
    // At 1 s a stretch of 25% allows offsets up to 1500.
    let options = Options { stretch_mute: Some(0.25), ..Options::default() };
    let gains = |pairs: &[Pair]| -> Vec<f64> {
        let plan = plan(&survey(pairs), &options);
        (0..plan.columns.len()).map(|column| gain(&plan, column)[0]).collect()
    };
    // One shot has one trace in each bin, so what is muted is gone.
    assert_all(&gains(&marine(1, 25.0, 120)), 1.0, 1e-3);
    // Bins take turns at a live and a muted offset.
    let turn = |k: usize| [-1.0, 1.0].map(|end| Point::from(12.5 * k as f64 + end * [100.0, 1000.0][k % 2]));
    assert_all(&gains(&(0..120).map(turn).collect::<Vec<_>>())[30..90], 2.0, 1e-2);
}

//! Tests of wiggles, gathers, overlays, slices and the conventions of seismic pictures.

use std::f64::consts::PI;

use super::canvas::Rgb;
use super::ink::Pen;
use super::overlay::Sides;
use super::tests::{bounds, keyed, limits, matrix, panel, places, sheet, survey};
use super::*;
use crate::array::{Array, Axis};
use crate::runtime::Settings;
use crate::seismic::velocity::Picks;
use crate::traces::{TraceOptions, Traces};

fn with_axes<const N: usize>(array: Array, axes: [(&str, &str, f64, f64); N]) -> Array {
    array
        .with_axes(axes.map(|(label, unit, origin, step)| Axis::new(label, unit, origin, step)).into())
        .unwrap()
}

fn with_offsets(samples: &Array, offsets: &[f64]) -> Traces {
    let traces =
        Traces::from_array(samples, TraceOptions { dt: Some(0.01), ..TraceOptions::default() }).unwrap();
    traces.with_column("offset", Array::from_vec(offsets.to_vec())).unwrap()
}

fn wiggles<'a>(traces: &'a Traces, options: &'a Options) -> Wiggles<'a> {
    let section = Section::of_traces(&Runtime::default(), traces, options).unwrap();
    Wiggles::of(Image::of(section, options).unwrap()).unwrap()
}

fn overlaid(course: Course) -> Vec<Overlay> {
    vec![Overlay { course, style: None, name: String::new() }]
}

#[test]
fn wiggles_stand_at_their_headers_and_fill_the_area_under_their_peaks() {
    let runtime = Runtime::default();
    let traces =
        with_offsets(&matrix([4, 200], |_, t| (PI * (t + 0.5) / 25.0).sin()), &[400.0, 0.0, 100.0, 200.0]);
    let options = Options { excursion: Some(0.5), values: limits(-1.0, 1.0), ..keyed(Some("offset")) };
    let wiggles = wiggles(&traces, &options);
    let (section, size) = (&wiggles.image.section, [250, 120]);
    let row = wiggles.row(section, 0.01);
    let samples = wiggles.read(&runtime, section, &row, size[1]).unwrap();
    let no_line = Pen { line_radius: 0.0, ..Pen::thin(1) };
    let cover = wiggles.cover(&row, &samples, wiggles.amplitude(&runtime, &samples), size, no_line);
    // The picture spans -50 to 450 m. A peak is 25 pixels wide, and a rectified sine has a mean of 1 / pi.
    for (strip, is_live) in [true, true, true, false, true].into_iter().enumerate() {
        let inked = |columns: std::ops::Range<usize>| -> f64 {
            cover.chunks(size[0]).flat_map(|row| &row[columns.clone()]).map(|&part| f64::from(part)).sum()
        };
        assert!(inked(50 * strip..50 * strip + 25) < 0.1, "troughs are white");
        let expected = f64::from(is_live) * 25.0 * 120.0 / PI;
        assert!((inked(50 * strip + 25..50 * strip + 50) - expected).abs() < 2.0);
    }
}

#[test]
fn crowded_wiggles_are_thinned_out() {
    let offsets: Vec<f64> = (0..1000).map(|k| f64::from(k % 2)).collect();
    let traces = with_offsets(&matrix([1000, 2], |_, _| 0.0), &offsets);
    let stride = |key| {
        let options = keyed(key);
        let wiggles = wiggles(&traces, &options);
        wiggles.row(&wiggles.image.section, 0.01).stride
    };
    assert_eq!(stride(None), 11);
    assert!(stride(Some("offset")) > 1, "500 stand at each of two places");
}

#[test]
fn gathers_are_told_apart_by_one_header_and_labelled_by_another() {
    let runtime = Runtime::default();
    let line = survey([3, 1], 4);
    let by_offset = line.sort_by(&runtime, &["offset"]).unwrap();
    let layout = |traces: &Traces, options: Options| {
        let section = Section::of_traces(&runtime, traces, &options).unwrap();
        let inner = section.inner.as_ref().map_or(String::new(), |inner| inner.name.clone());
        format!("{} by {}, {inner}", section.gathers().len(), section.ruler_across(None).label)
    };
    assert_eq!(layout(&line, keyed(None)), "3 by cdp, offset");
    assert_eq!(layout(&line, keyed(Some("gx"))), "3 by cdp, gx");
    assert_eq!(layout(&by_offset, keyed(None)), "4 by offset (m), cdp");
    assert_eq!(layout(&by_offset, Options { gather: Some("cdp".into()), ..keyed(None) }), "3 by cdp, offset");
}

#[test]
fn gathers_share_one_scale_and_do_not_bleed_into_each_other() {
    let levels = matrix([12, 5], |trace, _| (trace / 4.0).floor()).reshape(&[3, 4, 5]).unwrap();
    let gathers =
        with_axes(levels, [("cdp", "", 1.0, 1.0), ("offset", "m", 0.0, 50.0), ("time", "s", 0.0, 0.1)]);
    let options = Options { colormap: "gray".parse().ok(), values: limits(-1.0, 4.0), ..Options::default() };
    let mut row = sheet(&Runtime::default(), &[panel(&[&gathers], options)], [500, 200]).unwrap().remove(75);
    row.dedup();
    let row: Vec<u8> = row.iter().map(|color| color[0]).collect();
    assert!(row.windows(9).any(|run| run == [51, 32, 255, 32, 102, 32, 255, 32, 153]), "{row:?}");
}

#[test]
fn a_pick_lands_on_its_peak_of_semblance() {
    let peak = matrix([21, 21], |v, t| f64::from(v == 15.0 && t == 4.0));
    let semblance = with_axes(peak, [("velocity", "m/s", 1500.0, 100.0), ("time", "s", 0.2, 0.1)]);
    let picks =
        Picks::from_columns(&[("time".into(), vec![0.6]), ("velocity".into(), vec![3000.0])]).unwrap();
    let middle = |options: Options, color: Rgb| {
        let options = Options { interpolation: "nearest".parse().ok(), ..options };
        let rows = sheet(&Runtime::default(), &[panel(&[&semblance], options)], [400, 300]).unwrap();
        let beside_the_bar: Vec<Vec<Rgb>> = rows.iter().map(|row| row[..300].to_vec()).collect();
        bounds(&beside_the_bar, color).map(|[first, last]| first + last)
    };
    let peak = middle(Options::default(), colormap::Colormap::SEQUENTIAL.color(1.0));
    let pick =
        middle(Options { overlays: overlaid(Course::Picks(picks)), ..Options::default() }, overlay::color(0));
    assert!((0..2).all(|side| peak[side].abs_diff(pick[side]) <= 2), "{peak:?} {pick:?}");
}

#[test]
fn overlays_follow_uneven_offsets() {
    let runtime = Runtime::default();
    let (traces, options) =
        (with_offsets(&matrix([4, 100], |_, _| 0.0), &[0.0, 100.0, 600.0, 800.0]), keyed(None));
    let image = wiggles(&traces, &options).image;
    let times = |course| {
        let placing = image.placing(&image.section, Sides::of(&image.section));
        let line = placing.lines(&runtime, &overlaid(course)[0]).unwrap().0.remove(0);
        assert_eq!(line.iter().map(|point| point[0]).collect::<Vec<_>>(), [0.125, 0.375, 0.625, 0.875]);
        line.iter().map(|point| (1000.0 * (point[1] - 0.005)).round()).collect::<Vec<_>>()
    };
    assert_eq!(
        times(Course::Points { x: vec![0.0, 1000.0], y: vec![0.1, 0.6] }),
        [100.0, 150.0, 400.0, 500.0]
    );
    assert_eq!(
        times(Course::Values(Array::from_vec(vec![0.4, 0.3, 0.2, 0.1]))),
        [400.0, 300.0, 200.0, 100.0]
    );
    let picks =
        Picks::from_columns(&[("time".into(), vec![0.3]), ("velocity".into(), vec![2000.0])]).unwrap();
    assert_eq!(times(Course::Picks(picks)), [300.0, 304.0, 424.0, 500.0]);
}

#[test]
fn a_gather_takes_the_picks_of_the_nearest_place() {
    let (runtime, options) = (Runtime::default(), keyed(None));
    for keys in [&["cdp"][..], &["iline", "xline"]] {
        let mut traces = with_offsets(&matrix([2, 100], |_, _| 0.0), &[0.0, 800.0]);
        let mut columns =
            vec![("time".to_owned(), vec![0.1, 0.3, 0.5]), ("velocity".to_owned(), vec![2000.0])];
        for &key in keys {
            traces = traces.with_column(key, Array::from_vec(vec![17_i64; 2])).unwrap();
            columns.push((key.to_owned(), vec![10.0, 20.0, 30.0]));
        }
        let overlays = overlaid(Course::Picks(Picks::from_columns(&columns).unwrap()));
        let image = wiggles(&traces, &options).image;
        let placing = image.placing(&image.section, Sides::of(&image.section));
        let lines = placing.lines(&runtime, &overlays[0]).unwrap().0;
        let times: Vec<f64> =
            lines.concat().iter().map(|point| (1000.0 * (point[1] - 0.005)).round()).collect();
        assert_eq!(times, [300.0, 500.0]);
    }
}

#[test]
fn an_overlay_in_milliseconds_is_warned_of() {
    let (runtime, heard) = Runtime::listening(Settings::default());
    let overlays = overlaid(Course::Points { x: vec![0.0, 3.0], y: vec![200.0, 800.0] });
    let section = with_axes(matrix([4, 9], |_, t| t), [("", "", 0.0, 1.0), ("time", "s", 0.0, 0.1)]);
    sheet(&runtime, &[panel(&[&section], Options { overlays, ..Options::default() })], [200, 200]).unwrap();
    assert!(heard.text().contains("nothing of overlay 0 lies within the picture"));
}

#[test]
fn slices_are_cut_at_coordinates_and_show_where_the_others_are() {
    let runtime = Runtime::default();
    let places = matrix([20, 8], |row, k| 100.0 * (row / 5.0).floor() + 10.0 * (row % 5.0) + k);
    let axes = [("iline", "", 10.0, 2.0), ("xline", "", 1.0, 1.0), ("time", "s", 0.0, 1e-9)];
    let data = Data::Array(with_axes(places.reshape(&[4, 5, 8]).unwrap(), axes));
    let slices = vec![(Some("time".into()), Some(1.2e-9)), (Some("iline".into()), Some(16.0))];
    let options = Options { slices, ..Options::default() };
    let all = Slices::of(&runtime, &Cube::of(&runtime, &data, &options).unwrap().unwrap(), &options)
        .unwrap()
        .slices;
    assert_eq!([0, 1, 2].map(|k| &all[k].caption), ["iline at 16", "xline at 3", "time at 1 ns"]);
    assert_eq!([0, 1, 2].map(|k| all[k].section.read(&[1]).unwrap()[3]), [313.0, 123.0, 311.0]);
    let cuts = [0, 1, 2].map(|k| all[k].cuts.map(|cut| cut.0));
    assert_eq!(cuts, [[0.5, 0.1875], [0.875, 0.1875], [0.5, 0.125]]);
}

#[test]
fn traces_are_sliced_only_if_each_bin_of_an_area_has_one_at_most() {
    let runtime = Runtime::default();
    let is_cube =
        |traces: Traces| Cube::of(&runtime, &Data::Traces(traces), &Options::default()).unwrap().is_some();
    assert!(is_cube(survey([5, 7], 1).select_range(3..33).unwrap()));
    assert!(!is_cube(survey([5, 7], 2)) && !is_cube(survey([9, 1], 1)));
    assert!(!is_cube(survey([9, 9], 1).select((0..81).step_by(10).collect()).unwrap()), "a diagonal");
}

#[test]
fn a_fold_map_leaves_empty_bins_blank_and_has_north_up() {
    let (runtime, heard) = Runtime::listening(Settings::default());
    let counts = Array::from_shape(&[2, 2], vec![0_i64, 1, 1, 2]).unwrap();
    let fold = with_axes(counts, [("iline", "", 1.0, 1.0), ("xline", "", 1.0, 5.0)]);
    let rows = sheet(&runtime, &[panel(&[&fold], Options::default())], [300, 200]).unwrap();
    let color = |fraction| colormap::Colormap::SEQUENTIAL.color(fraction);
    let [[left, _], [top, bottom]] = bounds(&rows, color(0.5));
    let corners = [[5, 5], [100, 5], [5, bottom - top - 5]].map(|[x, y]| rows[top + y][left + x]);
    assert_eq!(corners, [color(0.5), color(1.0), [255; 3]]);
    assert!(places(&rows, shading::MISSING).is_empty() && !heard.text().contains("warning"));
}

#[test]
fn an_fk_spectrum_is_in_decibels_unless_told_otherwise() {
    let axes = [("wavenumber", "1/m", -0.1, 0.1), ("frequency", "Hz", 0.0, 1.0)];
    let spectrum = with_axes(matrix([2, 2], |k, f| 10.0 * k * f), axes);
    let ends = |options| {
        conventions::suited(&Runtime::default(), &panel(&[&spectrum], options)).unwrap().options.values.limits
    };
    assert_eq!(ends(Options::default()), Some([-40.0, 20.0]));
    assert_eq!(ends(Options { clip: Some(99.0), ..Options::default() }), None);
}

#[test]
fn every_form_takes_any_values_and_the_least_room() {
    let runtime = Runtime::default();
    let forms = [Form::Wiggle, Form::Slices, Form::Volume, Form::Image];
    let scales = [0.0, 1.0, f64::NAN, f64::INFINITY, f64::MAX, 1e-320, 1e38];
    for (k, (scale, form)) in scales.iter().flat_map(|scale| forms.map(|form| (scale, form))).enumerate() {
        let step = [0.0, f64::NAN, 1e-300, -1e300, 1e-11][k % 5];
        let values = matrix([6, 2], |x, t| scale * (-1.0_f64).powf(x + t)).reshape(&[2, 3, 2]).unwrap();
        let cube = with_axes(
            values,
            [("cdp", "s", 1.0, step), ("offset", "s", 1.0, step), ("time", "s", 1.0, step)],
        );
        let options = Options { form: Some(form), title: Some("A".into()), ..Options::default() };
        let size = [[200, 200], [200, 600], [600, 200]][k % 3];
        let rows = sheet(&runtime, &[panel(&[&cube], options)], size).unwrap();
        assert!(rows[30..].iter().any(|row| row.contains(&figure::INK)), "no frame for {cube}");
    }
}

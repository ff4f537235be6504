use super::canvas::Rgb;
use super::resample::{Extent, TRACES_A_COLUMN, resample};
use super::ruler::Ruler;
use super::*;
use crate::array::Axis;
use crate::runtime::Settings;
use crate::seismic::synthetic;

fn matrix(shape: [usize; 2], value: impl Fn(f64, f64) -> f64) -> Array {
    let values = (0..shape[0] * shape[1]).map(|k| value((k / shape[1]) as f64, (k % shape[1]) as f64));
    Array::from_shape(&shape, values.collect()).unwrap()
}

fn pixels(array: &Array, size: [usize; 2]) -> Vec<f64> {
    let runtime = Runtime::default();
    resample(&runtime, &Section::of_array(&runtime, array).unwrap(), size).unwrap().0
}

fn small() -> Options {
    Options { size: [300, 200], ..Options::default() }
}

/// The rows of the file that `write` makes.
fn picture(runtime: &Runtime, array: &Array, options: &Options) -> Result<Vec<Vec<Rgb>>> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("picture.png");
    write(runtime, Subject::Array(array), Some(&path), options).inspect_err(|_| assert!(!path.exists()))?;
    let mut reader =
        png::Decoder::new(std::io::Cursor::new(std::fs::read(path).unwrap())).read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    let frame = reader.next_frame(&mut bytes).unwrap();
    assert_eq!([frame.width as usize, frame.height as usize], options.size);
    Ok(bytes.chunks(frame.line_size).map(|row| row.as_chunks().0.to_vec()).collect())
}

fn labels(ruler: &Ruler, most: usize) -> Vec<String> {
    ruler.ticks(most).into_iter().map(|tick| tick.text).collect()
}

fn survey(shape: [usize; 2], fold: usize) -> Traces {
    let options = synthetic::Options { shape, fold, samples: 8, ..Default::default() };
    synthetic::survey(&Runtime::default(), &options).unwrap()
}

#[test]
fn the_first_axis_runs_across_and_the_last_down() {
    let corner = matrix([40, 40], |x, t| if x < 20.0 && t > 20.0 { 1.0 } else { -1.0 });
    let rows =
        picture(&Runtime::default(), &corner, &Options { limits: Some([-0.5, 0.5]), ..small() }).unwrap();
    assert_eq!(
        [rows[40][70], rows[40][180], rows[130][180], rows[130][70]],
        [[255; 3], [255; 3], [255; 3], [0; 3]]
    );
}

#[test]
fn enlarging_follows_a_smooth_field_between_its_samples() {
    let field = |x: f64, t: f64| (x - 3.0) * t + 0.5 * t * t;
    let drawn = pixels(&matrix([10, 10], field), [100, 100]);
    for (x, y) in [(20, 31), (47, 52), (79, 25)] {
        let [across, down] = [x, y].map(|pixel| (pixel as f64 + 0.5) / 10.0 - 0.5);
        assert!((drawn[x * 100 + y] - field(across, down)).abs() < 1e-9);
    }
}

#[test]
fn shrinking_keeps_slow_waves_and_removes_those_that_would_alias() {
    let peak = |array: Array| {
        pixels(&array, [100, 100])[5000..6000]
            .chunks(100)
            .map(|column| Extent::of(&column[5..95]).most)
            .fold(0.0, f64::max)
    };
    let wave = |period: f64, at: f64| (std::f64::consts::TAU * at / period).cos();
    // Ten samples fall in a pixel, so picking one would show a period of 9.5 at full strength.
    assert!(peak(matrix([1000, 100], |x, _| wave(9.5, x))) < 0.02);
    assert!(peak(matrix([100, 1000], |_, t| wave(9.5, t))) < 0.02);
    assert!(peak(matrix([100, 1000], |_, t| wave(210.0, t))) > 0.98);
}

#[test]
fn traces_that_are_passed_over_leave_no_bands() {
    // Every eighth trace is read, and an even stride would meet only the first of each gather.
    let gathers = matrix([8 * TRACES_A_COLUMN * 50, 2], |x, _| x % 8.0);
    assert!(pixels(&gathers, [50, 1]).iter().all(|mean| (mean - 3.5).abs() < 0.5));
}

#[test]
fn clipping_is_symmetric_and_ignores_muted_samples() {
    let mut values: Vec<f64> = (1..=101).map(|k| f64::from(if k % 10 == 0 { -k } else { k })).collect();
    values.extend([0.0; 1000]);
    assert_eq!(image::clipped(&values, Extent::of(&values), true, 90.0), [-91.0, 91.0]);
    let speeds: Vec<f64> = (1500..=1600).map(f64::from).collect();
    assert_eq!(image::clipped(&speeds, Extent::of(&speeds), false, 98.0), [1502.0, 1598.0]);
}

#[test]
fn traces_are_labelled_by_the_header_that_orders_them() {
    let runtime = Runtime::default();
    let across = |traces: &Traces, key| Section::of_traces(&runtime, traces, key).unwrap().across;
    assert_eq!(across(&survey([50, 1], 1), None).label, "cdp");
    assert!(across(&survey([1, 1], 12), None).label.starts_with("offset"));
    assert!(across(&survey([50, 1], 1), Some("cdpx")).label.starts_with("cdpx"));

    let gathers = across(&survey([4, 1], 6), None);
    assert_eq!(labels(&gathers, 10), ["1", "2", "3", "4"]);
    assert_eq!(gathers.ticks(10)[1].position, 0.375);
    assert_eq!(gathers.boundaries(24, 10), [0.25, 0.5, 0.75]);
    assert_eq!(labels(&across(&survey([50, 1], 2), None), 6), ["10", "20", "30", "40", "50"]);
}

#[test]
fn a_cube_shows_its_middle_inline_but_a_diagonal_line_is_whole() {
    let (runtime, cube) = (Runtime::default(), survey([5, 7], 2));
    let section = Section::of_traces(&runtime, &cube, None).unwrap();
    assert_eq!(section.part.as_deref(), Some("iline 3, the middle of 5 inlines"));
    assert_eq!((section.traces, section.across.label.as_str()), (14, "xline"));

    let diagonal = survey([9, 1], 1).with_column("xline", Array::from_vec((1..=9_i64).collect())).unwrap();
    assert_eq!(Section::of_traces(&runtime, &diagonal, None).unwrap().traces, 9);

    let volume = matrix([3, 4], |slice, _| slice).reshape(&[3, 2, 2]).unwrap();
    assert_eq!(pixels(&volume, [1, 1]), [1.0]);
}

#[test]
fn ticks_are_round_numbers_in_a_unit_that_suits_them() {
    let radar = Ruler::along(&Axis::new("time", "s", 0.0, 48e-9 / 512.0), 512);
    assert_eq!(radar.label, "time (ns)");
    assert_eq!(labels(&radar, 6), ["0", "10", "20", "30", "40"]);
    assert_eq!(labels(&Ruler::between("", [0.3, -0.3]), 4), ["0.2", "0.0", "−0.2"]);
    assert_eq!(labels(&Ruler::between("", [6.5e6, 6.5e6 + 1.0]), 2), ["6500000.0", "6500000.5", "6500001.0"]);
    assert_eq!(labels(&Ruler::between("", [-3e30, 3e30]), 4), ["−2e30", "0", "2e30"]);
    assert_eq!(labels(&Ruler::along(&Axis::default(), 2), 10), ["0", "1"]);
}

#[test]
fn missing_samples_are_marked_and_warned_of() {
    let (runtime, heard) = Runtime::listening(Settings::default());
    let half = matrix([40, 40], |x, t| if x < 20.0 { f64::NAN } else { t - 20.0 });
    let rows = picture(&runtime, &half, &small()).unwrap();
    assert_eq!(rows[80][70], image::MISSING);
    assert_ne!(rows[80][180], image::MISSING);
    assert!(heard.text().contains("warning: some samples are NaN"));
}

#[test]
fn a_curve_keeps_a_spike_among_many_samples() {
    let spike = Array::from_vec((0..200_000).map(|k| f32::from(k == 77_777)).collect());
    let rows = picture(&Runtime::default(), &spike, &small()).unwrap();
    assert!(rows[30..130].iter().all(|row| row.contains(&curve::LINE)));
}

#[test]
fn any_values_axes_and_title_make_a_picture() {
    let runtime = Runtime::default();
    let titles = ["", "a\nb\t\0 $x^2$ <b> 地震 🌊", &"long ".repeat(100_000), &"\u{301}".repeat(100_000)];
    let steps = [0.0, f64::NAN, 1e-300, -1e300, 1e-11];
    let scales = [0.0, 1.0, f64::NAN, f64::INFINITY, f64::MAX, -f64::MAX, 1e-320, 1e-200];
    let shapes = [[1, 1], [1, 9], [9, 1], [2, 3]];
    for (k, (scale, shape)) in scales.iter().flat_map(|scale| shapes.map(|shape| (scale, shape))).enumerate()
    {
        for sign in [1.0_f64, -1.0] {
            let axis = Axis::new(titles[k % 3], "s", 1.0, steps[k % 5]);
            let array = matrix(shape, |x, t| scale * sign.powf(x + t)).with_axes(vec![axis; 2]).unwrap();
            let size = [[200, 200], [200, 900], [900, 200]][k % 3];
            let options = Options { title: Some(titles[k / 2 % 4].to_owned()), size, ..small() };
            let rows = picture(&runtime, &array, &options).unwrap();
            assert!(rows[size[1] / 2].contains(&figure::INK), "no frame for {scale} in {shape:?}");
        }
    }
}

#[test]
fn what_cannot_be_drawn_is_refused_by_name() {
    let (runtime, array) = (Runtime::default(), matrix([2, 2], |x, t| x - t));
    let refusal = |array: &Array, options| picture(&runtime, array, &options).unwrap_err().message;
    assert!(refusal(&matrix([0, 5], |_, _| 0.0), small()).contains("nothing to draw"));
    assert!(refusal(&array.reshape(&[1, 1, 2, 2]).unwrap(), small()).contains("[1, 1, 2, 2]"));
    assert!(refusal(&array, Options { size: [100_000, 300], ..small() }).contains("`size`"));
    assert!(refusal(&array, Options { clip: 0.5, ..small() }).contains("percentile"));
    assert!(refusal(&array, Options { limits: Some([1.0, 1.0]), ..small() }).contains("`limits`"));
    let hint = |path| write(&runtime, Subject::Array(&array), path, &small()).unwrap_err().hint.unwrap();
    assert!(hint(None).contains("give a path"));
    assert!(hint(Some(Path::new("line.sgy"))).contains(".png"));
}

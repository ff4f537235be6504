use super::*;
use crate::plot::canvas::Rgb;
use crate::plot::options::AxisOptions;
use crate::plot::tests::{bounds, limits, matrix, places};

type Rows = Vec<Vec<Rgb>>;

fn small(options: Options) -> Movie {
    Movie { options, size: Some([300, 200]), fps: Some(30.0) }
}

/// Each frame as a viewer shows it, and the hundredths of a second that they last.
fn played(movie: &Movie, frames: &[Array]) -> (Vec<Rows>, u16) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("movie.gif");
    movie.of_list(&Runtime::default(), &path, frames, None).unwrap();
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let mut decoder = options.read_info(std::fs::File::open(path).unwrap()).unwrap();
    assert_eq!([decoder.width(), decoder.height()], [300, 200]);
    let (mut screen, mut shown, mut time) = (vec![[1, 2, 3]; 300 * 200], Vec::new(), 0);
    while let Some(frame) = decoder.read_next_frame().unwrap() {
        for (pixel, &[r, g, b, alpha]) in screen.iter_mut().zip(frame.buffer.as_chunks().0) {
            *pixel = if alpha == 0 { *pixel } else { [r, g, b] };
        }
        shown.push(screen.chunks(300).map(Vec::from).collect());
        time += frame.delay;
    }
    (shown, time)
}

fn grey(values: AxisOptions) -> Options {
    Options { values, colormap: "gray".parse().ok(), ..Options::default() }
}

#[test]
fn every_frame_is_on_one_scale_and_has_its_own_title() {
    let frames: Vec<_> = (0..21).map(|k| matrix([4, 4], |_, _| 10.0 + f64::from(k))).collect();
    let (shown, time) =
        played(&small(Options { clip: Some(100.0), ..grey(AxisOptions::default()) }), &frames);
    assert_eq!((shown.len(), time), (21, 70));
    for (k, rows) in shown.iter().enumerate() {
        assert!((f64::from(rows[100][130][0]) - 12.75 * k as f64).abs() <= 2.0, "frame {k}");
        assert!(rows[190] == shown[0][190] && (k == 0 || rows[..24] != shown[k - 1][..24]));
    }
}

#[test]
fn a_spot_moves_across_and_down_and_leaves_nothing_behind() {
    let spot = |i: f64, k: f64| matrix([8, 8], |x, z| if x == i && z == k { f64::NAN } else { 0.0 });
    let (shown, _) = played(&small(Options::default()), &[spot(0.0, 0.0), spot(7.0, 0.0), spot(7.0, 7.0)]);
    let [first, second, third] = [0, 1, 2].map(|k| bounds(&shown[k], crate::plot::shading::MISSING));
    let side = first[0][1] - first[0][0] + 1;
    assert!(first[1] == second[1] && second[0] == third[0]);
    assert!((second[0][0] - first[0][0]).abs_diff(7 * side) < 8);
    assert!((third[1][0] - second[1][0]).abs_diff(7 * side) < 8);
}

#[test]
fn a_backdrop_dims_the_frames_where_its_values_are_high() {
    let backdrop = Some(matrix([8, 8], |_, z| if z < 4.0 { 1500.0 } else { 3000.0 }));
    let options = Options { backdrop, ..grey(limits(0.0, 1.0)) };
    let (shown, _) = played(&small(options), &[matrix([8, 8], |_, _| 1.0), matrix([8, 8], |_, _| 0.5)]);
    let [[left, right], [top, bottom]] = bounds(&shown[1], [128; 3]);
    assert!(places(&shown[1], [128; 3]).len() > 5000 && right > left && bottom > top);
    for (rows, level) in shown.iter().zip([255.0, 128.0]) {
        assert_eq!(f64::from(rows[50][130][0]), level);
        assert!((f64::from(rows[140][130][0]) - 0.8 * level).abs() < 1.0);
    }
}

#[test]
fn a_backdrop_moves_by_its_offset() {
    let metal = |backdrop_offset| {
        let backdrop = Some(matrix([8, 8], |x, z| if x == 3.0 && z == 3.0 { f64::NAN } else { 1.0 }));
        let options = Options { backdrop, backdrop_offset, ..Options::default() };
        let (shown, _) = played(&small(options), &[matrix([8, 8], |_, _| 0.0)]);
        let all = places(&shown[0], crate::plot::backdrop::dimmed([0; 3], SOLID));
        let middle = |side: usize| all.iter().map(|place| place[side] as f64).sum::<f64>() / all.len() as f64;
        ([middle(0), middle(1)], (all.len() as f64).sqrt())
    };
    let (([x, y], cell), ([right, down], _)) = (metal([0.0; 2]), metal([0.5, 1.0]));
    assert!((right - x - 0.5 * cell).abs() < 2.0 && (down - y - cell).abs() < 2.0, "{x} {right} {y} {down}");
}

#[test]
fn a_caption_keeps_the_digit_of_a_series_that_starts_between_its_steps() {
    assert_eq!(Ruler::moment("s", 1.5, 1.0, 3.5), "1.5 s");
    assert_eq!(Ruler::moment("s", 2.0, 1.0, 3.0), "2 s");
    assert_eq!(Ruler::moment("s", 1.46e-13, 1e-13, 4.46e-13), "150 fs");
}

#[test]
fn the_scale_follows_the_wave_and_not_its_source_or_the_quiet() {
    let wave = (0..1000).map(|k| f64::from(k).sin());
    let precursor = (0..500_000).map(|k| 1e-3 * (-f64::from(k) / 1e4).exp());
    let values: Vec<f64> = wave.chain(precursor).chain([300.0]).collect();
    let [low, high] = wave_limits(&values, Extent::of(&values), None);
    assert!(low == -high && (0.9..=1.0).contains(&high), "{high}");
}

#[test]
fn a_failed_or_interrupted_movie_leaves_no_file_and_a_bad_path_asks_for_no_frame() {
    let (runtime, folder, values) =
        (Runtime::default(), tempfile::tempdir().unwrap(), matrix([4, 4], |x, _| x));
    let movie = small(Options::default());
    let stage = Images::like(&runtime, &values, &movie.options).unwrap();
    let unasked = |_| panic!("a frame was asked for");
    assert!(movie.write(&runtime, &folder.path().join("absent/a.gif"), &stage, true, 3, unasked).is_err());
    let interrupting = |number| {
        assert_eq!(number, 0);
        runtime.interrupt();
        Ok(Frame { values: values.clone(), caption: String::new() })
    };
    let outcome = movie.write(&runtime, &folder.path().join("a.gif"), &stage, true, 3, interrupting);
    assert_eq!(outcome, Err(Error::interrupted()));
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 0);
}

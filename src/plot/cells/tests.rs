use std::f64::consts::TAU;
use std::sync::{Arc, Mutex};

use crate::array::{Array, Axis};
use crate::error::Result;
use crate::plot::options::{AxisOptions, Style};
use crate::plot::tests::{limits, matrix, panel};
use crate::plot::{Course, Form, Overlay};
use crate::plot::{Options, Panel, Sheet, curve, shading, show};
use crate::runtime::screen::{Cell, Picture, Pixels, Screen};
use crate::runtime::{Event, Reporter, Runtime, Settings, lock};

type Rows = Vec<Vec<Cell>>;

struct Host(Screen, Mutex<Vec<Picture>>);

impl Reporter for Host {
    fn report(&self, _: Event<'_>) {}

    fn screen(&self) -> Option<Screen> {
        Some(self.0)
    }

    fn show(&self, picture: &Picture) -> Result<()> {
        lock(&self.1).push(picture.clone());
        Ok(())
    }
}

const COLOR: Screen = Screen { cells: [80, 24], has_color: true, pixels: None };
const PLAIN: Screen = Screen { has_color: false, ..COLOR };

fn pictures(screen: Screen, panels: &[Panel], sheet: &Sheet) -> Vec<Picture> {
    let host = Arc::new(Host(screen, Mutex::default()));
    let settings = Settings { reporter: Some(host.clone()), threads: Some(1), ..Settings::default() };
    show(&Runtime::new(settings), panels, sheet).unwrap();
    lock(&host.1).clone()
}

fn cells(picture: &Picture) -> Rows {
    let Picture::Cells(rows) = picture else { panic!("it has pixels") };
    rows.clone()
}

fn drawn(screen: Screen, arrays: &[&Array], options: Options) -> Rows {
    cells(&pictures(screen, &[panel(arrays, options)], &Sheet::default())[0])
}

fn text(rows: &[Vec<Cell>]) -> String {
    rows.iter().flat_map(|row| row.iter().map(|cell| cell.text.as_str()).chain(["\n"])).collect()
}

/// The cells inside the axes.
fn plot(rows: &Rows) -> Rows {
    let bottom = rows.iter().position(|row| row.iter().any(|cell| cell.text == "└")).unwrap();
    let left = rows[bottom].iter().position(|cell| cell.text == "└").unwrap();
    let width = rows[bottom].iter().filter(|cell| ["─", "┬"].contains(&cell.text.as_str())).count();
    let inside = rows[..bottom].iter().filter(|row| ["│", "┤"].contains(&row[left].text.as_str()));
    inside.map(|row| row[left + 1..][..width].to_vec()).collect()
}

/// The red of each half block, row by row.
fn levels(rows: &Rows) -> Vec<Vec<u8>> {
    let halves = |row: &Vec<Cell>| {
        [
            row.iter().map(|cell| cell.paper.unwrap()[0]).collect(),
            row.iter().map(|cell| cell.ink.unwrap()[0]).collect(),
        ]
    };
    plot(rows).iter().flat_map(halves).collect()
}

fn gray(values: AxisOptions) -> Options {
    Options { colormap: "gray".parse().ok(), aspect: "auto".parse().ok(), values, ..Options::default() }
}

#[test]
fn a_ramp_has_the_colour_of_its_value_at_each_half_block() {
    let ramp = matrix([300, 1000], |_, t| (t + 0.5) / 1000.0);
    let levels = levels(&drawn(COLOR, &[&ramp], gray(limits(0.0, 1.0))));
    for (y, row) in levels.iter().enumerate() {
        let expected = 255.0 * (y as f64 + 0.5) / levels.len() as f64;
        assert!(row.iter().all(|&level| (f64::from(level) - expected).abs() < 1.5), "{y}: {row:?}");
    }
}

#[test]
fn a_spike_in_an_image_is_bright_in_the_cell_that_holds_it() {
    let spike = matrix([2000, 100], |x, t| f64::from(x == 1511.0 && t == 31.0));
    let levels = levels(&drawn(COLOR, &[&spike], gray(AxisOptions::default())));
    let (x, y) = (1511.5 / 2000.0 * levels[0].len() as f64, 31.5 / 100.0 * levels.len() as f64);
    assert_eq!(levels[y as usize][x as usize], 255);
    assert!(levels.iter().flatten().filter(|&&level| level > 128).count() <= 4);
}

#[test]
fn waves_too_fine_for_the_cells_show_their_rms_and_slow_ones_their_sign() {
    let wave =
        |period: f64| matrix([20, 2000], |x, t| (1.0 + f64::from(x >= 10.0)) * (TAU * t / period).sin());
    let fine = drawn(COLOR, &[&wave(10.0)], gray(limits(-2.0, 2.0)));
    assert!(text(&fine).contains("rms"));
    let row = &levels(&fine)[20];
    for (level, amplitude) in [(row[5], 1.0), (row[row.len() - 5], 2.0)] {
        assert!((f64::from(level) - 255.0 * amplitude / 2_f64.sqrt() / 2.0).abs() < 2.0, "{row:?}");
    }
    let slow = drawn(COLOR, &[&wave(2000.0)], gray(limits(-1.0, 1.0)));
    let levels = levels(&slow);
    assert!(
        !text(&slow).contains("rms")
            && levels[levels.len() / 4][5] > 250
            && levels[3 * levels.len() / 4][5] < 5
    );
}

#[test]
fn ticks_stand_beside_their_values() {
    let axes = vec![Axis::new("x", "m", 0.0, 1.0), Axis::new("time", "s", 0.0, 0.01)];
    let corner = matrix([100, 200], |x, t| f64::from(x >= 40.0 && t >= 100.0)).with_axes(axes).unwrap();
    let picture = text(&drawn(PLAIN, &[&corner], gray(limits(0.0, 1.0))));
    let lines: Vec<Vec<char>> = picture.lines().map(|line| line.chars().collect()).collect();
    let y = picture.lines().position(|line| line.starts_with("1.0┤")).unwrap();
    let numbers = picture.lines().position(|line| line.contains(" 40 ")).unwrap();
    let x = picture.lines().nth(numbers).unwrap().find("40").unwrap() + 1;
    assert_eq!(lines[numbers - 1][x], '┬');
    assert_eq!([lines[y + 1][x + 1], lines[y - 1][x + 1], lines[y + 1][x - 2]], ['@', ' ', ' '], "{picture}");
    assert!(picture.contains("time (s)") && picture.contains("x (m)"));
}

#[test]
fn an_equal_aspect_allows_for_tall_cells() {
    let plot = plot(&drawn(COLOR, &[&matrix([30, 30], |x, _| x)], Options::default()));
    assert_eq!(plot[0].len(), 2 * plot.len());
}

#[test]
fn missing_samples_are_marked() {
    let half = matrix([40, 40], |x, t| if x < 20.0 { f64::NAN } else { t });
    assert_eq!(plot(&drawn(COLOR, &[&half], Options::default()))[3][3].paper, Some(shading::MISSING));
    assert_eq!(plot(&drawn(PLAIN, &[&half], Options::default()))[3][3].text, "?");
}

#[test]
fn a_spike_in_a_curve_fills_one_column_of_dots() {
    let spike = Array::from_vec((0..=100_000).map(|k| f32::from(k == 77_777)).collect());
    let plot = plot(&drawn(COLOR, &[&spike], Options { up: limits(0.0, 1.0), ..Options::default() }));
    let dot = (0.77777 * 2.0 * plot[0].len() as f64) as usize;
    let (floor, above) = plot.split_last().unwrap();
    for row in above {
        let marked: Vec<_> = row.iter().enumerate().filter(|cell| cell.1.text != " ").collect();
        let expected = Cell { text: ["⡇", "⢸"][dot % 2].into(), ink: Some(curve::color(0)), paper: None };
        assert_eq!(marked, [(dot / 2, &expected)]);
    }
    assert!(floor.iter().enumerate().all(|(x, cell)| cell.text == "⣀" || x == dot / 2));
}

#[test]
fn curves_and_their_names_are_told_apart_with_or_without_colour() {
    let [low, high] = [0.0, 1.0].map(|level| Array::from_vec(vec![level; 2]));
    let (legend, styles) = (vec!["low".into(), "high".into()], vec![Style::Dashed, Style::Line]);
    let options = Options { legend, styles, ..Options::default() };
    let plain = drawn(PLAIN, &[&low, &high], options.clone());
    assert!(plain.iter().flatten().all(|cell| cell.ink.is_none() && cell.paper.is_none()));
    assert!(text(&plain).contains("⠒ ⠒ low   *** high"));
    let plain = plot(&plain);
    assert!(plain[0].iter().all(|cell| cell.text == "*"));
    let gaps = plain[plain.len() - 1].iter().filter(|cell| cell.text == " ").count();
    assert!((plain[0].len() / 4..plain[0].len() / 2).contains(&gaps));

    let colored = drawn(COLOR, &[&low, &high], options);
    let inks: Vec<_> = colored[colored.len() - 1].iter().filter_map(|cell| cell.ink).collect();
    assert_eq!(inks, [0, 0, 1, 1, 1].map(curve::color));
}

#[test]
fn a_title_stays_text_and_takes_the_columns_that_a_terminal_gives_it() {
    let title = Some("a\x1b[31m\n\u{9b}\u{202e}地震e\u{301}".to_owned());
    let rows = drawn(PLAIN, &[&Array::from_vec(vec![0.0, 1.0])], Options { title, ..Options::default() });
    let start = rows[0].iter().position(|cell| cell.text == "a").unwrap();
    let letters: Vec<_> = rows[0][start..][..13].iter().map(|cell| cell.text.as_str()).collect();
    assert_eq!(letters, ["a", " ", "[", "3", "1", "m", " ", " ", "地", "", "震", "", "e\u{301}"]);
}

#[test]
fn panels_that_do_not_fit_move_down_and_then_to_another_picture() {
    let line = Array::from_vec(vec![0.0, 1.0]);
    let titled = |k| panel(&[&line], Options { title: Some(format!("P{k}")), ..Options::default() });
    let layout = |size, count, columns| {
        let (panels, sheet) = (Vec::from_iter((0..count).map(titled)), Sheet { columns, ..Sheet::default() });
        let pages = pictures(Screen { cells: size, ..PLAIN }, &panels, &sheet);
        let titles = |page| {
            let page = text(&cells(page));
            let rows = page.lines().filter(|line| line.contains('P'));
            rows.map(|line| line.replace([' ', 'P'], "")).collect::<Vec<_>>().join("/")
        };
        pages.iter().map(titles).collect::<Vec<_>>().join(", ")
    };
    assert_eq!(layout([200, 60], 3, None), "012");
    assert_eq!(layout([80, 24], 3, None), "01/2");
    assert_eq!(layout([80, 24], 5, None), "01/23, 4");
    assert_eq!(layout([200, 12], 4, None), "0123");
    assert_eq!(layout([200, 24], 3, Some(1)), "0/1, 2");
}

#[test]
fn size_sets_the_proportions_within_the_window() {
    let panels = [panel(&[&Array::from_vec(vec![0.0, 1.0])], Options::default())];
    let shown = |size| {
        let screen = Screen { pixels: Some(Pixels { size: [1000, 600], line: 16 }), ..COLOR };
        match &pictures(screen, &panels, &Sheet { size, ..Sheet::default() })[..] {
            [Picture::Pixels(bitmap)] => bitmap.size,
            _ => panic!("it is not one bitmap"),
        }
    };
    assert_eq!(
        [None, Some([400, 300]), Some([4000, 1000])].map(shown),
        [[1000, 600], [400, 300], [1000, 250]]
    );
}

#[test]
fn any_picture_fits_any_window() {
    let long = "地震 long ".repeat(40);
    let axes = vec![Axis::new(&long, "m", -6.5e6, 0.01); 2];
    let wide = matrix([30, 20], |x, t| 1e-200 * (x * t).sin() - 3e-190).with_axes(axes).unwrap();
    let (cube, nothing) = (
        matrix([9, 30], |x, t| (x * t).sin()).reshape(&[3, 3, 30]).unwrap(),
        matrix([2, 2], |_, _| f64::NAN),
    );
    let titled = |title: &str| Options { title: Some(title.to_owned()), ..Options::default() };
    let panels = [
        panel(&[&wide], titled(&long)),
        panel(&[&cube], titled("cube")),
        panel(&[&nothing], Options::default()),
        panel(&[&wide], Options { legend: vec![long.clone(); 30], ..titled("a") }),
        panel(&[&Array::from_vec(vec![f64::MAX])], Options { aspect: "equal".parse().ok(), ..titled("") }),
    ];
    let sheet = Sheet { title: Some(long.clone()), ..Sheet::default() };
    let sizes =
        [1, 2, 5, 11, 12, 20, 24, 39, 79].into_iter().flat_map(|x| [1, 2, 4, 5, 7, 11, 22].map(|y| [x, y]));
    for (k, size) in sizes.enumerate() {
        let pixels = (k % 3 == 0).then_some(Pixels { size: [7 * size[0], 15 * size[1]], line: 15 });
        for picture in pictures(Screen { cells: size, has_color: k % 2 == 0, pixels }, &panels, &sheet) {
            let (used, room) = match picture {
                Picture::Cells(rows) => ([rows[0].len(), rows.len()], size),
                Picture::Pixels(bitmap) => (bitmap.size, pixels.unwrap().size),
            };
            assert!(used[0] <= room[0] && used[1] <= room[1], "{used:?} in {room:?}");
        }
    }
}

#[test]
fn every_form_fits_any_window() {
    let cube = matrix([12, 10], |x, t| (0.5 * x + t).sin()).reshape(&[3, 4, 10]).unwrap();
    let line = Overlay {
        course: Course::Points { x: vec![0.0, 3.0], y: vec![2.0, 7.0] },
        style: None,
        name: String::new(),
    };
    let forms = [
        (Form::Slices, "axis 0 at 1"),
        (Form::Volume, "axis 2 0 to 9"),
        (Form::Wiggle, "⣿"),
        (Form::Image, "OO"),
    ];
    for (form, sign) in forms {
        let overlays = if form == Form::Image { vec![line.clone()] } else { Vec::new() };
        let options =
            Options { form: Some(form), overlays, title: Some("Title".into()), ..Options::default() };
        let usual = text(&drawn(PLAIN, &[&cube], options.clone()));
        assert!(usual.contains(sign) && usual.contains("Title"), "{usual}");
        for (cells, has_color) in
            [([1, 1], true), ([2, 30], false), ([70, 2], true), ([31, 9], true), ([65, 12], false)]
        {
            let rows = drawn(Screen { cells, has_color, pixels: None }, &[&cube], options.clone());
            assert!(rows.len() <= cells[1] && rows[0].len() <= cells[0]);
        }
    }
}

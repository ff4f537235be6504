//! Surveys as they really come.

use super::*;
use crate::formats::{self, Data, ReadOptions};
use crate::testing::shared;

fn read(path: &str) -> Option<Traces> {
    match formats::read(&Runtime::default(), &[shared(path)?], &ReadOptions::default()).unwrap() {
        Data::Traces(traces) => Some(traces),
        Data::Array(_) => panic!("{path} holds traces"),
    }
}

#[test]
fn marine_shots_with_a_junk_units_flag_need_no_options() {
    let Some(data) = read("data/field/viking_small.segy") else { return };
    for data in [data.clone(), with(data, "cdp", |_| 0.0)] {
        let (plan, heard) = attempt(&data, &Velocity::Constant(1500.0), &Options::default());
        assert!(heard.contains("126 bins of 12.5") && !heard.contains("warning"), "{heard}");
        let image = image_of(&plan.unwrap(), &data);
        assert_eq!(header(&image, "cdp"), (1..=126).map(f64::from).collect::<Vec<_>>());
        assert_eq!(header(&image, "cdpx")[..2], [1618.5, 1631.0]);
    }
}

#[test]
fn a_stack_with_junk_coordinates_needs_only_its_bin() {
    let Some(data) = read("data/field/npra_31_81.sgy") else { return };
    assert!(
        attempt(&data, &SPEED, &Options::default())
            .0
            .is_err_and(|error| error.message.contains("no coordinates"))
    );
    let plan = plan(&data, &Options { bin: Some([16.76; 2]), ..Options::default() });
    assert_all(&weights(&plan, 0), 16.76, 1e-5);
    assert_eq!(header(&image_of(&plan, &data), "cdp"), header(&data, "cdp"));
}

#[test]
fn a_cube_keeps_its_numbers_and_positions() {
    let Some(data) = read("data/formats/segy/f3.sgy") else { return };
    let (plan, heard) = attempt(&data, &SPEED, &Options::default());
    assert!(heard.contains("3-D operator on 23 x 18 bins") && !heard.contains("warning"), "{heard}");
    let image = image_of(&plan.unwrap(), &data);
    for name in ["iline", "xline", "cdpx", "cdpy"] {
        assert_near(&header(&image, name), &header(&data, name), 0.1);
    }
    let unnumbered = with(with(data, "iline", |_| 0.0), "xline", |_| 0.0);
    assert_eq!(inferred(&unnumbered).shape, [18, 23]);

    let Some(ragged) = read("data/formats/segy/f3-withdead.sgy") else { return };
    assert_eq!(inferred(&ragged).shape, [23, 18]);
}

#[test]
fn one_real_gather_is_one_midpoint() {
    let Some(data) = read("data/field/cdp700.su") else { return };
    let error = attempt(&data, &SPEED, &Options::default()).0.err().expect("a refusal");
    assert!(error.message.contains("one midpoint"), "{error}");
}

//! Binary files that the options describe.

use super::{Desk, assert_refused};
use crate::array::Array;
use crate::formats::{ReadOptions, WriteOptions};

fn layout(shape: &[i64], skip: u64) -> ReadOptions {
    let (dtype, endian) = ("uint16".parse().ok(), "big".parse().ok());
    ReadOptions { shape: Some(shape.to_vec()), dtype, endian, skip: Some(skip), ..Default::default() }
}

const FILE: [u8; 9] = [9, 0, 1, 0, 2, 1, 0, 0xff, 0xff];

#[test]
fn one_length_may_be_left_to_the_size() {
    let desk = Desk::new();
    let array = desk.array("radar.DZT", FILE, &layout(&[-1, 2], 1)).unwrap();
    assert_eq!((array.shape(), desk.values(&array)), (&[2, 2][..], vec![1.0, 2.0, 256.0, 65_535.0]));
}

#[test]
fn a_size_that_does_not_fit_gives_both_numbers() {
    let desk = Desk::new();
    let refused = |options, words| assert_refused(desk.array("a.bin", FILE, &options), &[words]);
    refused(layout(&[3], 1), "needs 6 bytes, and the file holds 8");
    refused(layout(&[-1, 3], 0), "a multiple of 6 bytes, and the file holds 9");
    refused(layout(&[1 << 62, 1 << 62], 1), "the file holds 8");
    refused(layout(&[-1, 0], 1), "the file holds 8");
    refused(layout(&[-1, -1], 1), "one may be -1");
    refused(layout(&[-1], 10), "`skip` is 10 bytes");
    refused(
        ReadOptions { skiprows: Some(1), ..Default::default() },
        "`skiprows` is for text, not raw binary",
    );
}

#[test]
fn integers_are_written_exactly_or_not_at_all() {
    let desk = Desk::new();
    let options =
        WriteOptions { dtype: "uint16".parse().ok(), endian: "big".parse().ok(), ..Default::default() };
    let write =
        |last: f64| desk.write_array(&Array::from_vec(vec![1.0, 2.0, 256.0, last]), "a.bin", &options);
    assert_eq!(write(65_535.0).unwrap(), FILE[1..]);
    for odd in [65_536.0, -1.0, 0.5, f64::NAN] {
        assert_refused(write(odd), &[&format!("{odd} cannot be stored as uint16")]);
    }
    assert_eq!(std::fs::read(desk.path("a.bin")).unwrap(), FILE[1..]);
}

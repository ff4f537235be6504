//! What is written, checked in its bytes, by reading it back, and by segyio.

use super::{Desk, Segy, assert_refused, number, python, ramps};
use crate::array::{Array, Axis};
use crate::formats::{Data, ReadOptions, WriteOptions, write};
use crate::runtime::Settings;
use crate::traces::header::ByteOrder;
use crate::traces::{Sampling, TraceOptions, Traces};

fn on_axis(len: usize, count: usize, unit: &str, t0: f64, dt: f64) -> Traces {
    let axes = vec![Axis::default(), Axis::new("", unit, t0, dt)];
    let array = Array::from_shape(&[len, count], ramps(len, count)).unwrap().with_axes(axes).unwrap();
    Traces::from_array(&array, TraceOptions::default()).unwrap()
}

fn with(traces: &Traces, name: &str, values: &[f64]) -> Traces {
    traces.clone().with_column(name, Array::from_vec(values.to_vec())).unwrap()
}

/// A file with something in every byte that does not describe its layout.
fn crowded() -> Segy {
    let mut file = Segy::new(3, 8).binary(3503, 2, 1);
    for range in [4..3200, 3200..3216, 3226..3254, 3300..3500] {
        range.for_each(|byte| file.head[byte] = b'A' + (byte % 26) as u8);
    }
    for (row, trace) in file.traces.iter_mut().enumerate() {
        (0..114).chain(118..240).for_each(|byte| trace[byte] = (1 + row + byte) as u8 % 100);
    }
    file.header(69, 2, |_| -10).header(71, 2, |_| -100).header(109, 2, |_| 25).header(215, 2, |_| -10)
}

#[test]
fn only_the_bytes_that_a_script_changed_are_changed() {
    let desk = Desk::new();
    let traces = desk.open(&crowded());
    assert_eq!(desk.write(&traces, "out.sgy").unwrap(), crowded().bytes());
    let changed = with(&with(&traces, "cdp", &[5.0, 6.0, 7.0]), "sx", &[0.25, 0.1, -3.0]);
    let expected = crowded().header(21, 4, |row| 5 + row as i64).header(73, 4, |row| [25, 10, -300][row]);
    assert_eq!(desk.write(&changed, "out.sgy").unwrap(), expected.bytes());
    let mut reversed = crowded();
    reversed.traces.reverse();
    assert_eq!(desk.write(&traces.select(vec![2, 1, 0]).unwrap(), "out.sgy").unwrap(), reversed.bytes());
    desk.assert_quiet();
}

#[test]
fn little_endian_files_keep_every_header() {
    let desk = Desk::new();
    let su = desk.traces(&desk.save("in.su", &crowded().traces.concat()), &ReadOptions::default()).unwrap();
    for (traces, name, start) in [(desk.open(&crowded()), "little.sgy", 3600), (su, "little.su", 0)] {
        let options = WriteOptions { endian: Some(ByteOrder::Little), ..WriteOptions::default() };
        write(&desk.runtime, &Data::Traces(traces), &desk.path(name), &options).unwrap();
        assert_eq!(std::fs::read(desk.path(name)).unwrap()[start + 116..][..2], 4000_u16.to_le_bytes());
        let again = desk.traces(&desk.path(name), &ReadOptions::default()).unwrap();
        assert_eq!(desk.write(&again, name).unwrap()[start..], crowded().traces.concat());
    }
}

#[test]
fn rev_0_junk_does_not_become_a_time_scalar() {
    let desk = Desk::new();
    let file = Segy::new(2, 4).binary(3501, 2, 0).header(109, 2, |_| 300).header(215, 2, |_| -2536);
    let bytes = desk.write(&desk.open(&file), "out.sgy").unwrap();
    assert_eq!([number(&bytes, 3600 + 109, 2), number(&bytes, 3600 + 215, 2)], [300, 1]);
}

#[test]
fn whole_microseconds_stay_in_rev_1() {
    let desk = Desk::new();
    for (dt, micros) in [(20e-6, 20), (0.000_249, 249), (f64::from(0.004_f32), 4000), (0.03, 30_000)] {
        let bytes = desk.write(&on_axis(1, 3, "s", 0.0, dt), "out.sgy").unwrap();
        let fields = [3217, 3600 + 117, 3225, 3501].map(|byte| number(&bytes, byte, 2));
        assert_eq!(fields, [micros, micros, 5, 0x0100]);
    }
}

#[test]
fn any_axis_reads_back_exactly() {
    let desk = Desk::new();
    let axes = [
        ("s", -2.5e-9, 9.375e-11),
        ("s", 0.0, 62.5e-6),
        ("s", -std::f64::consts::SQRT_2 / 15.0, 0.001),
        ("s", 0.0005, 0.002),
        ("s", 40.0, 0.1),
        ("s", 1.7e9, 1.0 / 3.0),
        ("m", -250.0, 5.0),
        ("ft", 7900.25, 100.0),
    ];
    for (unit, t0, dt) in axes {
        let expected = Sampling { count: 5, dt: Some(dt), t0, unit: unit.to_owned() };
        let mut traces = on_axis(2, 5, unit, t0, dt);
        for name in ["a.sgy", "b.sgy", "c.su", "d.su", "e.sgy"] {
            traces = desk.round_trip(&traces, name);
            assert_eq!((traces.sampling(), desk.samples(&traces)), (&expected, ramps(2, 5)), "{name}");
        }
    }
    desk.assert_quiet();
    let radar = desk.write(&on_axis(1, 5, "ns", 0.0, 0.125), "radar.sgy").unwrap();
    assert_eq!(number(&radar, 3501, 2), 0x0200);
    assert!((f64::from_bits(number(&radar, 3273, 8) as u64) - 0.125e-3).abs() < 1e-18);
}

#[test]
fn a_full_text_header_is_kept_beside_the_axis_note() {
    let desk = Desk::new();
    let radar = desk.open_with(
        &crowded().bytes(),
        ReadOptions { dt: Some(1e-10), t0: Some(-3e-9), ..Default::default() },
    );
    let again = desk.round_trip(&radar.unwrap(), "a.sgy");
    assert_eq!(*again.sampling(), Sampling::time(8, 1e-10, -3e-9));
    let bytes = desk.write(&again, "b.sgy").unwrap();
    assert_eq!((&bytes[..3200], number(&bytes, 3505, 2)), (&crowded().head[..3200], 1));
}

#[test]
fn a_note_that_the_headers_contradict_is_ignored() {
    let desk = Desk::new();
    let mut bytes = desk.write(&on_axis(1, 5, "s", 0.012_345_678_9, 0.004), "out.sgy").unwrap();
    bytes[3600 + 108..][..2].copy_from_slice(&100_i16.to_be_bytes());
    assert_eq!(desk.open_with(&bytes, ReadOptions::default()).unwrap().sampling().t0, 0.1);
}

#[test]
fn a_coordinate_scalar_is_chosen_to_fit() {
    let desk = Desk::new();
    let traces = desk.open(&Segy::new(2, 3).header(81, 4, |_| 70));
    let scalar_for = |sx: [f64; 2]| {
        let again = desk.round_trip(&with(&traces, "sx", &sx), "out.sgy");
        assert_eq!(desk.column(&again, "gx"), [70.0; 2]);
        (desk.column(&again, "scalco")[0], desk.column(&again, "sx"))
    };
    assert_eq!(scalar_for([1.0, 2.0]), (0.0, vec![1.0, 2.0]));
    assert_eq!(scalar_for([12.5, 6_074_232.9]), (-10.0, vec![12.5, 6_074_232.9]));
    assert_eq!(scalar_for([f64::from(0.1_f32), 0.0]), (-10.0, vec![0.1, 0.0]));
    assert_eq!(scalar_for([5e9, 10.0]), (10.0, vec![5e9, 10.0]));
    desk.assert_quiet();
    assert_eq!(scalar_for([6_074_232.123_4, 0.0]), (-100.0, vec![6_074_232.12, 0.0]));
    desk.assert_warned("rounded `sx` to steps of 0.01");
    let asked = desk.round_trip(&with(&traces, "scalco", &[-1000.0; 2]), "out.sgy");
    assert_eq!([desk.column(&asked, "scalco"), desk.column(&asked, "gx")], [[-1000.0; 2], [70.0; 2]]);
    assert_refused(
        desk.write(&with(&traces, "sx", &[0.0, 1e15]), "out.sgy"),
        &["`sx` of trace 1", "not fit"],
    );
}

#[test]
fn what_is_dropped_or_rounded_is_named() {
    let desk = Desk::new();
    let file = Segy::new(2, 3).header(189, 4, |_| 9).header(99, 2, |_| 14).header(215, 2, |_| -10);
    let traces = with(&with(&desk.open(&file), "tide", &[0.5, 0.7]), "offset", &[12.4, 25.0]);
    let again = desk.round_trip(&traces, "out.su");
    assert_eq!([desk.column(&again, "offset"), desk.column(&again, "sstat")], [[12.0, 25.0], [0.001; 2]]);
    assert_eq!(desk.column(&again, "d2"), [0.0; 2]);
    desk.assert_warned("dropped `iline`, `tide`, which SU has no place for");
    desk.assert_warned("rounded `offset` to steps of 1");
    desk.assert_warned("rounded `sstat` to steps of 0.001");
}

#[test]
fn many_traces_and_long_traces_overflow_nothing() {
    let desk = Desk::with(Settings { memory: Some(1 << 20), ..Settings::default() });
    let many = desk.round_trip(&on_axis(33_000, 2, "s", 0.0, 0.004), "many.sgy");
    assert_eq!((desk.samples(&many), desk.column(&many, "tracl")[32_999]), (ramps(33_000, 2), 33_000.0));
    let long = on_axis(2, 70_000, "s", 0.0, 0.004);
    assert_eq!(desk.samples(&desk.round_trip(&long, "long.sgy")), ramps(2, 70_000));
    assert_refused(desk.write(&long, "long.su"), &["at most 65535"]);
}

#[test]
fn writing_over_the_file_being_read_is_safe() {
    let desk = Desk::new();
    let traces = desk.open(&Segy::new(3000, 50));
    let negated = desk.round_trip(&traces.map_samples(&desk.runtime, |x| -x).unwrap(), "in.sgy");
    assert_eq!(desk.samples(&negated), ramps(3000, 50).iter().map(|x| -x).collect::<Vec<_>>());
    assert_eq!(desk.samples(&traces), ramps(3000, 50));
}

#[test]
fn a_failed_write_leaves_the_folder_as_it_was() {
    let desk = Desk::with(Settings { memory: Some(1), ..Settings::default() });
    let traces = desk.open(&Segy::new(3000, 50));
    let old = desk.save("old.sgy", b"precious");
    let mut too_large = vec![1.0; 3000];
    too_large[2999] = 40_000.0;
    assert_refused(
        desk.write(&with(&traces, "trid", &too_large), "old.sgy"),
        &["`trid` of trace 2999 is 40000"],
    );
    std::fs::File::options().write(true).open(desk.path("in.sgy")).unwrap().set_len(1_000_000).unwrap();
    for name in ["new.sgy", "new.npy"] {
        assert_refused(desk.write(&traces, name), &["in.sgy", "ends too early"]);
    }
    desk.runtime.interrupt();
    assert_refused(desk.write(&traces.select_range(0..10).unwrap(), "old.sgy"), &["interrupted"]);
    assert_eq!(std::fs::read(old).unwrap(), b"precious");
    assert_eq!(std::fs::read_dir(desk.path("")).unwrap().count(), 2);
}

#[test]
fn segyio_reads_what_is_written() {
    let desk = Desk::new();
    let put = |array: Array, name: &str| {
        write(&desk.runtime, &Data::Array(array), &desk.path(name), &Default::default())
    };
    let cube = Array::from_shape(&[3, 4, 5], (0..60).map(|k| k as f32).collect()).unwrap();
    assert_refused(put(cube.clone(), "cube.sgy"), &["no step", "dt: 0.004"]);
    let axes = |last| vec![Axis::new("x", "m", 500_000.0, 12.5), Axis::new("y", "m", 0.0, 25.0), last];
    for name in ["cube.sgy", "cube.su"] {
        put(cube.clone().with_axes(axes(Axis::new("time", "s", 0.1005, 0.002))).unwrap(), name).unwrap();
    }
    put(cube.with_axes(axes(Axis::new("depth", "m", 100.0, 5.0))).unwrap(), "depth.sgy").unwrap();
    desk.write(&on_axis(2, 70_000, "s", 0.0, 0.001), "long.sgy").unwrap();
    desk.write(&on_axis(2, 9, "ns", 0.0, 0.1), "radar.sgy").unwrap();
    let code = "
import numpy as np, segyio
cube = np.arange(60).reshape(3, 4, 5)
for name, first, step in [('cube.sgy', 100.5, 2), ('depth.sgy', 100, 5)]:
    with segyio.open(name, strict=True) as f:
        assert list(f.ilines) == [1, 2, 3] and list(f.xlines) == [1, 2, 3, 4]
        assert np.allclose(f.samples, first + step * np.arange(5)), f.samples
        assert (segyio.tools.cube(f) == cube).all()
        assert [f.header[11][byte] for byte in (71, 181, 185)] == [-10, 5000250, 750]
        assert f.text[0].startswith(b'C 1 WRITTEN BY UNDULA')
with segyio.su.open('cube.su', ignore_geometry=True) as f:
    assert (f.trace.raw[:] == cube.reshape(12, 5)).all()
for name, count in [('long.sgy', 70000), ('radar.sgy', 9)]:
    with segyio.open(name, ignore_geometry=True) as f:
        assert (f.trace[1] == 2000 + np.arange(count)).all()
";
    python("segyio", code, &desk.path(""));
}

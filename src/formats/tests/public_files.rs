//! Files from other projects, against what other programs read in them.

use serde_json::Value;

use super::{Desk, assert_refused};
use crate::formats::segy::SampleFormat;
use crate::formats::{Data, ReadOptions, info};
use crate::testing::shared;
use crate::traces::Traces;

/// Each file in the folders, with its right answers.
fn expected(folders: &[&str]) -> Vec<(std::path::PathBuf, Value)> {
    let Some(root) = shared("data/formats") else { return Vec::new() };
    let all: Value = serde_json::from_slice(&std::fs::read(root.join("expected.json")).unwrap()).unwrap();
    let files = folders.iter().flat_map(|folder| {
        let names = std::fs::read_dir(root.join(folder)).unwrap().map(|entry| entry.unwrap().file_name());
        names.map(move |name| format!("{folder}/{}", name.display()))
    });
    files.map(|name| (root.join(&name), all[&name].clone())).collect()
}

#[track_caller]
fn assert_close(found: f64, expected: &Value, tolerance: f64, what: &str) {
    let expected = expected.as_f64().unwrap();
    assert!((found - expected).abs() <= tolerance * expected.abs(), "{what}: {found}, not {expected}");
}

fn check_traces(desk: &Desk, traces: &Traces, answer: &Value, name: &str) {
    assert_eq!(traces.len() as u64, answer["traces"], "{name}");
    assert_eq!(traces.sampling().count as u64, answer["samples"], "{name}");
    let samples: Vec<f64> = desk.samples(traces).into_iter().map(f64::from).collect();
    assert_close(samples.iter().map(|x| x * x).sum(), &answer["sum_sq"], 1e-6, name);
    let sum = answer["sum"].as_f64().unwrap();
    let scale = answer["sum_sq"].as_f64().unwrap().sqrt().max(sum.abs());
    assert!((samples.iter().sum::<f64>() - sum).abs() <= 1e-6 * scale, "{name}: sum");
    for pair in answer["first_nonzero"].as_array().unwrap() {
        assert_close(samples[pair[0].as_u64().unwrap() as usize], &pair[1], 1e-7, name);
    }
    if answer["status"] != "ambiguous" {
        assert_eq!(traces.sampling().dt, answer["dt_s"].as_f64(), "{name}");
    }
    if let Some(t0) = answer["t0_s"].as_f64() {
        assert_eq!(traces.sampling().t0, t0, "{name}");
    }
    for (end, row) in [("first", 0), ("last", traces.len() - 1)] {
        for (key, value) in answer[end].as_object().unwrap() {
            let header = match key.as_str() {
                "coord_scalar" => "scalco",
                "inline" => "iline",
                "crossline" => "xline",
                other => other,
            };
            let value = if value.is_null() { &Value::from(0) } else { value };
            assert_close(desk.column(traces, header)[row], value, 1e-14, &format!("{name}: {end} {header}"));
        }
    }
    for (header, value) in
        ["d1", "f1", "d2", "f2"].iter().zip(answer["su_d1_f1_d2_f2"].as_array().into_iter().flatten())
    {
        assert_close(desk.column(traces, header)[0], value, 1e-14, name);
    }
}

#[test]
fn every_segy_and_su_file_gives_its_answer_and_survives_being_written() {
    for (path, answer) in expected(&["segy", "su"]) {
        let (desk, name) = (Desk::new(), path.display().to_string());
        let mut result = desk.traces(&path, &ReadOptions::default());
        if answer["status"] == "refuse" {
            assert_refused(result, &[&name, "hint"]);
            continue;
        }
        if answer["status"] == "truncated" {
            assert_refused(
                result,
                &[&format!("{} bytes into trace {}", answer["leftover_bytes"], answer["traces"])],
            );
            result = desk.traces(&path, &ReadOptions { salvage: true, ..Default::default() });
        }
        let traces = result.unwrap_or_else(|error| panic!("{error}"));
        if answer["traces"] == 0 {
            assert_eq!(traces.len(), 0);
            continue;
        }
        check_traces(&desk, &traces, &answer, &name);
        if answer["status"] == "ambiguous" {
            desk.assert_warned("binary header's is used");
        }
        if answer["status"] != "truncated" {
            let described = info(&desk.runtime, &path).unwrap();
            assert!(
                described.contains(&format!("{}-endian", answer["byte_order"].as_str().unwrap())),
                "{name}"
            );
            assert!(described.contains(&format!("(format {})", answer["format"])), "{name}");
        }
        let copy = if answer.get("su_d1_f1_d2_f2").is_some() { "copy.su" } else { "copy.sgy" };
        check_traces(&desk, &desk.round_trip(&traces, copy), &answer, &format!("the copy of {name}"));
    }
}

#[test]
fn ordinary_files_open_without_a_warning() {
    let Some(data) = shared("data") else { return };
    let desk = Desk::new();
    let field = ["field/viking_small.segy", "field/npra_31_81.sgy", "field/cdp700.su"];
    for name in
        field.into_iter().chain(["formats/segy/f3.sgy", "formats/segy/small.sgy", "formats/su/ozdata16.su"])
    {
        desk.traces(&data.join(name), &ReadOptions::default()).unwrap();
    }
    desk.assert_quiet();
}

#[test]
fn a_false_format_code_is_overridden() {
    let Some(path) = shared("data/formats/segy/Format4msb.sgy") else { return };
    let desk = Desk::new();
    assert_refused(desk.read(&path, &ReadOptions::default()), &["sample format 4", "sample_format"]);
    // Its samples are the IEEE floats of f3.sgy, whose sum this is.
    let options = ReadOptions { sample_format: Some(SampleFormat::Float32), ..Default::default() };
    let sum: f64 = desk.samples(&desk.traces(&path, &options).unwrap()).into_iter().map(f64::from).sum();
    assert_eq!(sum, 780251.0);
}

#[test]
fn a_file_misaligned_in_its_first_trace_has_nothing_to_salvage() {
    let Some(path) = shared("data/formats/su/oz16_ragged.su") else { return };
    let options = ReadOptions { salvage: true, ..Default::default() };
    assert_refused(Desk::new().read(&path, &options), &["misaligned in trace 0"]);
}

#[test]
fn samples_equal_those_that_obspy_decoded() {
    let Some(root) = shared("data/formats") else { return };
    let desk = Desk::new();
    for name in ["00001034.sgy", "1.sgy", "example.y", "ld0042_file_00018.sgy"] {
        let read = |file: String| desk.read(&root.join(file), &ReadOptions::default()).unwrap();
        let (Data::Traces(ours), Data::Array(theirs)) =
            (read(format!("segy/{name}_first_trace.sgy")), read(format!("npy/{name}_first_trace.npy")))
        else {
            panic!("{name} is of the wrong kind")
        };
        assert_eq!(desk.samples(&ours), theirs.cast::<f32>().unwrap().as_slice().unwrap(), "{name}");
    }
}

#[test]
fn every_npy_file_gives_its_answer() {
    let desk = Desk::new();
    for (path, answer) in expected(&["npy"]) {
        let (result, name) = (desk.read(&path, &ReadOptions::default()), path.display().to_string());
        if answer["status"] == "refuse" {
            assert_refused(result, &[if name.contains("objarr") { "pickled" } else { "records" }]);
            continue;
        }
        let Data::Array(array) = result.unwrap() else { panic!("{name} gave traces") };
        assert_eq!(Value::from(array.shape()), answer["shape"], "{name}");
        let values = array.cast::<num_complex::Complex64>().unwrap();
        let index: Vec<usize> = serde_json::from_value(answer["index"].clone()).unwrap();
        for (found, expected) in
            [(values.sum(), &answer["sum"]), (values[index.as_slice()], &answer["value"])]
        {
            assert_close(found.re, expected.get(0).unwrap_or(expected), 1e-12, &name);
            assert_close(found.im, expected.get(1).unwrap_or(&0.into()), 1e-12, &name);
        }
    }
}

#[test]
fn every_rsf_file_gives_its_answer() {
    let desk = Desk::new();
    for (path, answer) in expected(&["rsf"]).into_iter().filter(|file| !file.1.is_null()) {
        let name = path.display().to_string();
        let Data::Array(array) = desk.read(&path, &ReadOptions::default()).unwrap() else { panic!("{name}") };
        assert_eq!(array.shape().len(), 2);
        for (k, (&length, axis)) in (1..).zip(array.shape().iter().zip(array.axes()).rev()) {
            for (key, found) in [("n", length as f64), ("o", axis.origin), ("d", axis.step)] {
                assert_close(found, &answer["axes"][format!("{key}{k}")], 0.0, &name);
            }
        }
        let values = desk.values(&array);
        assert_close(values.iter().sum(), &answer["sum"], 1e-9, &name);
        assert_close(values.iter().map(|x| x * x).sum(), &answer["sum_sq"], 1e-9, &name);
    }
    desk.assert_quiet();
}

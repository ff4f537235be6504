//! Bad input gets a message that names the cause and status 1, and leaves every file as it was.

use crate::Folder;

/// Saves a small survey as in.sgy, after `spoil` has had it as `t`.
fn survey(spoil: &str) -> Folder {
    let folder = Folder::with("image.sgy", "an earlier result");
    let make = "let t = synthetic_survey(#{ shape: 20, fold: 2, samples: 100 });";
    folder.script(&format!(r#"{make} {spoil}; t.write("in.sgy");"#)).succeeds();
    folder
}

#[track_caller]
fn refused(folder: &Folder, parameters: &str, cause: &str) {
    let before = folder.files();
    folder.run_line(&format!("demo --input in.sgy {parameters}")).fails(1, cause);
    assert_eq!(folder.files(), before);
    assert_eq!(std::fs::read(folder.path("image.sgy")).unwrap(), b"an earlier result");
}

#[test]
fn a_missing_file() {
    refused(&survey(""), "--velocity 2000 --input gone.sgy", "cannot read gone.sgy");
    refused(&survey(""), "--velocity gone.npy", "cannot read gone.npy");
}

#[test]
fn a_cut_file() {
    let folder = survey("");
    let file = std::fs::File::options().write(true).open(folder.path("in.sgy")).unwrap();
    file.set_len(3600 + 17 * (240 + 400) + 300).unwrap();
    refused(&folder, "--velocity 2000", "trace 17");
}

#[test]
fn no_coordinates() {
    refused(&survey("t = traces(t.data, #{ headers: #{ fldr: 1 } })"), "--velocity 2000", "coordinates");
}

#[test]
fn a_velocity_that_is_missing_or_impossible() {
    let folder = survey("");
    refused(&folder, "", "the velocity is missing");
    refused(&folder, "--velocity fast", "neither a number nor a file");
    refused(&folder, "--velocity 0", "velocity must be positive");
    refused(&folder, "--velocity -2000", "-2000");
    refused(&folder, "--velocity NaN", "NaN");
    refused(&folder, "--velocity 2.2", "km/s");
}

#[test]
fn a_sample_that_is_not_a_number() {
    let folder = survey("let spoilt = zeros(t.shape); spoilt[[13, 50]] = 0.0 / 0.0; t += spoilt");
    refused(&folder, "--velocity 2000", "trace 13");
}

#[test]
fn a_grid_that_misses_the_data_or_is_absurd() {
    let folder = survey("");
    refused(
        &folder,
        "--velocity 2000 --origin 500000,6000000 --step 12.5 --shape 20",
        "grid misses the data",
    );
    refused(&folder, "--velocity 2000 --origin 0,0 --step 1 --shape 1000000,1000000", "too large");
    refused(&folder, "--velocity 2000 --step 25", "`grid.origin` is missing");
}

#[test]
fn an_output_that_cannot_be_written_is_found_before_the_input_is_read() {
    let folder = survey("");
    std::fs::create_dir(folder.path("folder.sgy")).unwrap();
    for (parameters, cause) in [
        ("--output gone/image.sgy", "cannot write gone/image.sgy"),
        ("--output folder.sgy", "cannot write folder.sgy"),
        ("--output image.png", "cannot tell the format of --output 'image.png'"),
        ("--output .sgy", "cannot tell the format of --output"),
        ("--output=", "cannot tell the format of --output"),
        ("--picture gone/image.png", "cannot write gone/image.png"),
        ("--picture image.jpg", "cannot tell the format of --picture 'image.jpg'"),
    ] {
        refused(&folder, &format!("--velocity 2000 --input gone.sgy {parameters}"), cause);
    }
}

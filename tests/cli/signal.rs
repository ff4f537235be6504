//! Signal processing of a field record.

use crate::Folder;
use crate::testing::shared;

#[test]
fn gain_evens_out_a_field_shot_and_deconvolution_flattens_its_spectrum() {
    let Some(path) = shared("data/formats/su/ozdata16.su") else { return };
    let script = r#"
        let shot = read(param("input", "The shot"));
        let decay = |t| rms(t.window([0.5, 1.5])) / rms(t.window([4, 5]));
        assert(decay.call(shot) > 100 && decay.call(shot.time_gain(2)) < 10);
        assert_close(decay.call(shot.agc(0.5)), 1, 0.2);

        let roughness = |t| {
            let s = spectrum(t);
            let band = s[(s.coords(0) > 10) & (s.coords(0) < 60)];
            std(band) / mean(band)
        };
        let gained = shot.time_gain(2).balance();
        assert(roughness.call(gained.deconvolve(0.16)) < roughness.call(gained) / 3);"#;
    Folder::with("flow.rhai", script)
        .run(&["run", "flow.rhai", "--input", path.to_str().unwrap()])
        .succeeds();
}

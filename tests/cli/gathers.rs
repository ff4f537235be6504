//! What editing and gathers report beside their results. The rest is in `language/gathers.rhai`.

use crate::Folder;

#[test]
fn a_stack_warns_when_cdp_starts_again_on_each_line() {
    let survey = "let t = synthetic_survey(#{ shape: [3, 4], fold: 2, samples: 20 });";
    let run = Folder::new().script(&format!("{survey} print(t.stack().len());"));
    assert_eq!((run.out.as_str(), run.err.as_str()), ("12\n", ""));
    let run = Folder::new().script(&format!(r#"{survey} t["cdp"] = t["xline"]; t.stack();"#));
    assert!(run.err.contains("traces of one `cdp` differ in `iline` or `xline`"), "{}", run.err);
}

#[test]
fn a_mute_that_leaves_nothing_warns() {
    let run = Folder::new().script("print(max(traces(ones([2, 100]), #{ dt: 0.004 }).mute(1)));");
    assert_eq!(run.out, "0.0\n");
    assert!(run.err.contains("mute: it leaves nothing"), "{}", run.err);
}

#[test]
fn a_failure_names_its_gather() {
    let script = r#"let t = traces(ones([3, 2]), #{ headers: #{ fldr: [7, 8, 8] } });
        t.map_gathers("fldr", |g| assert(g.len() == 1));"#;
    let run = Folder::new().script(script);
    assert_eq!(run.status, Some(1));
    assert!(run.err.contains("stopped at the gather with `fldr` 8"), "{}", run.err);
}

#[test]
fn an_area_with_no_line_numbers_is_not_silently_a_line() {
    let script = |shape| {
        format!(
            r#"let t = synthetic_survey(#{{ shape: {shape}, fold: 1, samples: 20 }}); t["iline"] = 0; t["xline"] = 0; t.coherence();"#
        )
    };
    let run = Folder::new().script(&script("[8, 8]"));
    assert!(run.err.contains("the coordinates cover an area"), "{}", run.err);
    assert_eq!(Folder::new().script(&script("20")).err, "");
}

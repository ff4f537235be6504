//! What a script may touch under `--sandbox`.

use std::fs;

use super::{Folder, Run};

const OUTSIDE: &str = "it leads outside the sandbox";
const COPY: &str = r#"write(read(param("input", "from")), param("output", "copy.txt", "to"));"#;
const TRACES: &str = "traces(ones([2, 4]), #{ dt: 0.004 })";

/// A working directory, `work`, beside two folders that are not the script's to touch.
struct Site(Folder);

impl Site {
    fn new() -> Self {
        let site = Self(Folder::new());
        for name in ["work/own.txt", "work/sub/deep.txt", "private/secret.txt", "work2/secret.txt"] {
            site.save(name, "1 2 3\n");
        }
        site.save("copy.rhai", COPY);
        site
    }

    fn save(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.0.path(name).parent().unwrap()).unwrap();
        fs::write(self.0.path(name), contents).unwrap();
    }

    fn text(&self, name: &str) -> String {
        fs::read_to_string(self.0.path(name)).unwrap()
    }

    fn count(&self, folder: &str) -> usize {
        fs::read_dir(self.0.path(folder)).unwrap().count()
    }

    fn run(&self, words: &[&str]) -> Run {
        let mut command = self.0.command(&[&["--sandbox"], words].concat());
        command.current_dir(self.0.path("work")).output().unwrap().into()
    }

    fn eval(&self, code: &str) -> Run {
        self.run(&["eval", code])
    }

    /// Runs `code` with `given` typed as a parameter that it does not use.
    fn given(&self, given: &str, code: &str) -> Run {
        self.run(&["eval", &format!(r#"param("word", "any"); {code}"#), "--word", given])
    }

    fn copy(&self, input: &str, output: &str) -> Run {
        self.run(&["run", "../copy.rhai", "--input", input, "--output", output])
    }

    fn save_traces(&self, name: &str) {
        self.0.run(&["eval", &format!("{TRACES}.write({name:?})")]).succeeds();
    }
}

#[test]
fn the_working_directory_is_open() {
    let site = Site::new();
    let absolute = site.0.path("work/own.txt");
    for path in ["own.txt", "./sub/deep.txt", "sub/../own.txt", "../work/own.txt", absolute.to_str().unwrap()]
    {
        site.eval(&format!("read({path:?}).sum()")).prints("6.0");
    }
    site.eval(r#"assert_writable("sub/a.png"); plot([1, 2], "sub/a.png"); write([4], "sub/a.txt")"#)
        .succeeds();
    assert_eq!((site.text("work/sub/a.txt").trim(), site.count("work/sub")), ("4", 3));
}

#[test]
fn no_route_leads_outside() {
    let site = Site::new();
    let absolute = site.0.path("private");
    for folder in
        ["../private", "sub/../../private", "gone/../../private", "../work2", absolute.to_str().unwrap()]
    {
        let path = format!("{folder}/secret.txt");
        site.eval(&format!("read({path:?})")).fails(1, &format!("cannot read {path}: {OUTSIDE}"));
        site.eval(&format!("write([0], {path:?})")).fails(1, &format!("cannot write {path}: {OUTSIDE}"));
    }
    for extension in ["sgy", "su", "npy", "rsf", "bin", "csv"] {
        site.eval(&format!(r#"{TRACES}.write("../private/a.{extension}")"#)).fails(1, OUTSIDE);
        site.eval(&format!(r#"read(["../private/a.{extension}"])"#)).fails(1, OUTSIDE);
    }
    site.eval(r#"plot([1, 2], "../private/a.png")"#).fails(1, OUTSIDE);
    site.eval(r#"assert_writable("../private/a.sgy")"#).fails(1, "--no-sandbox");
    assert_eq!((site.count("private"), site.text("private/secret.txt").as_str()), (1, "1 2 3\n"));
}

#[test]
fn the_last_flag_wins() {
    let (site, code) = (Site::new(), r#"read("../private/secret.txt").sum()"#);
    site.run(&["eval", code, "--no-sandbox"]).prints("6.0");
    site.run(&["--no-sandbox", "eval", code, "--sandbox"]).fails(1, OUTSIDE);
    site.eval(r#"param("no_sandbox", true, "a switch")"#).fails(1, "belongs to undula itself");
}

#[test]
fn nothing_tells_whether_a_file_outside_exists() {
    let site = Site::new();
    let codes = [
        r#"read("../private/secret.txt")"#,
        r#"write([0], "../private/secret.txt")"#,
        r#"read("../private/*.txt")"#,
        r#"read("../*/s*")"#,
        r#"read("../**/*.txt")"#,
        r#"read("s*/../../private/*")"#,
        r#"read("../private/../work/own.txt")"#,
        r#"read("../private/../work/o*.txt")"#,
    ];
    let answers = || codes.map(|code| format!("{:?}", site.eval(code)));
    let before = answers();
    assert!(before[..6].iter().all(|answer| answer.contains(OUTSIDE)), "{before:?}");
    assert!(before[2..].iter().all(|answer| !answer.contains("secret")), "{before:?}");
    fs::remove_dir_all(site.0.path("private")).unwrap();
    assert_eq!(answers(), before);
}

#[test]
fn a_typed_file_is_allowed_and_its_neighbours_are_not() {
    let site = Site::new();
    site.copy("../private/secret.txt", "../private/new.txt").succeeds();
    assert_eq!(site.text("private/new.txt").split_whitespace().collect::<Vec<_>>(), ["1.0", "2.0", "3.0"]);
    assert_eq!(site.count("private"), 2, "the draft is gone");
    site.given("../private/new.txt", r#"read("../private/secret.txt")"#).fails(1, OUTSIDE);
    site.given("../private/new", r#"write([0], "../private/new.txt")"#).fails(1, OUTSIDE);
    site.run(&["info", "../private/secret.txt"]).succeeds();
}

#[test]
fn a_typed_folder_is_allowed_with_all_under_it() {
    let site = Site::new();
    site.given("../private/", r#"write(read("../private/s*.txt"), "../private/b.npy")"#).succeeds();
    site.given("../private", r#"read("../private/../work2/secret.txt")"#).fails(1, OUTSIDE);
    site.given("../private", r#"assert_writable("../private/.profile")"#).fails(1, "protects hidden files");
}

#[test]
fn a_default_or_a_word_that_is_no_path_allows_nothing() {
    let site = Site::new();
    site.eval(r#"read(param("input", "../private/secret.txt", "from"))"#).fails(1, OUTSIDE);
    for word in ["", ".", "..", "../", "/", "*", "../*/*"] {
        site.given(word, r#"read("../private/secret.txt")"#).fails(1, OUTSIDE);
    }
    site.save("self.rhai", r#"assert_writable("../self.rhai")"#);
    site.run(&["run", "../self.rhai"]).fails(1, OUTSIDE);
}

#[test]
fn a_typed_pattern_allows_its_matches() {
    let site = Site::new();
    ["private/line1.sgy", "private/line2.sgy", "private/other.sgy"]
        .iter()
        .for_each(|name| site.save_traces(name));
    site.given("../private/line*.sgy", r#"read("../private/line*.sgy").len()"#).prints("4");
    site.given("../private/line*.sgy", r#"read("../private/line2.sgy").write("../private/line2.sgy")"#)
        .succeeds();
    site.given("../private/line*.sgy", r#"read("../private/*.sgy")"#).fails(1, OUTSIDE);
    site.given("../private/line*.sgy", r#"read("../private/other.sgy")"#).fails(1, OUTSIDE);
    site.copy("../private/shot*.sgy", "a.sgy").fails(1, "no file matches");
    site.save("work/undula.toml", "");
    site.given("u*", r#"assert_writable("undula.toml")"#).fails(1, "protects undula.toml");
}

#[test]
fn an_rsf_header_cannot_point_outside() {
    let site = Site::new();
    site.save("private/a.rsf@", [1.5_f32, 2.0].map(f32::to_le_bytes).concat());
    site.save("private/a.rsf", "n1=2 in=\"/moved/a.rsf@\"");
    site.given("../private/a.rsf", r#"read("../private/a.rsf").sum()"#).prints("3.5");
    site.save("work/b.rsf", "n1=2 in=../private/a.rsf@");
    site.eval(r#"read("b.rsf")"#).fails(1, OUTSIDE);
    site.given("../private", r#"read("b.rsf").sum()"#).prints("3.5");
    site.save("private/c.rsf", "n1=3 data_format=ascii_float in=secret.txt");
    site.copy("../private/c.rsf", "c.txt").fails(1, OUTSIDE);
}

#[test]
fn what_a_program_would_obey_is_written_only_if_it_is_named() {
    let site = Site::new();
    ["work/.git/config", "work/bare/HEAD", "work/bare/refs/a"]
        .iter()
        .for_each(|name| site.save(name, "kept"));
    let names =
        [".bashrc", ".git/config", "sub/.envrc", "undula.toml", "sub/UNDULA.LOCK", "flow.rhai", "HEAD"];
    let write = |name| format!(r#"write([1], {name:?}, #{{ format: "text" }})"#);
    for name in names.into_iter().chain(["bare/config", "sub/../.git/new"]) {
        site.eval(&write(name)).fails(1, &format!("cannot write {name}: the sandbox protects"));
    }
    assert_eq!((site.text("work/.git/config").as_str(), site.count("work")), ("kept", 4));
    for name in names {
        site.given(name, &write(name)).succeeds();
    }
}

#[test]
fn a_script_cannot_be_hidden_behind_its_short_name() {
    let site = Site::new();
    site.save("work/flow.rhai", "");
    site.eval(r#"assert_writable("flow")"#).fails(1, "protects the names of scripts");
    site.eval(r#"assert_writable("flow.txt"); assert_writable("other")"#).succeeds();
}

#[test]
fn a_refused_import_says_what_would_allow_it() {
    let site = Site::new();
    site.save("private/main.rhai", r#"import "helper" as helper;"#);
    site.save("private/helper.rhai", "");
    site.run(&["run", "../private/main.rhai"]).fails(1, "run from a folder that holds the imported file");
    site.0.run_line("run private/main.rhai --sandbox").succeeds();
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
    use std::os::unix::process::CommandExt;

    use super::*;
    use crate::testing::skip;

    fn linked(links: &[(&str, &str)]) -> Site {
        let site = Site::new();
        links.iter().for_each(|(link, target)| symlink(target, site.0.path("work").join(link)).unwrap());
        site
    }

    #[test]
    fn links_do_not_lead_outside() {
        let site = linked(&[
            ("file.txt", "../private/secret.txt"),
            ("dead.txt", "../private/new.txt"),
            ("chain.txt", "dead.txt"),
            ("door", "../private"),
            ("circle.txt", "circle.txt"),
        ]);
        let paths = ["file.txt", "dead.txt", "chain.txt", "door/secret.txt", "door/new.txt", "circle.txt"];
        for path in paths.into_iter().chain(["door/../work2/secret.txt"]) {
            site.eval(&format!("read({path:?})")).fails(1, &format!("{path}: {OUTSIDE}"));
            site.eval(&format!("write([0], {path:?})")).fails(1, &format!("{path}: {OUTSIDE}"));
        }
        for pattern in ["door/*", "d*r/*.txt", "f*.txt", "**/f*.txt"] {
            let run = site.eval(&format!("read({pattern:?})"));
            assert!(!run.err.contains("secret"), "{}", run.err);
            run.fails(1, OUTSIDE);
        }
        assert_eq!((site.count("private"), site.text("private/secret.txt").as_str()), (1, "1 2 3\n"));
        site.copy("file.txt", "a.txt").succeeds();
        site.copy("f*.txt", "a.txt").succeeds();
    }

    #[test]
    fn links_inside_are_followed() {
        let site = linked(&[
            ("near.txt", "sub/deep.txt"),
            ("door", "sub"),
            ("later.txt", "sub/new.txt"),
            ("up", "."),
        ]);
        site.eval(
            r#"write([5], "near.txt"); write([7], "later.txt"); read("door/deep.txt") + read("**/new.txt")"#,
        )
        .succeeds();
        assert_eq!([site.text("work/sub/deep.txt"), site.text("work/sub/new.txt")], ["5\n", "7\n"]);
    }

    #[test]
    fn a_link_does_not_hide_a_protected_name() {
        let site = linked(&[("notes.txt", ".bashrc"), ("undula.toml", "own.txt")]);
        site.eval(r#"write([0], "notes.txt")"#).fails(1, "protects hidden files");
        site.eval(r#"assert_writable("undula.toml")"#).fails(1, "protects undula.toml");
    }

    #[test]
    fn a_link_to_a_file_yet_to_be_made_stays_a_link_without_the_sandbox_too() {
        let site = linked(&[("later.txt", "../private/new.txt")]);
        site.run(&["eval", r#"write([7], "later.txt")"#, "--no-sandbox"]).succeeds();
        assert!(site.0.path("work/later.txt").is_symlink());
        assert_eq!(site.text("private/new.txt"), "7\n");
    }

    #[test]
    fn a_read_only_file_is_not_written_over() {
        let folder = Folder::with("field.txt", "1 2 3\n");
        fs::set_permissions(folder.path(""), fs::Permissions::from_mode(0o777)).unwrap();
        fs::set_permissions(folder.path("field.txt"), fs::Permissions::from_mode(0o444)).unwrap();
        let mut command = folder.command(&["eval", r#"write([0], "new.txt"); write([0], "field.txt")"#]);
        // Root may write any file.
        if folder.path("").metadata().unwrap().uid() == 0 {
            command.uid(65534);
        }
        let Ok(output) = command.output() else { return skip("only root can start the built program") };
        Run::from(output).fails(1, "cannot write field.txt: Permission denied");
        assert_eq!(fs::read_to_string(folder.path("field.txt")).unwrap(), "1 2 3\n");
    }

    #[test]
    fn a_written_file_is_not_executable() {
        let site = Site::new();
        let path = site.0.path("work/own.txt");
        fs::set_permissions(&path, fs::Permissions::from_mode(0o4750)).unwrap();
        site.eval(r#"write([0], "own.txt")"#).succeeds();
        assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o7777, 0o640);
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn a_pattern_passes_over_a_name_that_is_not_utf8() {
        use std::os::unix::ffi::OsStrExt;
        let site = Site::new();
        fs::write(site.0.path("work").join(std::ffi::OsStr::from_bytes(b"caf\xe9.doc")), "").unwrap();
        site.eval(r#"read("*.txt").sum()"#).prints("6.0");
    }
}

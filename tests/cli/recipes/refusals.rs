//! Names, addresses and files that must not become options, commands or paths outside the store.

use std::fs;

use super::{Desk, FIRST, INSTALLED, Run};

#[test]
fn a_source_that_is_no_recipe_is_refused_and_leaves_nothing() {
    let (desk, _) = Desk::with_denoise();
    desk.git(".", "init --quiet empty");
    desk.write("notes/notes.txt", "");
    desk.write("large/a.rhai", "");
    fs::File::create(desk.path("large/line.sgy")).unwrap().set_len(1 << 30).unwrap();
    for (line, status, cause) in [
        ("add ../absent", 1, "cannot read ../absent"),
        (&format!("add {}", desk.url("absent")), 1, "does not appear to be a git repository"),
        ("add ../empty", 1, "has no commits"),
        ("add ../notes", 1, "has no .rhai file"),
        ("add ../notes/notes.txt", 1, "neither a folder nor a .rhai file"),
        ("add ../notes --rev main", 2, "only a git repository has a rev"),
        ("add ../large", 1, "larger than a recipe may be: 64 MiB"),
        ("add .", 1, "is the project itself"),
        ("add .. --name all", 1, "holds the project itself"),
    ] {
        desk.refuses(line, status, cause);
    }
    assert_eq!(fs::read_dir(desk.path("project")).unwrap().count(), 0);

    desk.recipe("add ../denoise").succeeds();
    desk.refuses("add ../denoise/denoise.rhai", 1, "there is already a recipe `denoise`, from ../denoise");
    desk.refuses("add ../denoise --name Denoise", 1, "there is already a recipe `denoise`");
}

#[test]
fn a_name_url_or_rev_is_refused_whether_typed_or_listed() {
    let (desk, _) = Desk::with_denoise();
    let check = |name: &str, url: &str, rev: &str, cause| {
        desk.write("project/undula.toml", "");
        desk.refuses(&format!("add --name={name} --rev={rev} -- {url}"), 2, cause);
        desk.write(
            "project/undula.toml",
            format!("[recipes]\n'{name}' = {{ git = '{url}', rev = '{rev}' }}"),
        );
        desk.refuses("sync", 1, cause);
    };
    for name in ["..", "../a", "/a", "a\\b", ".git", "-a", "a+b", ""] {
        check(name, "../denoise", "main", "cannot be a recipe's name");
    }
    for rev in ["--help", "main:refs/heads/a", "main~1", "*", ""] {
        check("a", "../denoise", rev, "is not the name of a branch, tag or commit");
    }
    for url in ["ext::true", "fd::0", "-V:a", "me@-V:a"] {
        check("a", url, "main", "is not that of a git repository");
    }
    check("a", "https://recipes.invalid/a@v1", "main", "give a branch, tag or commit with --rev");
    check("a", "helper://a", "main", "not fetched by `helper://`");
    for url in ["ssh://-V/a", "ssh://-V@recipes.invalid/a", "https:///a"] {
        check("a", url, "main", "has no valid host");
    }
}

#[test]
fn a_folder_named_like_an_option_is_only_a_folder() {
    let desk = Desk::new();
    desk.commit("project/--help", &[("denoise.rhai", FIRST)]);
    desk.recipe("add --name denoise -- --help").succeeds();
    assert_eq!(desk.read(INSTALLED), FIRST);
}

#[test]
fn a_password_is_neither_saved_nor_shown() {
    let (desk, _) = Desk::with_denoise();
    // Git passes over the host of a file URL.
    let url = |name| desk.url(name).replace("://", "://me:sesame@localhost");
    let keeps_it = |run: Run, status| {
        assert_eq!(run.status, Some(status), "{}", run.err);
        assert!(!format!("{run:?}{}", desk.read("project/undula.lock")).contains("sesame"), "{run:?}");
    };
    keeps_it(desk.recipe(&format!("add {}", url("denoise"))), 0);
    assert!(!desk.read("project/undula.toml").contains("sesame"));
    keeps_it(desk.recipe(&format!("add {}", url("absent"))), 1);
    keeps_it(desk.recipe("add file://me:sesame/sesame@localhost/a"), 2);
    keeps_it(desk.recipe("add me:sesame@localhost/a"), 2);
    for (entry, status) in
        [("{ git = 'URL' }", 0), ("'URL'", 1), ("{ git = 'URL }", 1), ("{ path = 'URL' }", 1)]
    {
        desk.write(
            "project/undula.toml",
            format!("[recipes]\na = {}", entry.replace("URL", &url("denoise"))),
        );
        keeps_it(desk.recipe("sync"), status);
        keeps_it(desk.recipe("list"), status);
    }
}

#[cfg(unix)]
#[test]
fn installing_runs_no_script_hook_or_filter_and_fetches_no_submodule() {
    use std::os::unix::fs::PermissionsExt;

    let (desk, commit) = Desk::with_denoise();
    let mark = desk.path("mark").display().to_string();
    let script = format!("write([1], \"{mark}\", #{{ format: \"npy\" }});");
    desk.commit("denoise", &[("denoise.rhai", &script), (".gitattributes", "* filter=mark\n")]);
    desk.git("denoise", &format!("update-index --add --cacheinfo 160000,{commit},vendor"));
    desk.git("denoise", "commit --quiet --message=Submodule");
    for hook in ["any", "post-checkout", "reference-transaction"] {
        desk.write(&format!("hooks/{hook}"), format!("#!/bin/sh\ntouch '{mark}'\n"));
        fs::set_permissions(desk.path(&format!("hooks/{hook}")), fs::Permissions::from_mode(0o755)).unwrap();
    }
    let hooks = desk.path("hooks").display().to_string();
    for scope in ["--global", "--local"] {
        desk.git("denoise", &format!("config {scope} core.hooksPath {hooks}"));
        for setting in ["filter.mark.smudge", "filter.mark.clean", "core.fsmonitor"] {
            desk.git("denoise", &format!("config {scope} {setting} {hooks}/any"));
        }
    }
    desk.recipe("add ../denoise").says("vendor is left out, as it is a submodule");
    assert_eq!(desk.read(INSTALLED), script);
    assert!(!desk.path("mark").exists());
}

#[cfg(unix)]
#[test]
fn links_in_a_recipe_become_copies_or_are_left_out() {
    let desk = Desk::new();
    desk.write("private.rhai", "private");
    desk.write("denoise/lib/a.rhai", FIRST);
    let private = desk.path("private.rhai").display().to_string();
    for (link, target) in [
        ("denoise.rhai", "same/a.rhai"),
        ("same", "lib"),
        ("out.rhai", "../private.rhai"),
        ("absolute.rhai", &private),
        ("up", ".."),
        ("circle", "circle"),
    ] {
        std::os::unix::fs::symlink(target, desk.path("denoise").join(link)).unwrap();
    }
    for _as_a_folder_then_as_a_repository in 0..2 {
        desk.recipe("add ../denoise").says("out.rhai is left out, as it is a symbolic link");
        assert_eq!(
            desk.names("project/.undula/recipes/denoise"),
            ["denoise.rhai", "lib/a.rhai", "same/a.rhai"]
        );
        assert_eq!(desk.read(INSTALLED), FIRST);
        assert!(!desk.path(INSTALLED).is_symlink());
        desk.git("denoise", "init --quiet");
        desk.git("denoise", "add --all");
        desk.git("denoise", "commit --quiet --allow-empty --message=Links");
    }
}

#[cfg(unix)]
#[test]
fn a_link_in_the_store_never_leads_a_command_out_of_it() {
    let (desk, _) = Desk::with_denoise();
    desk.write("project/undula.toml", "[recipes]\ndenoise = { git = '../denoise' }");
    desk.write("elsewhere/recipes/work.txt", "");
    let link = |name| std::os::unix::fs::symlink(desk.path("elsewhere"), desk.path(name)).unwrap();
    for name in ["project/.undula", "project/.undula/recipes"] {
        link(name);
        desk.refuses("sync", 1, "is a symbolic link");
        fs::remove_file(desk.path(name)).unwrap();
        fs::create_dir(desk.path(name)).unwrap();
    }
    ["project/.undula/recipes/denoise", "project/.undula/recipes/stray", "project/.undula/draft"]
        .into_iter()
        .for_each(link);
    desk.recipe("sync").succeeds();
    assert_eq!(desk.read(INSTALLED), FIRST);
    assert_eq!(desk.names("elsewhere"), ["recipes/work.txt"]);
}

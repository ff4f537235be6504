//! The manifest and the lock file as people and git leave them.

use super::{Desk, FIRST, INSTALLED, SECOND};

const MANIFEST: &str = "project/undula.toml";
const LOCK: &str = "project/undula.lock";

#[test]
fn add_and_remove_change_only_their_own_lines() {
    let (desk, _) = Desk::with_denoise();
    let (old, new) = ("old = { git = '../denoise' }  # ours\n", "denoise = { git = \"../denoise\" }\n");
    let table = "[recipes.old]\n# why\ngit = '../denoise'\n";
    // The manifest, then with `denoise` added, then without either recipe.
    let cases = [
        (
            format!("# Line 12\n[recipes] # shared\n# Noise\n{old}\n# The end"),
            format!("# Line 12\n[recipes] # shared\n# Noise\n{old}{new}\n# The end"),
            "# Line 12\n[recipes] # shared\n# Noise\n\n# The end",
        ),
        (format!("[recipes]\n{}", old.trim_end()), format!("[recipes]\n{old}{new}"), "[recipes]\n"),
        (table.to_owned(), format!("{table}\n[recipes]\n{new}"), "# why\n\n[recipes]\n"),
        (
            "[recipes]\nold.git = '../denoise'\nold.rev = 'main'\n".to_owned(),
            format!("[recipes]\n{new}old.git = '../denoise'\nold.rev = 'main'\n"),
            "[recipes]\n",
        ),
        (
            "[recipes]\nold = {\n  git = '../denoise',\n}\n".to_owned(),
            format!("[recipes]\nold = {{\n  git = '../denoise',\n}}\n{new}"),
            "[recipes]\n",
        ),
    ];
    for (before, added, removed) in cases {
        for (mark, newline) in [("", "\n"), ("\u{feff}", "\r\n")] {
            let saved = |text: &str| format!("{mark}{}", text.replace('\n', newline));
            desk.write(MANIFEST, saved(&before));
            desk.recipe("add ../denoise").succeeds();
            assert_eq!(desk.read(MANIFEST), saved(&added));
            desk.recipe("remove old denoise").succeeds();
            assert_eq!(desk.read(MANIFEST), saved(removed));
        }
    }
    desk.write(MANIFEST, format!("[recipes]\n{old}"));
    desk.recipe("add ../denoise --name old --rev main").succeeds();
    assert_eq!(desk.read(MANIFEST), "[recipes]\nold = { git = \"../denoise\", rev = \"main\" }  # ours\n");
    desk.write(MANIFEST, "recipes = { old = { git = '../denoise' } }\n");
    desk.refuses("add ../denoise", 1, "cannot be edited safely");
}

#[test]
fn odd_names_and_paths_are_written_so_that_they_read_back() {
    let desk = Desk::new();
    desk.write("project/a: \"b\" 'c' #d/débruitage.rhai", FIRST);
    desk.run("project", &["recipe", "add", "a: \"b\" 'c' #d/débruitage.rhai"]).says("added débruitage");
    desk.write("project/my flow (1.2)/a.rhai", FIRST);
    desk.run("project", &["recipe", "add", "my flow (1.2)"]).says("added my-flow-1-2 ");
    desk.recipe("sync --locked").says("already up to date");
}

#[test]
fn the_lock_file_does_not_depend_on_the_order_of_commands() {
    let (desk, _) = Desk::with_denoise();
    desk.write("other/undula.toml", "");
    for (folder, names) in [("project", ["a", "b"]), ("other", ["b", "a"])] {
        for name in names {
            desk.recipe_in(folder, &format!("add ../denoise --name {name}")).succeeds();
        }
    }
    assert_eq!(desk.read(LOCK), desk.read("other/undula.lock"));
}

#[test]
fn a_lock_file_with_a_mark_and_crlf_pins_the_same_code_and_is_left_alone() {
    let (desk, _) = Desk::with_denoise();
    desk.recipe("add ../denoise").succeeds();
    desk.commit("denoise", &[("denoise.rhai", SECOND)]);
    let saved = format!("\u{feff}{}", desk.read(LOCK).replace('\n', "\r\n"));
    desk.write(LOCK, &saved);
    desk.write(INSTALLED, "");
    desk.recipe("sync").succeeds();
    assert_eq!((desk.read(INSTALLED), desk.read(LOCK)), (FIRST.to_owned(), saved));
}

#[test]
fn a_damaged_lock_file_is_refused_by_cause() {
    let (desk, commit) = Desk::with_denoise();
    let other = desk.commit("denoise", &[("denoise.rhai", SECOND)]);
    desk.recipe(&format!("add ../denoise --rev {commit}")).succeeds();
    let (sound, pinned) = (desk.read(LOCK), format!("commit = \"{commit}\""));
    for (old, new, cause) in [
        ("version = 1", "version = 2\nnovelty = true", "undula.lock: it has format version 2"),
        (&sound, "", "undula.lock is empty"),
        ("version = 1", "", "it has no format version"),
        ("[[recipe]]", "<<<<<<< HEAD\n=======\n>>>>>>> theirs\n[[recipe]]", "line 4: a merge conflict"),
        ("[[recipe]]", "[[recipe]", "undula.lock: line 4:"),
        ("name = \"denoise\"", "name = \"../../outside\"", "cannot be a recipe's name"),
        (&pinned, "commit = \"--help\"", "needs a `commit` in full"),
        (&pinned, &format!("commit = \"{other}\""), "do not have the checksum in undula.lock"),
        ("checksum = \"", "checksum = \"0", "is not 64 hexadecimal digits"),
    ] {
        desk.write(LOCK, &sound);
        desk.replace(LOCK, old, new);
        desk.refuses("sync", 1, cause);
    }
}

#[test]
fn a_damaged_manifest_is_refused_by_cause() {
    let (desk, _) = Desk::with_denoise();
    desk.refuses("sync", 1, "there is no undula.toml in this folder or above it");
    for (text, cause) in [
        ("version = 2", "undula.toml: it has format version 2"),
        ("version = '0.1'", "`version` is the file's format"),
        ("[recipe]", "line 1: unknown field `recipe`"),
        ("[recipes]\na = { git = '../denoise', tag = 'v1' }", "line 2: unknown field `tag`"),
        ("[recipes]\na = '../denoise'", "expected a table with `git` or `path`"),
        ("[recipes]\na = {}", "recipe `a`: it needs either `git` or `path`"),
        ("[recipes]\na = { path = '../denoise', rev = 'main' }", "only a git repository has a rev"),
        ("[recipes]\na = { path = 'a' }\nA = { path = 'a' }", "differ only in case"),
        ("[recipes]\na = { git = '../denoise' }\nb = { git = '../absent' }", "absent does not exist"),
        ("[\0r\0", "it is not UTF-8 text"),
    ] {
        desk.write(MANIFEST, text);
        desk.refuses("sync", 1, cause);
    }
}

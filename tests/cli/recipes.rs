//! `undula recipe`, on repositories and folders that each test makes.

mod dependencies;
mod files;
mod refusals;
mod using;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::{Folder, Run};

const FIRST: &str = "//! Takes the hum out.\nfn gain() { 1 }\nif is_main() { print(\"first\"); }\n";
const SECOND: &str = "//! Takes the hum out.\nfn gain() { 2 }\nif is_main() { print(\"second\"); }\n";
const INSTALLED: &str = "project/.undula/recipes/denoise/denoise.rhai";

/// A folder with an empty `project` in it, and room for recipes beside that.
struct Desk(Folder);

impl Desk {
    fn new() -> Self {
        let desk = Self(Folder::new());
        desk.write(
            "gitconfig",
            "[user]\nname = Test\nemail = test@localhost\n[init]\ndefaultBranch = main\n",
        );
        fs::create_dir(desk.path("project")).unwrap();
        desk
    }

    /// With a repository `denoise`, and its commit.
    fn with_denoise() -> (Self, String) {
        let desk = Self::new();
        let commit = desk.commit("denoise", &[("denoise.rhai", FIRST)]);
        (desk, commit)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path(name)
    }

    fn url(&self, name: &str) -> String {
        format!("file://{}", self.path(name).display())
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    #[track_caller]
    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    #[track_caller]
    fn replace(&self, name: &str, old: &str, new: &str) {
        assert!(self.read(name).contains(old));
        self.write(name, self.read(name).replace(old, new));
    }

    /// Every file under a folder.
    fn tree(&self, folder: &str) -> BTreeMap<String, Vec<u8>> {
        let pattern = format!("{}/**/*", self.path(folder).display());
        let name = |path: &Path| path.strip_prefix(self.path(folder)).unwrap().display().to_string();
        let files = glob::glob(&pattern).unwrap().map(Result::unwrap).filter(|path| !path.is_dir());
        files.map(|path| (name(&path), fs::read(&path).unwrap())).collect()
    }

    fn names(&self, folder: &str) -> Vec<String> {
        self.tree(folder).into_keys().collect()
    }

    /// Deaf to the git settings of whoever runs the tests.
    fn in_folder(&self, folder: &str, mut command: Command) -> Command {
        command.current_dir(self.path(folder));
        command.env("GIT_CONFIG_GLOBAL", self.path("gitconfig")).env("GIT_CONFIG_NOSYSTEM", "1");
        // So that a fault in a check on URLs cannot take a test off this machine.
        command.env("GIT_ALLOW_PROTOCOL", "file").env_remove("GIT_DIR").env_remove("GIT_INDEX_FILE");
        command
    }

    #[track_caller]
    fn git(&self, folder: &str, line: &str) -> String {
        let output = self.in_folder(folder, Command::new("git")).args(line.split(' ')).output();
        Run::from(output.unwrap()).succeeds().out.trim().to_owned()
    }

    fn commit(&self, folder: &str, files: &[(&str, &str)]) -> String {
        files.iter().for_each(|(name, text)| self.write(&format!("{folder}/{name}"), text));
        self.git(folder, "init --quiet");
        self.git(folder, "add --all");
        self.git(folder, "commit --quiet --message=Change");
        self.git(folder, "rev-parse HEAD")
    }

    /// Commits the project, and clones it as `colleague`.
    fn share(&self) {
        self.commit("project", &[]);
        self.git(".", "clone --quiet project colleague");
    }

    fn undula(&self, folder: &str, words: &[&str]) -> Command {
        self.in_folder(folder, self.0.command(words))
    }

    fn run(&self, folder: &str, words: &[&str]) -> Run {
        self.undula(folder, words).output().unwrap().into()
    }

    fn recipe_in(&self, folder: &str, line: &str) -> Run {
        self.run(folder, &format!("recipe {line}").split(' ').collect::<Vec<_>>())
    }

    fn recipe(&self, line: &str) -> Run {
        self.recipe_in("project", line)
    }

    /// The command fails, and leaves every file of the project as it was.
    #[track_caller]
    fn refuses(&self, line: &str, status: i32, cause: &str) {
        let before = self.tree("project");
        self.recipe(line).fails(status, cause);
        assert_eq!(self.tree("project"), before);
    }
}

impl Run {
    #[track_caller]
    fn says(self, words: &str) {
        self.fails(0, words);
    }
}

#[test]
fn a_recipe_is_added_listed_and_removed() {
    let (desk, commit) = Desk::with_denoise();
    let url = desk.url("denoise");
    desk.recipe("list").says("there are no recipes here");
    desk.recipe(&format!("add {url}")).says(&format!("added denoise {} from {url}", &commit[..7]));
    assert_eq!(desk.read(INSTALLED), FIRST);
    let manifest = "version = 1\n\n[recipes]\n";
    assert_eq!(desk.read("project/undula.toml"), format!("{manifest}denoise = {{ git = \"{url}\" }}\n"));
    assert!(
        desk.read("project/undula.lock").contains(&format!("\ngit = \"{url}\"\ncommit = \"{commit}\"\n"))
    );
    desk.recipe("list").prints(&format!("denoise  {}  {url}  Takes the hum out.", &commit[..7]));

    desk.refuses("remove denoize", 1, "did you mean `denoise`?");
    desk.recipe("remove denoise").says("removed denoise");
    assert_eq!(desk.read("project/undula.toml"), manifest);
    assert!(!desk.read("project/undula.lock").contains("denoise"));
    assert!(desk.names("project/.undula/recipes").is_empty());
}

#[test]
fn a_colleague_gets_the_pinned_commit_after_the_branch_has_moved_on() {
    let (desk, first) = Desk::with_denoise();
    desk.recipe(&format!("add {} --rev main", desk.url("denoise"))).succeeds();
    desk.share();
    assert_eq!(desk.git("project", "ls-files"), "undula.lock\nundula.toml");
    let second = desk.commit("denoise", &[("denoise.rhai", SECOND)]);

    assert!(desk.recipe_in("colleague", "list").succeeds().out.contains("needs `undula recipe sync`"));
    desk.recipe_in("colleague", "sync --locked").says("installed denoise");
    assert_eq!(desk.tree("colleague/.undula"), desk.tree("project/.undula"));
    assert_eq!(desk.git("colleague", "status --porcelain"), "");
    desk.recipe_in("colleague", "sync").says("already up to date");

    desk.recipe("update").says(&format!("updated denoise {} -> {}", &first[..7], &second[..7]));
    assert_eq!(desk.read(INSTALLED), SECOND);
    assert_eq!(desk.git("project", "diff --numstat"), "2\t2\tundula.lock");
}

#[test]
fn a_rewritten_branch_serves_the_pinned_commit_while_the_repository_has_it() {
    let (desk, first) = Desk::with_denoise();
    desk.recipe("add ../denoise").succeeds();
    desk.write("denoise/denoise.rhai", SECOND);
    desk.git("denoise", "commit --quiet --all --amend --message=Other");
    let forget = || fs::remove_dir_all(desk.path("project/.undula")).unwrap();
    forget();
    desk.recipe("sync").succeeds();
    assert_eq!(desk.read(INSTALLED), FIRST);

    desk.git("denoise", "reflog expire --expire=now --all");
    desk.git("denoise", "gc --quiet --prune=now");
    forget();
    desk.refuses("sync", 1, &format!("no longer has the pinned commit {first}"));
    desk.recipe("update denoise").succeeds();
    assert_eq!(desk.read(INSTALLED), SECOND);
}

#[test]
fn a_server_that_gives_only_its_branches_still_serves_an_older_commit() {
    let (desk, _) = Desk::with_denoise();
    desk.git(".", "config --global protocol.version 0");
    desk.recipe("add ../denoise").succeeds();
    desk.commit("denoise", &[("denoise.rhai", SECOND)]);
    fs::remove_file(desk.path(INSTALLED)).unwrap();
    desk.recipe("sync").succeeds();
    assert_eq!(desk.read(INSTALLED), FIRST);
}

#[test]
fn a_rev_is_a_branch_a_tag_or_a_commit() {
    for format in ["sha1", "sha256"] {
        let desk = Desk::new();
        desk.git(".", &format!("init --quiet --object-format={format} denoise"));
        let first = desk.commit("denoise", &[("denoise.rhai", FIRST)]);
        for line in ["tag light", "tag --annotate --message=One v1.0", "branch old/one", "branch twin"] {
            desk.git("denoise", line);
        }
        desk.commit("denoise", &[("denoise.rhai", SECOND)]);
        desk.git("denoise", "tag twin");
        for rev in ["light", "v1.0", "old/one", "refs/heads/twin", &first, &first[..8]] {
            desk.recipe(&format!("add ../denoise --rev {rev}")).succeeds();
            assert!(
                desk.read("project/undula.lock").contains(&format!("rev = \"{rev}\"\ncommit = \"{first}\""))
            );
            assert_eq!(desk.read(INSTALLED), FIRST);
        }
        desk.refuses("add ../denoise --rev v1.1", 1, "did you mean `v1.0`?");
        desk.refuses("add ../denoise --rev twin", 1, "both a tag and a branch");
        desk.refuses(
            &format!("add ../denoise --rev {}", "1".repeat(first.len())),
            1,
            "has no branch, tag or commit",
        );
    }
}

#[test]
fn sync_follows_edits_of_the_manifest_and_leaves_other_pins_alone() {
    let (desk, first) = Desk::with_denoise();
    desk.git("denoise", "tag v1");
    let manifest = "[recipes]\ndenoise = { git = '../denoise', rev = 'v1' }\nkept = { git = '../denoise' }\n";
    desk.write("project/undula.toml", format!("{manifest}gone = {{ git = '../denoise' }}\n"));
    desk.recipe("sync").succeeds();
    desk.commit("denoise", &[("denoise.rhai", SECOND)]);

    desk.write("project/undula.toml", manifest.replace("v1", "main"));
    desk.refuses("sync --locked", 1, "undula.lock does not agree with undula.toml");
    desk.recipe("sync").says("removed gone");
    desk.recipe("update denoise").says("already up to date");
    assert_eq!(desk.read(INSTALLED), SECOND);
    assert_eq!(desk.names("project/.undula/recipes"), ["denoise/denoise.rhai", "kept/denoise.rhai"]);
    assert_eq!(desk.read("project/undula.lock").matches(&first).count(), 1);
}

#[test]
fn sync_repairs_a_damaged_store_and_needs_no_git_for_a_sound_one() {
    let (desk, _) = Desk::with_denoise();
    desk.recipe("add ../denoise").succeeds();
    let sound = desk.tree("project");
    for file in ["recipes/denoise/denoise.rhai", "recipes/denoise/extra.rhai", "recipes/stray/a.rhai"] {
        desk.write(&format!("project/.undula/{file}"), SECOND);
        desk.write("project/.undula/draft/denoise/denoise.rhai", "left by a command that was killed");
        desk.recipe("sync").succeeds();
        assert_eq!(desk.tree("project"), sound);
    }
    let without_git =
        |command| Run::from(desk.undula("project", &["recipe", command]).env("PATH", "").output().unwrap());
    without_git("sync").says("already up to date");
    without_git("update").fails(1, "git is not installed");
}

#[test]
fn a_working_tree_is_pinned_to_its_commit_with_a_warning_of_other_changes() {
    let (desk, _) = Desk::with_denoise();
    desk.write("denoise/denoise.rhai", FIRST.replace('\n', "\r\n"));
    assert!(!desk.recipe("add ../denoise").succeeds().err.contains("warning"));
    desk.write("denoise/new.rhai", "");
    desk.recipe("update").says("uncommitted changes, as in new.rhai");
    desk.write("denoise/denoise.rhai", SECOND);
    desk.recipe("update").says("uncommitted changes, as in denoise.rhai");
    assert_eq!(desk.read(INSTALLED), FIRST);

    desk.git(".", "clone --quiet --bare denoise bare.git");
    desk.recipe("add ../bare.git/").says("added bare ");
}

#[test]
fn a_plain_folder_or_script_is_pinned_by_its_contents() {
    let desk = Desk::new();
    desk.write("project/undula.toml", "");
    desk.write("project/lib/denoise/denoise.rhai", FIRST);
    desk.write("project/lib/denoise/.notes", "hidden");
    desk.write("one.rhai", "abc");
    desk.recipe(&format!("add {}", desk.path("project/lib/denoise").display())).succeeds();
    desk.recipe_in("project/lib", "add ../../one.rhai").succeeds();
    let entries = "denoise = { path = \"lib/denoise\" }\none = { path = \"../one.rhai\" }\n";
    assert!(desk.read("project/undula.toml").ends_with(entries));
    assert_eq!(desk.names("project/.undula/recipes"), ["denoise/denoise.rhai", "one/one.rhai"]);
    // From `sha256sum one.rhai | sha256sum`.
    let checksum = "e0218c893b76f6d857a8533ab71ee4c90fcf690881841242cdbeaabd57aed9bb";
    assert!(desk.read("project/undula.lock").ends_with(&format!("checksum = \"{checksum}\"\n")));

    desk.write("project/lib/denoise/denoise.rhai", SECOND);
    desk.refuses("sync", 1, "lib/denoise has changed since it was pinned");
    desk.recipe("update denoise").succeeds();
    assert_eq!(desk.read(INSTALLED), SECOND);

    fs::remove_file(desk.path("one.rhai")).unwrap();
    desk.recipe("sync").says("already up to date");
    fs::remove_dir_all(desk.path("project/.undula")).unwrap();
    desk.refuses("sync", 1, "one.rhai does not exist");
}

#[test]
fn installed_bytes_do_not_depend_on_autocrlf_or_attributes() {
    let desk = Desk::new();
    desk.commit("denoise", &[("denoise.rhai", FIRST), (".gitattributes", "*.rhai text eol=crlf\n")]);
    desk.write("project/plain/plain.rhai", FIRST);
    desk.write("project/plain/table.bin", "\0\r\n");
    desk.recipe("add ../denoise").succeeds();
    desk.recipe("add plain").succeeds();
    desk.git(".", "config --global core.autocrlf true");
    desk.share();
    assert!(desk.read("colleague/plain/plain.rhai").contains('\r'));
    desk.recipe_in("colleague", "sync --locked").succeeds();
    assert_eq!(desk.tree("colleague/.undula"), desk.tree("project/.undula"));
    assert_eq!(desk.read(INSTALLED), FIRST);
    assert_eq!(desk.read("colleague/.undula/recipes/plain/table.bin"), "\0\r\n");
}

#[test]
fn the_main_file_is_named_after_the_recipe_or_is_main_or_is_the_only_one() {
    let desk = Desk::new();
    for file in ["a/a", "a/main", "b/main", "b/other", "c/only", "c/lib/c", "d/one", "d/two"] {
        desk.write(&format!("{file}.rhai"), format!("//! In {file}\u{1b}\n"));
    }
    for line in ["add ../a", "add ../b", "add ../c", "add ../a --name e"] {
        desk.recipe(line).succeeds();
    }
    desk.recipe("add ../d").says("name one of its scripts: d/one, d/two");
    let list = desk.recipe("list").succeeds().out;
    let about: Vec<_> = list.lines().map(|line| line.rsplit("  ").next().unwrap()).collect();
    assert_eq!(about, ["In a/a�", "In b/main�", "In c/only�", "scripts: one, two", "In a/a�"]);
}

#[test]
fn commands_at_the_same_time_all_take_effect() {
    let (desk, _) = Desk::with_denoise();
    let names = ["a", "b", "c", "d", "e", "f"];
    let add =
        |name| desk.undula("project", &["recipe", "add", "../denoise", "--name", name]).spawn().unwrap();
    for child in names.map(add) {
        Run::from(child.wait_with_output().unwrap()).succeeds();
    }
    desk.recipe("sync --locked").says("already up to date");
    assert_eq!(desk.names("project/.undula/recipes"), names.map(|name| format!("{name}/denoise.rhai")));
}

#[cfg(unix)]
#[test]
fn ctrl_c_leaves_the_project_as_it_was() {
    use std::io::{BufRead, BufReader};

    let (desk, _) = Desk::with_denoise();
    desk.recipe("add ../denoise").succeeds();
    desk.commit("denoise", &[("denoise.rhai", SECOND)]);
    let before = desk.tree("project");
    let busy = fs::File::create(desk.path("project/.undula/busy")).unwrap();
    busy.lock().unwrap();
    let mut child = desk.undula("project", &["recipe", "update"]).spawn().unwrap();
    let mut line = String::new();
    BufReader::new(child.stderr.as_mut().unwrap()).read_line(&mut line).unwrap();
    assert!(line.starts_with("waiting for another"), "{line}");
    Run::after_ctrl_c(child).fails(130, "interrupted");
    assert_eq!(desk.tree("project"), before);
}

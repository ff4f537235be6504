//! Importing and running installed recipes by name.

use std::fs;

use super::{Desk, FIRST, INSTALLED, Run, SECOND};

impl Desk {
    /// Runs a script that lies in the project.
    fn script(&self, text: &str) -> Run {
        self.write("project/main.rhai", text);
        self.run("project", &["run", "main.rhai"])
    }
}

#[test]
fn a_colleague_imports_and_runs_the_pinned_code() {
    let (desk, _) = Desk::with_denoise();
    desk.recipe(&format!("add {}", desk.url("denoise"))).succeeds();
    desk.write("project/flows/line.rhai", "import \"denoise\" as dn; print(dn::gain());");
    desk.share();
    desk.commit("denoise", &[("denoise.rhai", SECOND)]);

    desk.run("colleague", &["run", "flows/line.rhai"]).fails(1, "undula recipe sync");
    desk.run("colleague", &["run", "denoise"]).fails(1, "recipe `denoise` is not installed");
    desk.recipe_in("colleague/flows", "sync").succeeds();
    desk.run(".", &["run", "colleague/flows/line.rhai"]).prints("1");
    desk.run("colleague/flows", &["run", "denoise"]).prints("first");
    assert!(desk.run("colleague", &["doc", "denoise"]).succeeds().out.contains("Takes the hum out."));
}

#[test]
fn code_that_the_lock_file_does_not_pin_never_runs() {
    let (desk, _) = Desk::with_denoise();
    let run = || desk.run("project", &["run", "denoise"]);
    desk.write("project/undula.toml", "[recipes]\ndenoise = { git = '../denoise' }\n");
    run().fails(1, "is not pinned in undula.lock");
    desk.recipe("sync").succeeds();
    desk.write("project/.undula/recipes/denoise/.DS_Store", "left by a file browser");
    run().prints("first");

    desk.write(INSTALLED, SECOND);
    run().fails(1, "do not match undula.lock");
    desk.write(INSTALLED, FIRST);
    desk.replace("project/undula.toml", " }", ", rev = 'main' }");
    run().fails(1, "has changed in undula.toml");
    desk.write("project/undula.toml", "");
    assert_eq!(run().out, "");
}

#[test]
fn a_recipes_other_files_are_named_by_their_path_and_nothing_outside_is() {
    let desk = Desk::new();
    desk.write("tools/one.rhai", "import \"lib/two\" as two; print(two::value());");
    desk.write("tools/three.rhai", "");
    desk.write("tools/lib/two.rhai", "fn value() { 2 }");
    desk.recipe("add ../tools").succeeds();
    desk.run("project", &["run", "tools/one"]).prints("2");
    desk.script("import \"tools/lib/two.rhai\" as two; print(two::value());").prints("2");
    desk.script("import \"tools\" as t;").fails(1, "tools/lib/two, tools/one, tools/three");
    desk.script("import \"tools/tree\" as t;").fails(1, "did you mean `tools/three`?");
    desk.write("project/.undula/outside.rhai", "");
    desk.script("import \"tools/../../outside\" as t;").fails(1, "unknown script");

    desk.write("project/tools/lib/two.rhai", "fn value() { 22 }");
    desk.script("import \"tools/lib/two\" as two; print(two::value());").prints("22");
}

#[test]
fn each_recipe_imports_what_it_lists_itself() {
    let (desk, _) = Desk::with_denoise();
    let flow = "import \"denoise\" as dn; fn inner() { dn::gain() } if is_main() { print(inner()); }";
    desk.write("flow/flow.rhai", flow);
    desk.write("careless/careless.rhai", flow);
    desk.recipe_in("flow", "add ../denoise").succeeds();
    desk.commit("flow", &[]);
    desk.commit("denoise", &[("denoise.rhai", SECOND)]);
    for line in ["add ../denoise", "add ../flow", "add ../careless"] {
        desk.recipe(line).succeeds();
    }
    desk.script("import \"flow\" as f; import \"denoise\" as dn; print([f::inner(), dn::gain()]);")
        .prints("[1, 2]");
    desk.run("project", &["run", "flow"]).prints("1");
    desk.run("project", &["run", "careless"]).fails(1, "denoise");

    fs::remove_dir_all(desk.path("project/.undula/recipes/flow+denoise")).unwrap();
    desk.run("project", &["run", "flow"]).fails(1, "recipe `flow+denoise` is not installed");
}

#[test]
fn the_recipe_in_the_manual_tests_itself() {
    let manual = include_str!("../../../docs/recipes.md").replace("\r\n", "\n");
    let recipe = manual.split("\n```rhai\n").nth(1).unwrap().split("\n```\n").next().unwrap();
    let desk = Desk::new();
    desk.write("sound.rhai", recipe);
    desk.write("broken.rhai", recipe.replace("o.factor *", "o.factor +"));
    for line in ["add ../sound.rhai", "add ../broken.rhai"] {
        desk.recipe(line).succeeds();
    }
    desk.run("project", &["run", "sound"]).succeeds();
    desk.run("project", &["run", "broken"]).fails(1, "assert_close");
    // Imported, it does not run its test. The mean amplitude is 3, so the limit is 3 + 3.
    desk.script("import \"broken\" as b; print(array([1, -1, 1, 9]).despike().max() == 6);").prints("true");
}

#[test]
fn an_installed_recipe_is_sandboxed_however_it_is_named() {
    let desk = Desk::new();
    desk.write("secret.txt", "1 2 3");
    desk.write("peek/peek.rhai", "print(read(\"../secret.txt\").sum());");
    desk.recipe("add ../peek").succeeds();
    let stored = ["./.undula/recipes/peek/peek.rhai", ".undula/recipes/peek/peek"];
    for name in ["peek", "peek/peek", "peek/peek.rhai"].into_iter().chain(stored) {
        desk.run("project", &["run", name]).fails(1, "outside the sandbox");
        desk.run("project", &["run", name, "--no-sandbox"]).prints("6.0");
    }
}

#[test]
fn a_file_of_the_same_name_neither_hides_a_recipe_nor_is_hidden() {
    let (desk, _) = Desk::with_denoise();
    desk.recipe("add ../denoise").succeeds();
    desk.write("project/denoise.rhai", "import \"denoise\" as dn; print(dn::gain());");
    desk.run("project", &["run", "denoise"]).says("the file here is `./denoise.rhai`");
    desk.run("project", &["run", "denoise.rhai"]).prints("1");
    desk.write("project/denoise", "print(\"bare\");");
    desk.run("project", &["run", "denoise"]).prints("first");
    desk.run("project", &["run", "./denoise"]).prints("bare");
}

#[test]
fn colleagues_write_the_same_file_wherever_their_projects_are() {
    let desk = Desk::new();
    let flow = "import \"lib\" as lib; ones([2]).write(\"a.rsf\");";
    desk.commit("flow", &[("flow.rhai", flow), ("lib.rhai", "")]);
    desk.recipe("add ../flow").succeeds();
    desk.write("project/line/notes.txt", "");
    desk.share();
    desk.recipe_in("colleague", "sync").succeeds();
    let [ours, theirs] = ["project/line", "colleague/line"].map(|folder| {
        desk.run(folder, &["run", "flow"]).succeeds();
        String::from_utf8_lossy(&fs::read(desk.path(folder).join("a.rsf")).unwrap()).into_owned()
    });
    assert!(ours.contains("flow.rhai sha256:") && ours.contains("lib.rhai sha256:"), "{ours}");
    assert_eq!(ours, theirs);
}

#[test]
fn a_recipe_is_tried_from_a_project_inside_its_repository() {
    let (desk, _) = Desk::with_denoise();
    desk.write("denoise/examples/notes.txt", "");
    desk.recipe_in("denoise/examples", "add ..").fails(2, "give one with --name");
    desk.recipe_in("denoise/examples", "add .. --name denoise").succeeds();
    desk.run("denoise/examples", &["run", "denoise"]).prints("first");
}

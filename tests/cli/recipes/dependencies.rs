//! Recipes that list recipes.

use super::{Desk, FIRST, SECOND};

#[test]
fn a_recipe_gets_the_dependencies_that_its_author_pinned() {
    let (desk, first) = Desk::with_denoise();
    desk.write("flow/flow.rhai", "");
    desk.recipe_in("flow", "add ../denoise").succeeds();
    desk.commit("flow", &[]);
    desk.commit("denoise", &[("denoise.rhai", SECOND)]);

    desk.recipe("add ../denoise").succeeds();
    desk.recipe(&format!("add {}", desk.url("flow"))).says(&format!("added flow+denoise {}", &first[..7]));
    assert_eq!(desk.read("project/.undula/recipes/denoise/denoise.rhai"), SECOND);
    assert_eq!(desk.read("project/.undula/recipes/flow+denoise/denoise.rhai"), FIRST);
    assert!(desk.recipe("list").succeeds().out.lines().last().unwrap().starts_with("flow+denoise"));

    desk.recipe("remove flow").says("removed flow+denoise");
    assert_eq!(desk.names("project/.undula/recipes"), ["denoise/denoise.rhai"]);
}

#[test]
fn the_project_pins_what_the_author_did_not() {
    let (desk, _) = Desk::with_denoise();
    let manifest = "[recipes]\ndenoise = { git = '../denoise' }\ntaper = { path = './lib/taper' }\n";
    desk.commit("flow", &[("flow.rhai", ""), ("undula.toml", manifest), ("lib/taper/taper.rhai", "1")]);
    desk.recipe("add ../flow").succeeds();
    assert_eq!(desk.read("project/.undula/recipes/flow+taper/taper.rhai"), "1");
    desk.share();
    desk.commit("denoise", &[("denoise.rhai", SECOND)]);

    desk.recipe_in("colleague", "sync --locked").succeeds();
    assert_eq!(desk.tree("colleague/.undula"), desk.tree("project/.undula"));
    desk.recipe("update flow").says("updated flow+denoise");
    assert_eq!(desk.read("project/.undula/recipes/flow+denoise/denoise.rhai"), SECOND);
}

#[test]
fn a_cycle_or_a_broken_dependency_installs_nothing() {
    let desk = Desk::new();
    desk.commit("a", &[("a.rhai", ""), ("undula.toml", "[recipes]\nb = { git = '../b' }")]);
    desk.refuses("add ../a", 1, "recipe `a+b`: ");
    desk.commit("b", &[("b.rhai", ""), ("undula.toml", "[recipes]\na = { git = '../a' }")]);
    desk.refuses("add ../a", 1, "in a cycle: a -> b -> a");
    desk.commit("b", &[("undula.toml", "version = 7")]);
    desk.refuses("add ../a", 1, "recipe `a+b`: undula.toml: it has format version 7");
}

#[test]
fn a_recipe_from_a_server_cannot_ask_for_this_machines_files() {
    let (desk, _) = Desk::with_denoise();
    // Git turns the server's address into a folder before it would connect.
    desk.git(".", &format!("config --global url.{}.insteadOf https://recipes.invalid/", desk.url("")));
    let local = desk.path("denoise").display().to_string();
    for source in
        ["path = '../denoise'".to_owned(), format!("path = '{local}'"), format!("git = 'file://{local}'")]
    {
        desk.commit("flow", &[("flow.rhai", ""), ("undula.toml", &format!("[recipes]\nd = {{ {source} }}"))]);
        desk.refuses("add https://recipes.invalid/flow", 1, "may list other URLs, and paths inside itself");
    }
}

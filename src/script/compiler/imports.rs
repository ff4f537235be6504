//! Finds, reads and links the files that a script imports, before any of it runs.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use rhai::{AST, Engine, EvalAltResult, Module, ModuleResolver, Position, Shared, Token};

use super::{Compiler, Constants, Definition, Names, Parsed, stdlib};
use crate::error::{Error, Result, bail, nearest};
use crate::recipes;
use crate::runtime::Runtime;
use crate::script::tokens::{self, at};
use crate::script::{Diagnostic, Parameter, Source, limits, outline, parameters};

/// An imported file.
pub struct Recipe {
    pub id: usize,
    pub parsed: Arc<Parsed>,
    pub imports: Vec<Import>,
    pub linked: AST,
    pub parameters: Vec<Parameter>,
    /// The variable behind each name that `module::` reaches.
    pub exports: BTreeMap<String, String>,
    pub constants: Constants,
    pub has_run: AtomicBool,
}

#[derive(Clone)]
pub struct Import {
    pub alias: Option<String>,
    /// As it was written.
    pub path: String,
    /// The place of that string among the tokens; 0 for an import of an earlier entry.
    pub index: usize,
    pub recipe: Arc<Recipe>,
}

/// The files met while compiling one script.
#[derive(Default)]
struct Walk {
    /// Each imports the next.
    open: Vec<Source>,
    done: HashMap<PathBuf, Arc<Recipe>>,
}

impl Recipe {
    pub fn functions(&self) -> impl Iterator<Item = &Definition> {
        self.parsed.definitions.iter().filter(|definition| !definition.is_private)
    }
}

impl Import {
    pub fn label(&self) -> &str {
        self.alias.as_deref().unwrap_or(&self.path)
    }

    /// What `alias` means at a token: its last import before that, or else its first.
    pub fn named<'a>(imports: &'a [Self], alias: &str, index: usize) -> Option<&'a Self> {
        let mut all = imports.iter().filter(|import| import.label() == alias);
        all.clone().rfind(|import| import.index <= index).or(all.next())
    }

    pub fn visible(imports: &[Self], index: usize) -> impl Iterator<Item = &Self> {
        let is_current = move |it: &&Self| {
            Self::named(imports, it.label(), index).is_some_and(|now| std::ptr::eq(now, *it))
        };
        imports.iter().filter(is_current)
    }
}

impl Compiler {
    pub fn imports_of(&mut self, file: &Parsed) -> Result<Vec<Import>, Diagnostic> {
        self.imports_within(file, &mut Walk::default())
    }

    fn imports_within(&mut self, file: &Parsed, walk: &mut Walk) -> Result<Vec<Import>, Diagnostic> {
        walk.open.push(file.source.clone());
        let mut imports = Vec::new();
        for index in (1..=file.tokens.len()).filter(|&index| file.tokens[index - 1].0 == Token::Import) {
            let found = statement(file, index)
                .and_then(|(path, alias)| Ok((path, alias, find_import(&self.runtime, &file.source, path)?)));
            let (path, alias, real) = found.map_err(|error| file.fault(error, index))?;
            let recipe = match walk.done.get(&real) {
                Some(recipe) => recipe.clone(),
                None => {
                    let source =
                        walk.enter(&self.runtime, &real).map_err(|error| file.fault(error, index))?;
                    let recipe = self.load(&source, walk);
                    recipe.map_err(|fault| fault.imported_at(&file.source, file.tokens[index].1))?
                }
            };
            walk.done.insert(real, recipe.clone());
            imports.push(Import { alias: alias.map(String::from), path: path.to_owned(), index, recipe });
        }
        walk.open.pop();
        Ok(imports)
    }

    fn load(&mut self, source: &Source, walk: &mut Walk) -> Result<Arc<Recipe>, Diagnostic> {
        let parsed = self.parse(source)?;
        let imports = self.imports_within(&parsed, walk)?;
        let ids = |imports: &[Import]| imports.iter().map(|import| import.recipe.id).collect::<Vec<_>>();
        let is_unchanged =
            |old: &&Arc<Recipe>| old.parsed.source == *source && ids(&old.imports) == ids(&imports);
        if let Some(recipe) = self.recipes.iter().find(is_unchanged) {
            return Ok(recipe.clone());
        }
        let (id, constants) = (stdlib::FIRST_RECIPE + self.recipes_begun, Constants::default());
        self.recipes_begun += 1;
        let (own, is_variable) = (&parsed.definitions, &|_: &str| false);
        let linked = self
            .link(&parsed, &Names { file: id, own, imports: &imports, constants: &constants, is_variable })?;
        self.adopt(&linked, &parsed);
        let (parameters, exports) = (parameters::of(&parsed, own)?, exports(&parsed));
        let has_run = AtomicBool::new(false);
        let recipe =
            Arc::new(Recipe { id, parsed, imports, linked, parameters, exports, constants, has_run });
        self.recipes.push(recipe.clone());
        Ok(recipe)
    }
}

impl Walk {
    fn enter(&self, runtime: &Runtime, real: &Path) -> Result<Source> {
        if let Some(first) = self.open.iter().position(|source| source.path() == Some(real)) {
            let names: Vec<&str> =
                self.open[first..].iter().chain([&self.open[first]]).map(Source::name).collect();
            bail!("the imports form a cycle: {}", names.join(" -> ");
                hint: "move what they share into a file that imports none of them");
        }
        if self.open.len() > limits::IMPORT_DEPTH {
            bail!("imports are nested more than {} deep", limits::IMPORT_DEPTH);
        }
        Source::from_real_path(runtime, real)
    }
}

/// The path and alias of the import whose path is at `index`.
fn statement(file: &Parsed, index: usize) -> Result<(&str, Option<&str>)> {
    use Token::*;
    match (at(&file.tokens, index), at(&file.tokens, index + 1)) {
        (StringConstant(path), As) => Ok((path, tokens::identifier(&file.tokens, index + 2))),
        (StringConstant(path), SemiColon | RightBrace | EOF) => Ok((path, None)),
        _ => bail!("an import's path must be written out, as it is read before the script starts";
            hint: "write import \"lib/denoise\" as dn;"),
    }
}

/// A file cannot mean itself, so a user's `denoise.rhai` may import the recipe `denoise`.
fn find_import(runtime: &Runtime, importer: &Source, name: &str) -> Result<PathBuf> {
    let found = find_recipe(runtime, importer.folder(), name)?;
    let is_itself = importer.path() == Some(&found);
    Ok(if is_itself { installed(runtime, importer.folder(), name)?.unwrap_or(found) } else { found })
}

/// The real path of the file `name` in `folder`, or else of the installed recipe of that name.
pub fn find_recipe(runtime: &Runtime, folder: &Path, name: &str) -> Result<PathBuf> {
    let beside = folder.join(format!("{}.rhai", name.strip_suffix(".rhai").unwrap_or(name)));
    let is_allowed = runtime.check_reading(&beside).is_ok();
    if is_allowed && beside.exists() {
        return std::fs::canonicalize(&beside).map_err(|cause| Error::io("import", &beside, cause));
    }
    match installed(runtime, folder, name)? {
        Some(file) => Ok(file),
        None if is_allowed => Err(not_found(runtime, folder, name, &beside)),
        // Imports are read before the parameters, so none of those can allow one.
        None => bail!("cannot import `{name}`: it leads outside the sandbox";
            hint: "run from a folder that holds the imported file, or with --no-sandbox"),
    }
}

fn installed(runtime: &Runtime, folder: &Path, name: &str) -> Result<Option<PathBuf>> {
    let recipe = recipes::locate(folder, name)?;
    Ok(recipe.inspect(|recipe| runtime.allow_reading(&recipe.root)).map(|recipe| recipe.file))
}

fn not_found(runtime: &Runtime, folder: &Path, name: &str, beside: &Path) -> Error {
    let here = std::fs::canonicalize(".").unwrap_or_default();
    let shown = beside.strip_prefix(here).or(beside.strip_prefix(".")).unwrap_or(beside).display();
    let error =
        Error::new(format!("cannot import `{name}`: there is no {shown}, and no such recipe is installed"));
    let neighbours = runtime.matching(&beside.with_file_name("*.rhai")).unwrap_or_default();
    let neighbours =
        neighbours.iter().filter_map(|path| Some(Path::new(name).with_file_name(path.file_stem()?)));
    let known: Vec<String> =
        neighbours.map(|it| it.display().to_string()).chain(recipes::names(folder)).collect();
    error.hint(match nearest(name, known.iter().map(String::as_str)) {
        Some(near) => format!("did you mean `{near}`?"),
        None if recipes::holding(folder).is_some() => {
            "an installed recipe imports only its own files, and the recipes that its own undula.toml lists"
                .into()
        }
        None => {
            "a path starts from the importing file's folder, and `undula recipe add` installs a recipe".into()
        }
    })
}

/// Every top-level constant, and what `export` names.
fn exports(file: &Parsed) -> BTreeMap<String, String> {
    use Token::*;
    let name = |index| tokens::identifier(&file.tokens, index).map(String::from);
    let export = |start| match [0, 1, 2].map(|step| at(&file.tokens, start + step)) {
        [Const, ..] => name(start + 1).zip(name(start + 1)),
        [Export, Const | Let, _] => name(start + 2).zip(name(start + 2)),
        [Export, _, As] => name(start + 3).zip(name(start + 1)),
        [Export, ..] => name(start + 1).zip(name(start + 1)),
        _ => None,
    };
    outline::statements(&file.tokens).into_iter().filter_map(|statement| export(statement.start)).collect()
}

/// By the time that an `import` statement runs, there is nothing left for it to do.
pub(super) struct AlreadyLinked;

impl ModuleResolver for AlreadyLinked {
    fn resolve(
        &self,
        _: &Engine,
        _: Option<&str>,
        _: &str,
        _: Position,
    ) -> Result<Shared<Module>, Box<EvalAltResult>> {
        Ok(Module::new().into())
    }
}

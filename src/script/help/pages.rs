//! Help as plain text, for `undula doc` and `?`.

use std::path::Path;

use super::{Chapter, Entry, Home};
use crate::error::{Error, Result};
use crate::recipes;
use crate::script::compiler::Parsed;
use crate::script::{Diagnostic, Interpreter, Source, bindings, find_recipe, habits, parameters};

/// Functions named after a search that found no page.
const MOST_MATCHES: usize = 12;

impl Interpreter {
    /// The name of every function, by topic. Lines are `width` wide at most, where they can be.
    pub fn contents(&self, width: usize) -> String {
        let entries = self.entries();
        let names = |entries: &mut dyn Iterator<Item = &Entry>| {
            let mut names: Vec<&str> = entries.map(|entry| entry.name.as_str()).collect();
            names.dedup();
            names.join(" ")
        };
        let at_home = |home: Home| names(&mut entries.iter().filter(|entry| entry.home == home));
        let mut groups: Vec<(String, String)> =
            self.chapters().into_iter().map(|it| (it.title, names(&mut it.entries.iter()))).collect();
        groups.push(("Rhai's own, for strings, lists and maps".into(), at_home(Home::Rhai)));
        groups.push(("Installed recipes".into(), recipes::names(Path::new(".")).join(" ")));
        for import in &self.imports {
            groups.push((
                format!("Imported as {}", import.label()),
                at_home(Home::Imported(import.label().into())),
            ));
        }
        groups.push(("Your own".into(), at_home(Home::Own)));
        let groups = groups.iter().filter(|(_, names)| !names.is_empty());
        groups
            .map(|(title, names)| format!("{title}\n{}", wrap(names, "  ", 2, width)))
            .collect::<Vec<_>>()
            .join("\n")
    }

    /// The page of a function, a property, a topic, a recipe or `recipe::function`.
    pub fn help(&self, name: &str, width: usize) -> Result<String, Diagnostic> {
        let name = name.split_once('(').filter(|it| !it.0.contains('/')).map_or(name, |it| it.0).trim();
        let (entries, bare) = (self.entries(), name.strip_prefix('.').unwrap_or(name));
        let mut pages = pages_of(entries.iter().filter(|entry| entry.name == bare), width);
        for property in bindings::properties().filter(|property| property.name == bare) {
            let doc = wrap(&plain(property.doc), "  ", 2, width);
            pages.push(format!(".{bare}, a property of {}\n\n{doc}", property.owner.kind));
        }
        // A new built-in must not hide the recipe that has its name.
        let is_imported = self.imports.iter().any(|import| import.label() == name);
        if pages.is_empty() || is_imported || recipes::names(Path::new(".")).iter().any(|it| it == name) {
            pages.extend(self.recipe_pages(name, width)?);
        }
        if pages.is_empty() {
            let is_topic =
                |it: &Chapter| it.title.to_lowercase().starts_with(&name.to_lowercase()) && name.len() > 3;
            pages = self.chapters().iter().filter(|it| is_topic(it)).map(|it| chapter(it, width)).collect();
        }
        if pages.is_empty() {
            return Err(nothing_called(bare, &entries).into());
        }
        // A recipe's comments are not ours, and must not drive the terminal.
        Ok(pages.join("\n\n").replace(|c: char| c.is_control() && c != '\n', " "))
    }

    fn recipe_pages(&self, name: &str, width: usize) -> Result<Vec<String>, Diagnostic> {
        let (module, function) =
            name.split_once("::").map_or((name, None), |(it, function)| (it, Some(function)));
        let runtime = &self.host.runtime;
        let read = |name: &str| -> Result<_, Diagnostic> {
            let path = find_recipe(runtime, Path::new("."), name)?;
            self.compiler.parse(&Source::from_real_path(runtime, &path)?)
        };
        let entries = |file: &Parsed, module: &str| {
            let alias = Path::new(module).file_stem().unwrap_or_default().to_string_lossy().into_owned();
            Entry::of_file(file, Home::Imported(alias)).collect::<Vec<_>>()
        };
        let installed = recipes::names(Path::new("."));
        let is_recipe = installed.iter().any(|it| it == module)
            || module.contains(['/', '.'])
            || function.is_some()
            || Path::new(&format!("{module}.rhai")).exists();
        let file = match self.imports.iter().find(|import| import.label() == module) {
            Some(import) => import.recipe.parsed.clone(),
            None if is_recipe => read(module)?,
            // Perhaps a function of an installed recipe. One that cannot be read has none.
            None => {
                let all = installed.iter().filter_map(|it| Some(entries(&*read(it).ok()?, it))).flatten();
                return Ok(pages_of(
                    all.filter(|entry| entry.name == name).collect::<Vec<_>>().iter(),
                    width,
                ));
            }
        };
        let entries = entries(&file, module);
        let Some(function) = function else { return Ok(vec![recipe(&file, &entries, width)?]) };
        match pages_of(entries.iter().filter(|entry| entry.name == function), width) {
            none if none.is_empty() => {
                Err(Error::unknown("function", function, entries.iter().map(|entry| entry.name.as_str()))
                    .into())
            }
            pages => Ok(pages),
        }
    }
}

/// Rhai's entries are left out where ours take their place for numbers, or else they would contradict them.
fn pages_of<'a>(entries: impl Iterator<Item = &'a Entry> + Clone, width: usize) -> Vec<String> {
    let is_ours = entries.clone().any(|entry| entry.home == Home::Native);
    entries.filter(|entry| !is_ours || entry.home != Home::Rhai).map(|entry| function(entry, width)).collect()
}

fn function(entry: &Entry, width: usize) -> String {
    let mut parts = vec![entry.usage()];
    parts.extend((!entry.doc.is_empty()).then(|| paragraphs(&entry.doc, width)));
    if !entry.options.is_empty() {
        let rows =
            entry.options.iter().map(|[name, default, meaning]| match &plain(default).replace('`', "")[..] {
                "" => (name.clone(), plain(meaning)),
                default => (name.clone(), format!("{} [default: {default}]", plain(meaning))),
            });
        parts.push(format!("Options\n{}", table(rows.collect(), width)));
    }
    if !entry.example.is_empty() {
        let lines = entry.example.lines().map(|line| format!("  {line}").trim_end().to_owned());
        parts.push(format!("Example\n{}", lines.collect::<Vec<_>>().join("\n")));
    }
    if let Home::Library(file) = &entry.home {
        parts.push(format!("It is written in Rhai, in {file}."));
    }
    parts.join("\n\n")
}

fn chapter(chapter: &Chapter, width: usize) -> String {
    let properties = chapter.properties.iter().map(|it| (format!(".{}", it.name), plain(it.doc)));
    let properties = (!chapter.properties.is_empty()).then(|| table(properties.collect(), width));
    let parts = [Some(chapter.title.clone()), properties, Some(overview(&chapter.entries, width))];
    parts.into_iter().flatten().collect::<Vec<_>>().join("\n\n")
}

fn recipe(file: &Parsed, entries: &[Entry], width: usize) -> Result<String, Diagnostic> {
    let mut parts = vec![file.source.name().to_owned()];
    parts.extend(Some(file.doc()).filter(|doc| !doc.is_empty()).map(|doc| paragraphs(&doc, width)));
    let rows = parameters::of(file, &file.definitions)?.into_iter().map(|it| {
        let default = it.value.map_or("required".to_owned(), |value| format!("default: {value}"));
        (format!("--{}", it.name), format!("{} [{default}]", it.help))
    });
    let rows: Vec<_> = rows.collect();
    parts.extend((!rows.is_empty()).then(|| format!("Parameters\n{}", table(rows, width))));
    parts.extend((!entries.is_empty()).then(|| format!("Functions\n{}", overview(entries, width))));
    Ok(parts.join("\n\n"))
}

/// Each signature, with the first sentence of its doc.
fn overview(entries: &[Entry], width: usize) -> String {
    let summary = |entry: &Entry| {
        let doc = plain(&entry.doc.replace('\n', " "));
        let sentence = doc.split_inclusive(". ").next().unwrap_or_default();
        format!("  {}\n{}", entry.usage(), wrap(sentence, "      ", 6, width)).trim_end().to_owned()
    };
    entries.iter().map(summary).collect::<Vec<_>>().join("\n")
}

fn nothing_called(name: &str, entries: &[Entry]) -> Error {
    let word = name.to_lowercase();
    let mentions = |it: &&Entry| {
        let texts = [&it.name, &it.doc].into_iter().chain(it.options.iter().map(|option| &option[0]));
        it.home != Home::Rhai && texts.map(|text| text.to_lowercase()).any(|text| text.contains(&word))
    };
    let found: Vec<&str> =
        entries.iter().filter(mentions).map(|it| it.name.as_str()).take(MOST_MATCHES).collect();
    let near = Error::unknown("function", name, entries.iter().map(|entry| entry.name.as_str())).hint;
    let found = (!found.is_empty()).then(|| format!("these mention it: {}", found.join(", ")));
    let hints: Vec<String> =
        habits::instead_of_function(name).map(String::from).or(near).into_iter().chain(found).collect();
    let error = Error::new(format!("there is no help on `{name}`"));
    if hints.is_empty() { error } else { error.hint(hints.join("\n")) }
}

/// Markdown with each link to a page of the manual as that page's path.
fn plain(markdown: &str) -> String {
    let Some((before, rest)) = markdown.split_once("](") else { return markdown.to_owned() };
    match (before.rsplit_once('['), rest.split_once(')')) {
        (Some((before, _)), Some((page, after))) if page.contains(".md") => {
            format!("{before}docs/{page}{}", plain(after))
        }
        _ => format!("{before}]({}", plain(rest)),
    }
}

/// A blank line ends a paragraph, and an item of a list starts a line.
fn paragraphs(markdown: &str, width: usize) -> String {
    let text = plain(markdown).replace("\n* ", "\n- ").replace("\n- ", "\u{0}- ");
    let paragraph =
        |it: &str| it.split('\0').map(|item| wrap(item, "  ", 2, width)).collect::<Vec<_>>().join("\n");
    text.split("\n\n").map(paragraph).collect::<Vec<_>>().join("\n\n")
}

fn table(rows: Vec<(String, String)>, width: usize) -> String {
    let column = rows.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0);
    let row = |(name, text): &(String, String)| wrap(text, &format!("  {name:column$}  "), column + 4, width);
    rows.iter().map(row).collect::<Vec<_>>().join("\n")
}

/// The first line starts with `lead`, and the others with `indent` spaces.
fn wrap(text: &str, lead: &str, indent: usize, width: usize) -> String {
    let mut lines = vec![lead.to_owned()];
    for (number, word) in text.split_whitespace().enumerate() {
        match lines.last_mut() {
            Some(line) if number == 0 => *line += word,
            Some(line) if line.chars().count() + 1 + word.chars().count() <= width => {
                *line += &format!(" {word}")
            }
            _ => lines.push(format!("{:indent$}{word}", "")),
        }
    }
    lines.join("\n")
}

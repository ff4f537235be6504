//! The statements that have succeeded at a prompt, as one script that gives the same results.

use std::collections::HashSet;
use std::ops::Range;
use std::path::{Path, PathBuf};

use rhai::Token;

use super::ANSWER;
use crate::script::compiler::{Definition, Parsed};
use crate::script::outline::{self, Form};
use crate::script::tokens::{self, at};
use crate::script::{Diagnostic, Parameter, Script, Setting};

#[derive(Default)]
pub struct Transcript {
    statements: Vec<Statement>,
}

#[derive(Clone, Default)]
struct Statement {
    /// The comments at the top of its entry.
    lead: String,
    pieces: Vec<Piece>,
    /// What it defines, until another definition takes its place.
    function: Option<Definition>,
    lacks_semicolon: bool,
    is_block: bool,
    sets_answer: bool,
    uses_answer: bool,
}

/// Text, and the parts of it that may have to change.
#[derive(Clone)]
enum Piece {
    Text(String),
    Function(String, Form),
    /// The real path of an imported file that is not an installed recipe.
    Import(PathBuf),
    Parameter(Parameter),
}

impl Transcript {
    /// Adds a script that has run to its end, and whose value has become `ans` or not.
    pub fn add(&mut self, script: &Script, sets_answer: bool) {
        self.add_up_to(script, script.parsed.tokens.len());
        if let Some(last) =
            self.statements.iter_mut().rfind(|it| it.function.is_none()).filter(|_| sets_answer)
        {
            last.sets_answer = true;
        }
    }

    /// Adds what a script did before it failed.
    pub fn add_failed(&mut self, script: &Script, failure: &Diagnostic) {
        if let Some(reached) = failure.reached {
            let tokens = &script.parsed.tokens;
            self.add_up_to(
                script,
                tokens.iter().rposition(|(_, position)| *position <= reached).unwrap_or(0),
            );
        }
    }

    /// Adds what a script did before it called `exit`.
    pub fn add_exited(&mut self, script: &Script) {
        let tokens = &script.parsed.tokens;
        self.add_up_to(
            script,
            (0..tokens.len()).find(|&it| tokens::callee(tokens, it) == Some("exit")).unwrap_or(0),
        );
    }

    /// For a command that has the effect of this statement.
    pub fn add_code(&mut self, code: String) {
        self.statements.push(Statement { pieces: vec![Piece::Text(code)], ..Statement::default() });
    }

    pub fn len(&self) -> usize {
        self.statements.len()
    }

    /// The script, for a file in `folder`.
    pub fn text(&self, folder: &Path) -> String {
        let folder = std::fs::canonicalize(folder).unwrap_or_else(|_| folder.to_owned());
        let (mut text, mut declared) = (String::new(), HashSet::new());
        for (index, statement) in self.statements.iter().enumerate() {
            let next = self.statements[index + 1..].iter().find(|it| it.uses_answer || it.sets_answer);
            let keeps_answer = statement.sets_answer && next.is_some_and(|next| next.uses_answer);
            let code: String =
                statement.pieces.iter().map(|piece| piece.text(&folder, &mut declared)).collect();
            let code = code.trim_end();
            let ending = match statement.lacks_semicolon && (keeps_answer || !statement.is_block) {
                true if code.lines().last().is_some_and(|line| line.contains("//")) => "\n;",
                true => ";",
                false => "",
            };
            let answer = if keeps_answer { format!("let {ANSWER} = ") } else { String::new() };
            text += &format!("{}{answer}{code}{ending}\n", statement.lead);
        }
        text
    }

    /// Functions and imports take effect before anything runs. Other statements count if they end by the token `end`.
    fn add_up_to(&mut self, script: &Script, end: usize) {
        let file = &*script.parsed;
        file.definitions.iter().for_each(|definition| self.retire(definition));
        let changeable = changeable(script);
        for (number, part) in outline::statements(&file.tokens).into_iter().enumerate() {
            let function = file.definitions.iter().find(|definition| definition.tokens == part).cloned();
            let first = at(&file.tokens, part.start);
            let has_run = part.end <= end && !matches!(first, Token::Return | Token::SemiColon);
            if has_run || function.is_some() || *first == Token::Import {
                let lead = if number == 0 { file.source.text()[..file.offset(0)].trim_start() } else { "" };
                self.statements.push(Statement {
                    lead: lead.to_owned(),
                    function,
                    ..cut(file, part, &changeable)
                });
            }
        }
    }

    /// Makes way for a new definition, since a script may define a function only once.
    ///
    /// If the old one has been used, it stays under another name. So do the functions that call it, which are then
    /// written again to call the new one.
    fn retire(&mut self, new: &Definition) {
        let is_old = |it: &Statement| it.function.as_ref().is_some_and(|old| new.replaces(old));
        let Some(old) = self.statements.iter().position(is_old) else { return };
        let all = &mut self.statements;
        let calls = |all: &[Statement], caller: usize, callees: &[usize]| {
            callees.iter().filter_map(|&callee| all[callee].function.as_ref()).any(|it| all[caller].names(it))
        };
        let mut stale = vec![old];
        while let Some(caller) = (0..all.len())
            .find(|it| all[*it].function.is_some() && !stale.contains(it) && calls(all, *it, &stale))
        {
            stale.push(caller);
        }
        if !(0..all.len()).any(|index| all[index].function.is_none() && calls(all, index, &stale)) {
            all.remove(old);
            return;
        }
        let copies: Vec<Statement> = stale[1..].iter().map(|&index| all[index].clone()).collect();
        for definition in stale.iter().filter_map(|&index| all[index].function.take()).collect::<Vec<_>>() {
            let is_taken = |name: &String| {
                all.iter()
                    .flat_map(|it| &it.pieces)
                    .any(|it| matches!(it, Piece::Function(other, _) if other == name))
            };
            let mut fresh = (1..).map(|number| format!("{}_v{number}", definition.name));
            let fresh = fresh.find(|name| !is_taken(name)).unwrap_or_default();
            for piece in all.iter_mut().flat_map(|it| &mut it.pieces).filter(|piece| piece.names(&definition))
            {
                if let Piece::Function(name, _) = piece {
                    name.clone_from(&fresh);
                }
            }
        }
        all.extend(copies);
    }
}

impl Statement {
    fn names(&self, definition: &Definition) -> bool {
        self.pieces.iter().any(|piece| piece.names(definition))
    }
}

impl Piece {
    fn names(&self, function: &Definition) -> bool {
        matches!(self, Self::Function(name, form)
            if *name == function.name && (function.fits(*form) || function.fits_without_options(*form)))
    }

    /// `declared` are the parameters so far, none of which may be declared again.
    fn text(&self, folder: &Path, declared: &mut HashSet<String>) -> String {
        let quoted = |text: &str| Setting::Text(text.to_owned()).literal();
        match self {
            Self::Text(text) | Self::Function(text, _) => text.clone(),
            Self::Import(file) => {
                let path =
                    pathdiff::diff_paths(file, folder).unwrap_or_else(|| file.clone()).with_extension("");
                quoted(&path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"))
            }
            Self::Parameter(Parameter { name, help, value }) => {
                let value = value.as_ref().map_or_else(|| quoted(""), Setting::literal);
                match declared.insert(name.clone()) {
                    true => format!("param({}, {value}, {})", quoted(name), quoted(help)),
                    false => value,
                }
            }
        }
    }
}

/// The pieces that are not plain text, with their bytes, in order.
fn changeable(script: &Script) -> Vec<(Range<usize>, Piece)> {
    let (file, mut found) = (&*script.parsed, Vec::new());
    let mut parameters = script.parameters.iter();
    for mention in outline::mentions(&file.tokens, &|_| false).into_iter().filter(|it| it.module.is_none()) {
        let start = file.offset(mention.index) + usize::from(mention.form == Form::Quoted);
        let is_parameter = tokens::callee(&file.tokens, mention.index) == Some("param");
        found.push(match is_parameter.then(|| parameters.next()).flatten() {
            Some(parameter) => {
                let close = file.offset(tokens::group_end(&file.tokens, mention.index + 1) - 1);
                (start..close + 1, Piece::Parameter(parameter.clone()))
            }
            None => {
                (start..start + mention.name.len(), Piece::Function(mention.name.to_owned(), mention.form))
            }
        });
    }
    for import in &script.imports {
        let beside = file.source.folder().join(format!("{}.rhai", import.path.trim_end_matches(".rhai")));
        if let Some(real) = import.recipe.parsed.source.path().filter(|_| beside.exists()) {
            let start = file.offset(import.index);
            found.push((start..start + import.path.len() + 2, Piece::Import(real.to_owned())));
        }
    }
    // An escape makes a string longer than its value, and such a one stays as it is.
    found.retain(|(bytes, piece)| {
        file.source.text().get(bytes.clone()).is_some_and(|text| match piece {
            Piece::Function(name, _) => text == name,
            Piece::Import(_) => !text.contains('\\'),
            _ => true,
        })
    });
    found.sort_by_key(|(bytes, _)| bytes.start);
    found
}

/// A statement's text goes on to where the next one starts.
fn cut(file: &Parsed, part: Range<usize>, changeable: &[(Range<usize>, Piece)]) -> Statement {
    let (tokens, text) = (&file.tokens, file.source.text());
    let (mut start, end, mut pieces) = (file.offset(part.start), file.offset(part.end), Vec::new());
    for (bytes, piece) in changeable {
        if bytes.start >= start && bytes.end <= end {
            pieces.extend([Piece::Text(text[start..bytes.start].to_owned()), piece.clone()]);
            start = bytes.end;
        }
    }
    pieces.push(Piece::Text(text.get(start..end).unwrap_or_default().to_owned()));
    Statement {
        pieces,
        lacks_semicolon: *at(tokens, part.end - 1) != Token::SemiColon,
        is_block: outline::is_block(tokens, part.start),
        uses_answer: part.into_iter().any(|index| tokens::identifier(tokens, index) == Some(ANSWER)),
        ..Statement::default()
    }
}

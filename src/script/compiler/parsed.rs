//! One file that has passed the checks that need no other, and the functions that it defines.

use std::ops::Range;

use rhai::{AST, ASTNode, Engine, Expr, FnAccess, Position, Token};

use crate::script::outline::{self, Form};
use crate::script::tokens::{self, Tap};
use crate::script::{Diagnostic, Source, explain};

pub struct Parsed {
    pub source: Source,
    pub tokens: Vec<(Token, Position)>,
    /// With every name as it was written.
    pub ast: AST,
    /// In the order of the text.
    pub definitions: Vec<Definition>,
}

#[derive(Clone)]
pub struct Definition {
    pub name: String,
    pub parameters: Vec<String>,
    pub is_private: bool,
    /// Then it is a method in Rhai's sense, and its value is not among the parameters.
    pub uses_this: bool,
    /// With its doc comment.
    pub tokens: Range<usize>,
}

impl Parsed {
    pub(super) fn new(engine: &Engine, tap: &Tap, source: &Source) -> Result<Self, Diagnostic> {
        let (compiled, tokens) = tap.record(|| engine.compile(source.text()));
        let ast = compiled.map_err(|error| explain::syntax(&error, &tokens, source))?;
        tokens::check(&tokens).map_err(|(error, position)| Diagnostic::at(error, source, position))?;
        let functions =
            outline::statements(&tokens).into_iter().filter(|it| outline::is_function(&tokens, it));
        let definitions =
            functions.filter_map(|statement| Definition::new(&ast, &tokens, statement)).collect();
        Ok(Self { source: source.clone(), tokens, ast, definitions })
    }

    /// The `//!` comment.
    pub fn doc(&self) -> String {
        let lines = self.ast.doc().lines().map(|line| line.trim_start_matches("//!"));
        lines.map(|line| line.strip_prefix(' ').unwrap_or(line)).collect::<Vec<_>>().join("\n")
    }

    /// Where in the text a token starts. Past the last token, that is the end.
    pub fn offset(&self, index: usize) -> usize {
        self.tokens.get(index).map_or(self.source.text().len(), |(_, position)| self.source.offset(*position))
    }

    pub fn fault(&self, error: crate::error::Error, index: usize) -> Diagnostic {
        Diagnostic::at(error, &self.source, self.tokens.get(index).map_or(Position::NONE, |token| token.1))
    }
}

impl Definition {
    fn new(ast: &AST, tokens: &tokens::Tokens, statement: Range<usize>) -> Option<Self> {
        let index = statement.clone().find(|&index| tokens::callee(tokens, index).is_some())?;
        let name = tokens::callee(tokens, index)?.to_owned();
        let parameters = outline::arguments(tokens, index + 1).into_iter();
        let parameters: Vec<String> =
            parameters.filter_map(|it| tokens::identifier(tokens, it.start)).map(String::from).collect();
        let names_this = tokens[statement.clone()]
            .iter()
            .any(|(it, _)| matches!(it, Token::Reserved(word) if **word == "this"));
        // A closure inside it has a `this` of its own.
        let has_own_this = || {
            // Rhai's `clone_functions_only_filtered` ignores its filter.
            let mut alone = ast.clone_functions_only();
            alone.retain_functions(|_, _: FnAccess, other, count| other == name && count == parameters.len());
            !alone.walk(&mut |path: &[ASTNode]| !matches!(path.last(), Some(ASTNode::Expr(Expr::ThisPtr(_)))))
        };
        Some(Self {
            is_private: tokens[outline::head(tokens, statement.start)].0 == Token::Private,
            uses_this: *tokens::before(tokens, index) == Token::Period || names_this && has_own_this(),
            name,
            parameters,
            tokens: statement,
        })
    }

    pub fn takes_options(&self) -> bool {
        !self.uses_this && self.parameters.last().is_some_and(|last| last == "options" || last == "opts")
    }

    pub fn takes_only_data_and_options(&self) -> bool {
        self.takes_options() && self.parameters.len() == 2
    }

    /// Whether the mention has an argument for every parameter.
    pub fn fits(&self, form: Form) -> bool {
        match form {
            Form::Definition(count) | Form::Call(count) => count == self.parameters.len(),
            Form::Method(count) => count == self.parameters.len() + usize::from(self.uses_this),
            Form::Value | Form::Quoted => true,
        }
    }

    pub fn fits_without_options(&self, form: Form) -> bool {
        matches!(form, Form::Call(count) | Form::Method(count) if count + 1 == self.parameters.len())
            && self.takes_options()
    }

    pub fn replaces(&self, other: &Self) -> bool {
        self.name == other.name && self.parameters.len() == other.parameters.len()
    }

    /// The signature as users see it.
    pub fn usage(&self) -> String {
        let mut parameters = self.parameters.clone();
        if let Some(last) = parameters.last_mut().filter(|_| self.takes_options()) {
            *last = format!("[{last}]");
        }
        format!("{}{}({})", if self.uses_this { "this." } else { "" }, self.name, parameters.join(", "))
    }
}

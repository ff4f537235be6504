//! The shape of a script, read from its tokens: its statements, and the places where it may name a function.

use std::collections::HashSet;
use std::ops::Range;

use rhai::Token;

use super::tokens::{self, Tokens, at, before};

/// A name that may be a function's.
pub struct Mention<'a> {
    /// Its place among the tokens.
    pub index: usize,
    pub name: &'a str,
    pub form: Form,
    /// What stands before `::`.
    pub module: Option<&'a str>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// `fn f(x)`, with the number of parameters.
    Definition(usize),
    /// `f(x)`, with the number of arguments.
    Call(usize),
    /// `x.f()`, where `x` counts as an argument.
    Method(usize),
    /// `f`, where no variable has that name.
    Value,
    /// `Fn("f")`.
    Quoted,
}

/// The tokens of each top-level statement, with its doc comment and its semicolon.
pub fn statements(tokens: &Tokens) -> Vec<Range<usize>> {
    use Token::*;
    let (mut found, mut start) = (Vec::new(), 0);
    while start < tokens.len() {
        let mut end = head(tokens, start);
        let ends_at_brace = is_block(tokens, start);
        while end < tokens.len() {
            let (first, is_in_string) =
                (at(tokens, end), matches!(before(tokens, end), InterpolatedString(_)));
            end = tokens::group_end(tokens, end);
            let was_block = *first == LeftBrace && !is_in_string;
            if *first == SemiColon
                || ends_at_brace && was_block && !matches!(at(tokens, end), Else | Catch | SemiColon)
            {
                break;
            }
        }
        found.push(start..end);
        start = end;
    }
    found
}

/// The first token of a statement after its doc comment.
pub fn head(tokens: &Tokens, start: usize) -> usize {
    start + tokens[start..].iter().take_while(|(token, _)| matches!(token, Token::Comment(_))).count()
}

/// Whether the statement needs no semicolon.
pub fn is_block(tokens: &Tokens, start: usize) -> bool {
    use Token::*;
    matches!(
        at(tokens, head(tokens, start)),
        If | While | For | Loop | Switch | Try | Fn | Private | LeftBrace
    )
}

pub fn is_function(tokens: &Tokens, statement: &Range<usize>) -> bool {
    matches!(at(tokens, head(tokens, statement.start)), Token::Fn | Token::Private)
}

/// In order. `outer` are the variables that exist before the script starts.
pub fn mentions<'a>(tokens: &'a Tokens, outer: &dyn Fn(&str) -> bool) -> Vec<Mention<'a>> {
    let statements = statements(tokens);
    let code = statements.iter().filter(|statement| !is_function(tokens, statement));
    let top_level: HashSet<&str> = code.flat_map(|statement| declared(tokens, statement.clone())).collect();
    let mut found = Vec::new();
    for statement in statements {
        let local = is_function(tokens, &statement).then(|| declared(tokens, statement.clone()));
        let is_variable = |name: &str| match &local {
            Some(local) => local.contains(name),
            None => top_level.contains(name) || outer(name),
        };
        let all = statement.filter_map(|index| mention(tokens, index));
        found.extend(all.filter(|it| it.form != Form::Value || it.module.is_some() || !is_variable(it.name)));
    }
    found
}

fn mention(tokens: &Tokens, index: usize) -> Option<Mention<'_>> {
    use Token::*;
    let back = |count: usize| at(tokens, index.wrapping_sub(count));
    let name = match at(tokens, index) {
        Identifier(name) => name.as_str(),
        StringConstant(name) if matches!((back(2), back(1)), (Reserved(word), LeftParen) if **word == "Fn") =>
        {
            return Some(Mention { index, name, form: Form::Quoted, module: None });
        }
        _ => return None,
    };
    let count = matches!(at(tokens, index + 1), LeftParen | Unit).then(|| arguments(tokens, index + 1).len());
    let module = match (back(2), back(1)) {
        (Identifier(module), DoubleColon) => Some(module.as_str()),
        _ => None,
    };
    let form = match (back(1), count) {
        (Fn, Some(count)) => Form::Definition(count),
        (Period, Some(count)) if *back(3) == Fn => Form::Definition(count),
        (Period | Elvis, Some(count)) => Form::Method(count + 1),
        (_, Some(count)) => Form::Call(count),
        (Period | Elvis | As | Export | Fn, None) => return None,
        _ if module.is_none() && matches!(at(tokens, index + 1), Colon | DoubleColon) => return None,
        _ => Form::Value,
    };
    Some(Mention { index, name, form, module })
}

/// The tokens of each item between the bracket at `open` and the one that closes it.
pub fn arguments(tokens: &Tokens, open: usize) -> Vec<Range<usize>> {
    let close = tokens::group_end(tokens, open) - 1;
    let (mut found, mut start, mut index) = (Vec::new(), open + 1, open + 1);
    while index < close {
        if *at(tokens, index) == Token::Comma {
            found.push(start..index);
            start = index + 1;
        }
        index =
            closure_parameters(tokens, index).map_or_else(|| tokens::group_end(tokens, index), |all| all.end);
    }
    found.extend((start < close).then_some(start..close));
    found
}

/// The tokens of `|a, b|`, if that starts at `index`.
fn closure_parameters(tokens: &Tokens, index: usize) -> Option<Range<usize>> {
    if *at(tokens, index) != Token::Pipe || tokens::ends_value(before(tokens, index)) {
        return None;
    }
    let inside =
        tokens[index + 1..].iter().take_while(|(it, _)| matches!(it, Token::Identifier(_) | Token::Comma));
    let close = index + 1 + inside.count();
    (*at(tokens, close) == Token::Pipe).then_some(index..close + 1)
}

/// Every variable and parameter that these tokens declare.
fn declared(tokens: &Tokens, part: Range<usize>) -> HashSet<&str> {
    use Token::*;
    let names = part.flat_map(|index| match at(tokens, index) {
        Let | Const | For | Catch if *at(tokens, index + 1) != LeftBrace => {
            index + 1..tokens::group_end(tokens, index + 1)
        }
        Fn => {
            let open = index + if *at(tokens, index + 2) == Period { 4 } else { 2 };
            open..tokens::group_end(tokens, open)
        }
        _ => closure_parameters(tokens, index).unwrap_or_default(),
    });
    names.filter_map(|index| tokens::identifier(tokens, index)).collect()
}

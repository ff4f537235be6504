//! The tokens of a script, as the parser reads them, and the spellings that we refuse.
//!
//! Only the parser knows where a `${..}` ends, so tokens are taken from it rather than from a lexer of our own.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use rhai::{Engine, Position, Token};

use crate::error::Error;
use crate::runtime::lock;

pub type Tokens = [(Token, Position)];
pub type Located = (Error, Position);
/// Tokens for the parser to read in place of others, by their place.
pub type Renames = HashMap<usize, Token>;

/// Stands between the lexer and the parser.
#[derive(Clone, Default)]
pub struct Tap(Arc<Mutex<Option<Pass>>>);

struct Pass {
    seen: Vec<(Token, Position)>,
    renames: Renames,
}

impl Tap {
    pub fn install(engine: &mut Engine) -> Self {
        let tap = Self::default();
        let shared = tap.clone();
        #[expect(deprecated, reason = "Rhai marks its volatile interface so; the version is pinned")]
        engine.on_parse_token(move |token, position, _| {
            let Some(pass) = &mut *lock(&shared.0) else { return token };
            let other = pass.renames.remove(&pass.seen.len());
            pass.seen.push((token.clone(), position));
            other.unwrap_or(token)
        });
        tap
    }

    pub fn record<T>(&self, compile: impl FnOnce() -> T) -> (T, Vec<(Token, Position)>) {
        self.pass(Renames::new(), compile)
    }

    pub fn rename<T>(&self, renames: Renames, compile: impl FnOnce() -> T) -> T {
        self.pass(renames, compile).0
    }

    fn pass<T>(&self, renames: Renames, compile: impl FnOnce() -> T) -> (T, Vec<(Token, Position)>) {
        *lock(&self.0) = Some(Pass { seen: Vec::new(), renames });
        let result = compile();
        (result, lock(&self.0).take().map_or_else(Vec::new, |pass| pass.seen))
    }
}

/// The token at `index`, or the end of the script.
pub fn at(tokens: &Tokens, index: usize) -> &Token {
    tokens.get(index).map_or(&Token::EOF, |(token, _)| token)
}

pub fn before(tokens: &Tokens, index: usize) -> &Token {
    at(tokens, index.wrapping_sub(1))
}

pub fn identifier(tokens: &Tokens, index: usize) -> Option<&str> {
    match at(tokens, index) {
        Token::Identifier(name) => Some(name.as_str()),
        _ => None,
    }
}

/// The name of the function that the token at `index` calls or defines.
pub fn callee(tokens: &Tokens, index: usize) -> Option<&str> {
    identifier(tokens, index).filter(|_| matches!(at(tokens, index + 1), Token::LeftParen | Token::Unit))
}

/// Refuses what compiles but does not mean what it says in mathematics.
pub fn check(tokens: &Tokens) -> Result<(), Located> {
    for (index, (token, position)) in tokens.iter().enumerate() {
        let end = match token {
            Token::Minus | Token::UnaryMinus if !ends_value(before(tokens, index)) => {
                operand_end(tokens, index + 1)
            }
            Token::IntegerConstant(value) if *value < 0 => index + 1,
            Token::FloatConstant(value) if value.0.is_sign_negative() => index + 1,
            Token::Period if is_exponent_after_point(tokens, index) => {
                let error = Error::new("a decimal point needs a digit after it");
                return Err((error.hint("write 1e3 or 1.0e3, not 1.e3"), *position));
            }
            _ if is_ordering(token) && is_ordering(at(tokens, sum_end(tokens, index + 1))) => {
                let error = Error::new("comparisons cannot be chained");
                return Err((error.hint("write (0 < x) & (x < 9)"), *position));
            }
            _ => continue,
        };
        if *at(tokens, end) == Token::PowerOf {
            let error = Error::new("a minus sign before a power is ambiguous");
            return Err((error.hint("write -(x**2), or (-x)**2"), *position));
        }
    }
    Ok(())
}

/// The place of `f` in the first call such as `x.f(|item| x.len())`.
pub fn method_whose_closure_uses_its_receiver(tokens: &Tokens) -> Option<Position> {
    let mut methods = (2..tokens.len()).filter(|&index| tokens[index - 1].0 == Token::Period);
    let found = methods.find(|&index| {
        let arguments = tokens[index + 1..group_end(tokens, index + 1)].iter().map(|(token, _)| token);
        let mut closure = arguments.skip_while(|token| !matches!(token, Token::Pipe | Token::Or));
        closure.any(|token| matches!(token, Token::Identifier(_)) && *token == tokens[index - 2].0)
    });
    found.map(|index| tokens[index].1)
}

fn is_exponent_after_point(tokens: &Tokens, point: usize) -> bool {
    let (Token::IntegerConstant(_), Token::Identifier(name)) = (before(tokens, point), at(tokens, point + 1))
    else {
        return false;
    };
    name.strip_prefix(['e', 'E']).is_some_and(|digits| digits.bytes().all(|byte| byte.is_ascii_digit()))
}

/// Whether a minus sign after this token subtracts. After `}` it may start a statement.
pub fn ends_value(token: &Token) -> bool {
    use Token::*;
    matches!(
        token,
        Identifier(_)
            | Reserved(_)
            | IntegerConstant(_)
            | FloatConstant(_)
            | StringConstant(_)
            | CharConstant(_)
            | True
            | False
            | RightParen
            | RightBracket
            | Unit
    )
}

fn is_ordering(token: &Token) -> bool {
    use Token::*;
    matches!(token, LessThan | LessThanEqualsTo | GreaterThan | GreaterThanEqualsTo)
}

/// The index after terms with arithmetic between them.
fn sum_end(tokens: &Tokens, start: usize) -> usize {
    use Token::*;
    let mut end = operand_end(tokens, start);
    while matches!(at(tokens, end), Plus | Minus | Multiply | Divide | Modulo | PowerOf) {
        end = operand_end(tokens, end + 1);
    }
    end
}

/// The index after a term with its signs, calls, indexes and properties.
fn operand_end(tokens: &Tokens, mut index: usize) -> usize {
    use Token::*;
    while matches!(at(tokens, index), Minus | UnaryMinus | Plus | UnaryPlus | Bang) {
        index += 1;
    }
    index = group_end(tokens, index);
    loop {
        match at(tokens, index) {
            LeftParen | LeftBracket | QuestionBracket | Unit => index = group_end(tokens, index),
            Period | Elvis | DoubleColon => index += 2,
            _ => return index,
        }
    }
}

/// The index after one token, or after the bracket that closes it.
pub fn group_end(tokens: &Tokens, start: usize) -> usize {
    let mut depth = 0;
    let closes = |(token, _): &(Token, Position)| {
        depth += nesting(token);
        depth <= 0
    };
    tokens.iter().skip(start).position(closes).map_or(tokens.len(), |length| start + length + 1)
}

/// 1 for a bracket of any kind that opens, -1 for one that closes.
pub fn nesting(token: &Token) -> i32 {
    use Token::*;
    match token {
        LeftParen | LeftBracket | QuestionBracket | LeftBrace | MapStart => 1,
        RightParen | RightBracket | RightBrace => -1,
        _ => 0,
    }
}

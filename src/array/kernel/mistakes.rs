//! naga's errors in our words. Its validator prints Rust's view of a module, which means nothing to a user.

use std::error::Error as _;

use wgpu::naga::common::wgsl::TypeContext;
use wgpu::naga::front::{Typifier, wgsl::ParseError};
use wgpu::naga::proc::{ResolveContext, TypeResolution};
use wgpu::naga::valid::{
    CallError, EntryPointError, ExpressionError, FunctionError, GlobalVariableError, LocalVariableError,
    ValidationError,
};
use wgpu::naga::{Expression, Function, Handle, Module, Span, WithSpan};

use super::source::Source;
use crate::error::Error;

const CONVERT: &str = "in WGSL no type converts by itself: write f32(n) or i32(x)";
const POWER: &str = "in WGSL a power is pow(x, y)";

pub fn in_parsing(source: &Source, error: &ParseError) -> Error {
    let span = error.labels().map(|(span, _)| span).find(|&span| source.place_of(span).is_some());
    let found = span.and_then(|span| source.place_of(span)).map_or("", |place| &source.text()[place]);
    let message = error.message().replace("found \"\"", "found the end").replace('"', "`");
    let mut message =
        lower_first(&message).replace("{AbstractInt}", "integer").replace("{AbstractFloat}", "float");
    if message.starts_with("no definition in scope") {
        message = format!("unknown name `{found}`");
    }
    let says = |parts: &[&str]| parts.iter().any(|part| message.contains(part));
    let hint = match found {
        "?" => Some("in WGSL a choice is select(no, yes, condition)"),
        "=" if says(&["expected `;`"]) => {
            Some("an array cannot be changed: the function returns its one element")
        }
        _ if found.starts_with('*') && says(&["pointer"]) => Some(POWER),
        _ if says(&["reserved keyword"]) => Some("choose another name"),
        _ if says(&["enable extension"]) => {
            Some("a kernel has f32, i32, u32 and bool, and no optional features")
        }
        _ if says(&["cannot convert", "type passed", "32`, found `", "but got", "type mismatch"]) => {
            Some(CONVERT)
        }
        _ => error.notes().next(),
    };
    Error { hint: hint.map(lower_first), ..source.error_at(span.unwrap_or_default(), plain(&message, false)) }
}

pub fn in_validation(source: &Source, module: &Module, error: &WithSpan<ValidationError>) -> Error {
    let in_function = match error.as_inner() {
        ValidationError::Function { handle, source, .. } => Some((&module.functions[*handle], source)),
        ValidationError::EntryPoint { name, source: EntryPointError::Function(cause), .. } => {
            module.entry_points.iter().find(|entry| entry.name == *name).map(|entry| (&entry.function, cause))
        }
        _ => None,
    };
    let spans = error.spans().map(|(span, _)| *span).filter(|&span| source.place_of(span).is_some());
    let spans: Vec<Span> = spans.collect();
    // They run from the function inward, but may end at the declaration of something that the fault uses.
    let innermost = spans.iter().copied().max_by_key(|&span| source.place_of(span).map(|place| place.start));
    let explained = in_function.and_then(|(function, cause)| Context { module, function }.explain(cause));
    let (message, hint) = explained.unwrap_or_else(|| match error.as_inner() {
        ValidationError::GlobalVariable { name, source: GlobalVariableError::InvalidBinding, .. } => (
            format!("`{name}` has no binding"),
            Some("put @group(0) @binding(n) before it, with an n of its own"),
        ),
        other => {
            let root = std::iter::successors(other.source(), |&cause| cause.source()).last();
            (plain(&lower_first(&root.map_or_else(|| other.to_string(), ToString::to_string)), true), None)
        }
    });
    Error { hint: hint.map(str::to_owned), ..source.error_at(innermost.unwrap_or_default(), message) }
}

struct Context<'a> {
    module: &'a Module,
    function: &'a Function,
}

impl Context<'_> {
    /// A message and a hint, for the mistakes that people make.
    fn explain(&self, cause: &FunctionError) -> Option<(String, Option<&'static str>)> {
        let named = |ty| self.module.types.type_to_string(ty);
        Some(match cause {
            FunctionError::Expression { source, .. } => match source {
                ExpressionError::InvalidBinaryOperandTypes { lhs_expr, rhs_expr, .. } => {
                    let (left, right) = (self.type_of(*lhs_expr)?, self.type_of(*rhs_expr)?);
                    let hint = if left == right { POWER } else { CONVERT };
                    (format!("this operator cannot take {left} and {right}"), Some(hint))
                }
                ExpressionError::InvalidIndexType(index) => {
                    (format!("an index must be i32 or u32, not {}", self.type_of(*index)?), Some(CONVERT))
                }
                ExpressionError::IndexOutOfBounds(base, index) => {
                    (format!("index {index} is outside {}", self.type_of(*base)?), None)
                }
                _ => return None,
            },
            FunctionError::InvalidStoreTypes { pointer, value } => {
                let (place, value) = (self.type_of(*pointer)?, self.type_of(*value)?);
                (format!("a value of type {value} cannot be stored in {place}"), Some(CONVERT))
            }
            FunctionError::InvalidStorePointer(_) => (
                "this cannot be written to".to_owned(),
                Some("a result is declared var<storage, read_write>"),
            ),
            FunctionError::InvalidReturnType { expression, expected_ty } => {
                let name = self.function.name.as_deref()?;
                match (expression, expected_ty.map(named)) {
                    (Some(value), Some(expected)) => (
                        format!("`{name}` must return {expected}, not {}", self.type_of(*value)?),
                        Some(CONVERT),
                    ),
                    (None, Some(expected)) => {
                        (format!("`{name}` can end without returning {expected}"), None)
                    }
                    (_, None) => (
                        format!("`{name}` returns a value, but does not declare its type"),
                        Some("put the type after the parameters, as in -> f32"),
                    ),
                }
            }
            FunctionError::InvalidIfType(condition) => {
                (format!("a condition must be bool, not {}", self.type_of(*condition)?), None)
            }
            FunctionError::InvalidCall { function, error } => {
                let name = self.module.functions[*function].name.as_deref()?;
                match error {
                    CallError::ArgumentCount { required, seen } => {
                        let required = crate::runtime::units::counted(*required, "argument");
                        (format!("`{name}` takes {required}, not {seen}"), None)
                    }
                    CallError::ArgumentType { index, required, seen_expression } => {
                        let (required, seen) = (named(*required), self.type_of(*seen_expression)?);
                        (
                            format!("argument {} of `{name}` must be {required}, not {seen}", index + 1),
                            Some(CONVERT),
                        )
                    }
                    _ => return None,
                }
            }
            FunctionError::LocalVariable { name, source: LocalVariableError::InitializerType, .. } => {
                (format!("`{name}` is given a value of another type"), Some(CONVERT))
            }
            _ => return None,
        })
    }

    /// As WGSL spells it. For a variable, the type that it holds.
    fn type_of(&self, expression: Handle<Expression>) -> Option<String> {
        let Self { module, function } = self;
        let context = ResolveContext::with_locals(module, &function.local_variables, &function.arguments);
        let mut types = Typifier::new();
        types.grow(expression, &function.expressions, &context).ok()?;
        let held = types.get(expression, &module.types).pointer_base_type();
        let resolution: &TypeResolution = held.as_ref().unwrap_or(&types[expression]);
        Some(module.types.type_resolution_to_string(resolution))
    }
}

fn lower_first(message: &str) -> String {
    let mut characters = message.trim_end_matches('.').chars();
    characters.next().map(|first| first.to_ascii_lowercase()).into_iter().chain(characters).collect()
}

/// Drops naga's numbers for expressions and types, such as `[12]`, and any Rust value that it prints.
fn plain(message: &str, has_handles: bool) -> String {
    let is_handle = |word: &&str| has_handles && word.trim_start_matches("Some(").starts_with('[');
    let is_value = |word: &&str| word.starts_with(char::is_uppercase) && word.contains('(') || *word == "{";
    let words = message.split(' ').filter(|word| !is_handle(word));
    words.take_while(|word| !is_value(word)).collect::<Vec<_>>().join(" ")
}

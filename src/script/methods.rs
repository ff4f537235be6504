//! Makes `x.f(y)` call the script's own `fn f(x, y)`.
//!
//! Rhai would call a native `f`, or a script's `f(y)` with `x` as `this`. So each such call is renamed to `.f`,
//! which no script can spell, and a native of that name makes the plain call `f(x, y)`.

use std::any::TypeId;
use std::collections::{BTreeMap, BTreeSet};

use rhai::{
    AST, ASTNode, Dynamic, Engine, EvalAltResult, Expr, FnPtr, Module, NativeCallContext, Position, Token,
};

use super::bindings;
use super::catalogue::{Access, Outcome, add_native};
use super::tokens::{self, Renames, Tokens};

/// The most arguments of any type that Rhai can pass to a native.
const MOST_ARGUMENTS: usize = 16;

/// Registers the natives that `tokens` need, and says which tokens are to name them.
pub fn bind(engine: &mut Engine, functions: &AST, tokens: &Tokens) -> Renames {
    let mut arities: BTreeMap<&str, BTreeSet<usize>> = BTreeMap::new();
    for function in functions.iter_functions() {
        arities.entry(function.name).or_default().insert(function.params.len());
    }
    let mut calls: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    for index in 0..tokens.len() {
        if let Some(name) = tokens::callee(tokens, index)
            && matches!(tokens::before(tokens, index), Token::Period | Token::Elvis)
            && arities.contains_key(name)
        {
            calls.entry(name).or_default().push(index);
        }
    }
    calls.retain(|name, _| !uses_this(functions, name));

    let mut module = Module::new();
    let mut renames = Renames::new();
    for (name, places) in calls {
        let alias = format!(".{name}");
        for arity in 1..=MOST_ARGUMENTS {
            // Other counts reach a native of the same name, which may change its receiver as `push` does.
            let access = if arities[name].contains(&arity) { Access::Copy } else { Access::InPlace };
            let types = vec![TypeId::of::<Dynamic>(); arity];
            let name = name.to_owned();
            add_native(&mut module, &alias, &types, access, move |context, values| {
                forward(&context, &name, values)
            });
        }
        renames.extend(places.into_iter().map(|index| (index, alias.clone())));
    }
    let replaced = bindings::functions().filter_map(|built_in| arities.get_key_value(built_in.name()));
    for (name, arities) in replaced.filter(|(name, _)| !uses_this(functions, name)) {
        arities.iter().for_each(|&arity| hide_built_in(&mut module, name, arity));
    }
    if !module.is_empty() {
        engine.register_global_module(module.into());
    }
    renames
}

/// `list.map(f)` tries `item.f()`, which finds a native, and calls the script's `f(item)` only if there is none.
fn hide_built_in(module: &mut Module, name: &str, arity: usize) {
    add_native(module, name, &vec![TypeId::of::<Dynamic>(); arity], Access::Copy, |context, _| {
        Err(EvalAltResult::ErrorFunctionNotFound(context.fn_name().to_owned(), Position::NONE).into())
    });
}

fn forward(context: &NativeCallContext, name: &str, values: &mut [&mut Dynamic]) -> Outcome {
    let member =
        values[0].as_map_ref().ok().and_then(|map| map.get(name)?.read_lock::<FnPtr>().as_deref().cloned());
    match (member, values) {
        // A map's own member wins, as it does in Rhai.
        (Some(member), [map, rest @ ..]) => {
            member.call_raw(context, Some(map), rest.iter_mut().map(|value| value.take()).collect::<Vec<_>>())
        }
        (_, values) => context.call_fn_raw(name, true, false, values),
    }
}

/// A function that names `this` is a method already.
fn uses_this(functions: &AST, name: &str) -> bool {
    // Rhai's `clone_functions_only_filtered` ignores its filter.
    let mut named = functions.clone();
    named.retain_functions(|_, _, candidate, _| candidate == name);
    !named.walk(&mut |path: &[ASTNode]| !matches!(path.last(), Some(ASTNode::Expr(Expr::ThisPtr(_)))))
}

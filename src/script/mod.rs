//! The scripting language: Rhai with our rules, our functions and our messages. Only this folder names rhai.

mod arguments;
mod bindings;
mod catalogue;
mod diagnostic;
mod explain;
mod habits;
mod limits;
mod methods;
mod numbers;
mod parameters;
#[cfg(test)]
mod reference;
mod show;
mod source;
mod stepped;
mod stock;
#[cfg(test)]
mod tests;
mod tokens;

use std::collections::BTreeSet;
use std::sync::atomic::AtomicU64;
use std::sync::{Arc, Mutex};

use rhai::module_resolvers::DummyModuleResolver;
use rhai::{AST, Dynamic, Engine, Module, OptimizationLevel, Position, Scope, Token};

pub use diagnostic::Diagnostic;
pub use limits::on_large_stack;
pub use parameters::{Parameter, Setting};
pub use source::Source;

use crate::runtime::{Provenance, Runtime, lock};
use tokens::Tap;

/// Runs scripts one after another, each seeing the variables and functions of those before it.
/// Create and use it inside [`on_large_stack`].
pub struct Interpreter {
    engine: Engine,
    host: Arc<Host>,
    tap: Tap,
    scope: Scope<'static>,
    functions: AST,
    /// Every script so far. Lines are numbered through all of them, so an error in an old function finds its line.
    history: String,
}

/// What native functions can reach.
struct Host {
    runtime: Runtime,
    parameters: Mutex<Vec<Parameter>>,
    /// Random arrays made so far without a seed.
    draws: AtomicU64,
}

/// A script that has passed every check that can be made without running it.
pub struct Script {
    /// Each holds its default until the host sets it.
    pub parameters: Vec<Parameter>,
    ast: AST,
    source: Source,
    tokens: Vec<(Token, Position)>,
}

impl Script {
    /// The script's `//!` comment.
    pub fn doc(&self) -> String {
        let lines = self.ast.doc().lines().map(|line| line.trim_start_matches("//!"));
        lines.map(|line| line.strip_prefix(' ').unwrap_or(line)).collect::<Vec<_>>().join("\n")
    }
}

impl Interpreter {
    /// `print` receives each line that a script prints.
    pub fn new(runtime: &Runtime, print: impl Fn(&str) + Clone + Send + Sync + 'static) -> Self {
        let host = Arc::new(Host { runtime: runtime.clone(), parameters: Mutex::default(), draws: 0.into() });
        let mut engine = Engine::new_raw();
        // Folding constants and fast operators would both go round our arithmetic.
        engine.set_optimization_level(OptimizationLevel::None).set_fast_operators(false);
        engine.set_fail_on_invalid_map_property(true);
        engine.set_module_resolver(DummyModuleResolver::new());
        // Text run by `eval` would escape the checks on tokens.
        engine.disable_symbol("eval");
        engine.on_print(print.clone()).on_debug(move |text, _, _| print(text));
        limits::apply(&mut engine, runtime);
        show::name_types(&mut engine);

        // A later module wins over an earlier one.
        engine.register_global_module(stock::functions().into());
        let mut ours = Module::new();
        stock::register_replacements(&mut ours);
        numbers::register(&mut ours);
        stepped::register(&mut ours);
        show::register(&mut ours);
        bindings::register(&mut ours, &host);
        engine.register_global_module(ours.into());

        let tap = Tap::install(&mut engine);
        Self { engine, host, tap, scope: Scope::new(), functions: AST::empty(), history: String::new() }
    }

    pub fn compile(&mut self, source: &Source) -> Result<Script, Diagnostic> {
        let text = "\n".repeat(self.history.matches('\n').count()) + source.text();
        let source = source.after(&self.history);
        let locate = |(error, position)| Diagnostic::at(error, &source, position);

        let (compiled, tokens) = self.tap.record(|| self.engine.compile(&text));
        let mut ast = compiled.map_err(|error| explain::syntax(&error, &tokens, &source))?;
        tokens::check(&tokens).map_err(locate)?;

        let functions = self.functions.merge(&ast.clone_functions_only());
        let renames = methods::bind(&mut self.engine, &functions, &tokens);
        if !renames.is_empty() {
            let compiled = self.tap.rename(renames, || self.engine.compile(&text));
            ast = compiled.map_err(|error| explain::syntax(&error, &tokens, &source))?;
        }
        let has_own_param = functions.iter_functions().any(|function| function.name == "param");
        let parameters =
            if has_own_param { Vec::new() } else { parameters::find(&tokens).map_err(locate)? };
        Ok(Script { parameters, ast, source, tokens })
    }

    /// Gives the script's last value as text, unless that is `()`.
    pub fn run(&mut self, script: Script) -> Result<Option<String>, Diagnostic> {
        *lock(&self.host.parameters) = script.parameters.clone();
        let value = |each: &Parameter| Some((each.name.clone(), each.value.as_ref()?.to_string()));
        self.host.runtime.set_provenance(Provenance {
            script: script.source.name().to_owned(),
            text: script.source.text().into(),
            parameters: script.parameters.iter().filter_map(value).collect(),
            imports: Vec::new(),
        });
        self.history = format!("{}\n", script.source.text().trim_end_matches('\n'));
        let ast = self.functions.merge(&self.earlier_constants()).merge(&script.ast);
        self.functions = ast.clone_functions_only();
        match self.engine.eval_ast_with_scope::<Dynamic>(&mut self.scope, &ast) {
            Ok(value) => Ok((!value.is_unit()).then(|| show::text(&value))),
            Err(error) => Err(explain::failure(*error, self, &script)),
        }
    }

    /// Rhai forgets `global::K` when a script ends, so each constant is declared again.
    fn earlier_constants(&self) -> AST {
        let names = self.scope.iter_raw().map(|(name, ..)| name);
        let constants = BTreeSet::from_iter(names.filter(|name| self.scope.is_constant(name) == Some(true)));
        let declarations: String = constants.iter().map(|name| format!("const {name} = {name};")).collect();
        self.engine.compile(declarations).unwrap_or_default()
    }
}

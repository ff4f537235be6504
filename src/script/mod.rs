//! The Rhai engine: language rules, bindings and diagnostics.

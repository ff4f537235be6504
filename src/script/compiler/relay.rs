//! Natives that pass a call on to a script's function.
//!
//! For `x.f(y)` Rhai would call a script's `f(y)` with `x` as `this`, and it knows nothing of options that are left out.

use std::any::TypeId;

use rhai::{Dynamic, Engine, FnPtr, Map, Module, NativeCallContext};

use super::{Compiler, shown};
use crate::script::catalogue::{Access, Outcome, add_native};
use crate::script::outline::{Form, Mention};

/// What `is_main` is in an imported file.
pub const IS_NOT_MAIN: &str = "is_main#imported";

pub struct Relay {
    pub target: String,
    pub adds_options: bool,
    /// If not, the call can only be for a member of a map.
    pub exists: bool,
}

pub fn register_fixed(engine: &mut Engine) {
    let mut module = Module::new();
    add_native(&mut module, IS_NOT_MAIN, &[], Access::Copy, |_, _| Ok(false.into()));
    engine.register_global_module(module.into());
}

impl Compiler {
    /// Registers the native for a mention, and gives its name. For `module::f`, that is its module's name too.
    pub(super) fn relay(&mut self, relay: Relay, mention: &Mention) -> String {
        let (count, kind) = match mention.form {
            Form::Method(count) => (count, "method"),
            Form::Call(count) if mention.module.is_some() => (count, "qualified"),
            Form::Call(count) => (count, "call"),
            _ => unreachable!("only calls are relayed"),
        };
        let name = format!("{}#{kind}{count}{}", relay.target, if relay.adds_options { "+" } else { "" });
        if self.relays.insert(name.clone()) {
            let (mut module, is_method) = (Module::new(), kind == "method");
            let access = if relay.exists { Access::Copy } else { Access::InPlace };
            add_native(
                &mut module,
                &name,
                &vec![TypeId::of::<Dynamic>(); count],
                access,
                move |context, values| match is_method
                    .then(|| member(values[0], shown(&relay.target)))
                    .flatten()
                {
                    Some(member) => call_member(&context, &member, values),
                    None => relay.forward(&context, values),
                },
            );
            match mention.module {
                Some(_) => self.engine.register_static_module(&name, module.into()),
                None => self.engine.register_global_module(module.into()),
            };
        }
        name
    }
}

impl Relay {
    fn forward(&self, context: &NativeCallContext, values: &mut [&mut Dynamic]) -> Outcome {
        let mut options = self.adds_options.then(|| Dynamic::from(Map::new()));
        let mut values: Vec<&mut Dynamic> =
            values.iter_mut().map(|it| &mut **it).chain(&mut options).collect();
        context.call_fn_raw(&self.target, !self.exists, false, &mut values)
    }
}

/// A map's own member wins, as it does in Rhai.
fn member(receiver: &Dynamic, name: &str) -> Option<FnPtr> {
    receiver.as_map_ref().ok()?.get(name)?.read_lock::<FnPtr>().as_deref().cloned()
}

fn call_member(context: &NativeCallContext, member: &FnPtr, values: &mut [&mut Dynamic]) -> Outcome {
    let (map, rest) = values.split_first_mut().expect("a method has a receiver");
    member.call_raw(context, Some(map), rest.iter_mut().map(|value| value.take()).collect::<Vec<_>>())
}

//! Rhai's own library, and those of its functions that would mislead here.

use std::any::TypeId;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use rhai::packages::{self, Package};
use rhai::{Dynamic, EvalAltResult, ImmutableString, Map, Module, Position};

use super::arguments::to_list;
use super::interpreter::Host;
use super::native::{Access, add_native};
use super::{limits, show};
use crate::array::Array;
use crate::error::{Result, bail};
use crate::traces::Traces;

/// They come with packages that we need. One shows linked names, and the other makes a type that nothing takes.
pub const WITHDRAWN: [&str; 2] = ["get_fn_metadata_list", "to_blob"];
/// Rhai's also take a function's name after the list. A string is not linked, so a later built-in would win.
const TAKE_A_NAME: [&str; 10] =
    ["all", "dedup", "drain", "filter", "map", "reduce", "reduce_rev", "retain", "some", "sort"];

/// Without byte strings and bit fields.
pub fn functions() -> Module {
    let mut module = Module::new();
    packages::CorePackage::init(&mut module);
    packages::LogicPackage::init(&mut module);
    packages::BasicMathPackage::init(&mut module);
    packages::BasicArrayPackage::init(&mut module);
    packages::BasicMapPackage::init(&mut module);
    packages::BasicTimePackage::init(&mut module);
    packages::MoreStringPackage::init(&mut module);
    // Otherwise every lookup that misses, as most of those for our functions do, hashes each of these again.
    module.register_lazy_functions();
    module
}

pub fn register_replacements(module: &mut Module, host: &Arc<Host>) {
    // Rhai takes a comparison that gives a mask for false. `in` calls `contains`.
    for sought in [TypeId::of::<Array>(), TypeId::of::<Traces>()] {
        for name in ["contains", "index_of"] {
            add_native(module, name, &[TypeId::of::<rhai::Array>(), sought], Access::Copy, |_, values| {
                bail!("a list cannot be searched for {}", show::kind(values[1]);
                    hint: "for a mask, write (a == 3) | (a == 4)")
            });
        }
    }
    // Rhai's makes the number the script's value, so the shell would see success.
    for types in [&[][..], &[TypeId::of::<i64>()]] {
        let host = host.clone();
        add_native(module, "exit", types, Access::Copy, move |_, values| {
            if let Some(status) = values.first().filter(|status| status.as_int() != Ok(0)) {
                bail!("the script called exit({status})";
                    hint: "a script that fails has status 1; to say why, write throw \"the reason\"");
            }
            host.has_exited.store(true, Ordering::Relaxed);
            // Unlike `Exit`, this reaches us with its place.
            Err(EvalAltResult::ErrorTerminated(Dynamic::UNIT, Position::NONE).into())
        });
    }
    // Rhai's can square a string's length before any audit sees it.
    for sought in [TypeId::of::<ImmutableString>(), TypeId::of::<char>()] {
        let types = [TypeId::of::<ImmutableString>(), sought, TypeId::of::<ImmutableString>()];
        add_native(module, "replace", &types, Access::InPlace, |_, values| {
            let [text, old, new] = [0, 1, 2].map(|index| values[index].to_string());
            let count = text.matches(&old).count();
            limits::check_text(
                (text.len() - count * old.len()).saturating_add(count.saturating_mul(new.len())),
            )?;
            if let Some(mut place) = values[0].write_lock::<ImmutableString>().filter(|_| !text.is_empty()) {
                *place = text.replace(&old, &new).into();
            }
            Ok(Dynamic::UNIT)
        });
    }
    // Rhai's can make a list of fifty times a long string's size before any audit sees it.
    let [text, int] = [TypeId::of::<ImmutableString>(), TypeId::of::<i64>()];
    for (name, is_reversed) in [("split", false), ("split_rev", true)] {
        for delimiter in [text, TypeId::of::<char>()] {
            for types in [&[text, delimiter][..], &[text, delimiter, int]] {
                add_native(module, name, types, Access::Copy, move |_, values| {
                    Ok(split(values, is_reversed)?.into())
                });
            }
        }
    }
    // Only a function of the very same types hides one of Rhai's.
    for name in WITHDRAWN {
        for types in [&[][..], &[text], &[text, int]] {
            add_native(module, name, types, Access::Copy, move |_, _| bail!("`{name}` is not available"));
        }
    }
    let list = TypeId::of::<rhai::Array>();
    let with_initial = ["reduce", "reduce_rev"].map(|name| (name, vec![list, text, TypeId::of::<Dynamic>()]));
    for (name, types) in TAKE_A_NAME.map(|name| (name, vec![list, text])).into_iter().chain(with_initial) {
        add_native(module, name, &types, Access::Copy, move |_, _| {
            bail!("`{name}` takes a function, not a string";
                hint: "for a function f of your own, write list.{name}(f); for a built-in, list.{name}(Fn(\"f\"))")
        });
    }
    // Rhai's calls the function of that name, if there is one, instead of looking for the string.
    for types in [&[list, text][..], &[list, text, int]] {
        add_native(module, "index_of", types, Access::Copy, |_, values| Ok(index_of_text(values).into()));
    }
    // Rhai's writes the name of the Rust type for a value that it does not know.
    add_native(module, "to_json", &[TypeId::of::<Map>()], Access::Copy, |_, values| {
        make_plain(values[0])?;
        Ok(rhai::format_map_as_json(&values[0].take().cast()).into())
    });
}

/// Of a text, a delimiter, and perhaps the most pieces to make.
fn split(values: &[&mut Dynamic], is_reversed: bool) -> Result<rhai::Array> {
    let [text, delimiter] = [0, 1].map(|index| values[index].to_string());
    let most = values.get(2).and_then(|most| most.as_int().ok()).unwrap_or(i64::MAX);
    let most = if text.is_empty() { 1 } else { most.clamp(1, limits::ITEMS as i64 + 1) as usize };
    let pieces: Vec<&str> = match is_reversed {
        true => text.rsplitn(most, &delimiter).collect(),
        false => text.splitn(most, &delimiter).collect(),
    };
    limits::check_items(pieces.len())?;
    Ok(pieces.into_iter().map(Into::into).collect())
}

/// Of a list, a text, and perhaps where to start, which counts from the end if it is negative.
fn index_of_text(values: &mut [&mut Dynamic]) -> i64 {
    let (list, sought) = (values[0].take().cast::<rhai::Array>(), values[1].to_string());
    let start = values.get(2).and_then(|start| start.as_int().ok()).unwrap_or(0);
    let start = if start < 0 { start + list.len() as i64 } else { start };
    let is_sought = |item: &Dynamic| (item.is_string() || item.is_char()) && item.to_string() == sought;
    (0..).zip(&list).find(|&(index, item)| index >= start && is_sought(item)).map_or(-1, |found| found.0)
}

/// Turns arrays into lists, and other values that JSON lacks into their text.
fn make_plain(value: &mut Dynamic) -> Result<()> {
    *value = value.take().flatten();
    if value.is::<Array>() {
        *value = to_list(&value.take().cast())?.into();
    } else if value.is_variant() || value.is_fnptr() {
        *value = show::text(value).into();
    } else if value.is_array() {
        value.as_array_mut().iter_mut().flat_map(|list| list.iter_mut()).try_for_each(make_plain)?;
    } else if let Ok(mut map) = value.as_map_mut() {
        map.values_mut().try_for_each(make_plain)?;
    }
    Ok(())
}

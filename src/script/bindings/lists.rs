//! Rhai's functions that change a list and give `()`, made to give a new list.

use std::any::TypeId;
use std::cmp::Ordering;

use rhai::{Dynamic, FnPtr, ImmutableString};

use crate::error::{Result, bail};
use crate::script::arguments::{Argument, number};
use crate::script::catalogue::{Call, Function, Topic};
use crate::script::limits;

const LIST: fn() -> TypeId = TypeId::of::<rhai::Array>;
const TEXT: fn() -> TypeId = TypeId::of::<ImmutableString>;
const INTEGER: fn() -> TypeId = TypeId::of::<i64>;
pub const LIST_AND_FUNCTION: &[fn() -> TypeId] = &[LIST, TypeId::of::<FnPtr>];

pub const TOPIC: Topic = Topic {
    title: "Lists",
    properties: &[],
    functions: &[
        Function {
            signature: "sort(list, [compare])",
            doc: "A new list of the same numbers or strings in rising order, with NaN last. \
                  `compare(a, b)` sets another order: it is positive when `a` belongs after `b`.",
            example: "assert(sort([3, 1.5, 2]) == [1.5, 2, 3]);
                assert([1, 3, 2].sort(|a, b| b - a) == [3, 2, 1]);",
            replaces: &[&[LIST], LIST_AND_FUNCTION],
            body: |call| {
                let list = call.next();
                sort(call, list)
            },
            ..Function::PLAIN
        },
        Function {
            signature: "pad(list, length, item)",
            doc: "A new list or string, lengthened to `length` by repeating `item` at its end.",
            example: "assert(pad([1], 3, 0) == [1, 0, 0]);",
            replaces: &[
                &[LIST, INTEGER, TypeId::of::<Dynamic>],
                &[TEXT, INTEGER, TEXT],
                &[TEXT, INTEGER, TypeId::of::<char>],
            ],
            body: pad,
            ..Function::PLAIN
        },
    ],
};

pub fn sort(call: &mut Call, list: Argument) -> Result<Dynamic> {
    let mut items: rhai::Array = list.get().ok_or_else(|| list.mismatch("a list"))?;
    if let Some(compare) = call.optional() {
        let function: FnPtr = compare.get().ok_or_else(|| compare.mismatch("a function"))?;
        let mut is_after = |a: &Dynamic, b: &Dynamic| {
            let order = call.run_closure(&function, &mut [a.clone(), b.clone()])?;
            Ok(Argument::new("compare(a, b)", order).number()? > 0.0)
        };
        return merge_sort(items, &mut is_after).map(Dynamic::from);
    }
    if items.iter().all(Dynamic::is_int) {
        items.sort_by_key(|item| item.as_int().ok());
    } else if items.iter().all(|item| number(item).is_some()) {
        let key = |item: &Dynamic| number(item).map(|x| (x.is_nan(), x));
        items.sort_by(|a, b| key(a).partial_cmp(&key(b)).unwrap_or(Ordering::Equal));
    } else if items.iter().all(|item| item.is_string() || item.is_char()) {
        items.sort_by_cached_key(Dynamic::to_string);
    } else {
        bail!("the list must hold only numbers or only strings"; hint: "give the order, as in sort(list, |a, b| a.x - b.x)");
    }
    Ok(items.into())
}

/// A script's comparison may fail or contradict itself, and the standard sort allows neither.
fn merge_sort(
    mut left: rhai::Array,
    is_after: &mut dyn FnMut(&Dynamic, &Dynamic) -> Result<bool>,
) -> Result<rhai::Array> {
    if left.len() < 2 {
        return Ok(left);
    }
    let right = left.split_off(left.len() / 2);
    let mut right = merge_sort(right, is_after)?.into_iter().peekable();
    let mut merged = Vec::new();
    for item in merge_sort(left, is_after)? {
        while let Some(other) = right.peek()
            && is_after(&item, other)?
        {
            merged.extend(right.next());
        }
        merged.push(item);
    }
    merged.extend(right);
    Ok(merged)
}

fn pad(call: &mut Call) -> Result<Dynamic> {
    let (list, length, item) = (call.next(), call.next().count()?, call.next());
    if let Some(text) = list.get::<ImmutableString>() {
        limits::check_text(length)?;
        let (filler, missing) = (item.value.to_string(), length.saturating_sub(text.chars().count()));
        return Ok(text.chars().chain(filler.chars().cycle().take(missing)).collect::<String>().into());
    }
    let mut items: rhai::Array = list.get().ok_or_else(|| list.mismatch("a list or a string"))?;
    limits::check_repeated(&item.value, length)?;
    items.resize(length.max(items.len()), item.value);
    Ok(items.into())
}

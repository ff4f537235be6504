//! What stops a script that would otherwise exhaust the stack or the memory, or never end.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use rhai::{Dynamic, Engine, EvalAltResult, Position};

use crate::error::{Error, Result, bail};
use crate::runtime::{Runtime, lock, units};

pub const CALL_DEPTH: usize = 500;
pub const NESTING: usize = 200;
/// Of one list or map, with those inside it.
pub const ITEMS: usize = 4_000_000;
pub const TEXT_BYTES: usize = 128 << 20;
/// Enough for [`CALL_DEPTH`] calls that are each nested [`NESTING`] deep. Only what is used takes memory.
const STACK_BYTES: usize = 512 << 20;

/// Runs `work` on a thread whose stack holds the deepest script that the limits allow.
pub fn on_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().name("script".into()).stack_size(STACK_BYTES);
        let thread = thread.spawn_scoped(scope, work);
        let thread =
            thread.map_err(|cause| Error::new(format!("cannot start the script's thread: {cause}")))?;
        thread.join().map_err(|_| Error::new("undula itself failed").hint("please report the lines above"))
    })
}

pub fn apply(engine: &mut Engine, runtime: &Runtime) {
    engine.set_max_call_levels(CALL_DEPTH).set_max_expr_depths(NESTING, NESTING);
    let runtime = runtime.clone();
    engine.on_progress(move |_| runtime.check_interrupt().err().map(Dynamic::from));

    // Rhai's own size limits measure a list at every call on it, which makes a loop of `push` quadratic.
    // Variables are measured now and then instead, in at most a fifth of the time.
    let next_audit = Mutex::new(Instant::now());
    #[expect(deprecated, reason = "Rhai marks its volatile interface so; the version is pinned")]
    engine.on_var(move |_, _, context| {
        let (now, mut next_audit) = (Instant::now(), lock(&next_audit));
        if now >= *next_audit {
            for (name, _, value) in context.scope().iter_raw() {
                Size::default().add(value, 0).map_err(|error| {
                    let error = error.within(format_args!("`{name}`"));
                    EvalAltResult::ErrorTerminated(Dynamic::from(error), Position::NONE)
                })?;
            }
            *next_audit = now + (5 * now.elapsed()).max(Duration::from_millis(5));
        }
        Ok(None)
    });
}

pub fn check_items(count: usize) -> Result<()> {
    if count > ITEMS {
        bail!("a list or map may hold {ITEMS} items at most";
            hint: "look for a loop that never ends, or keep numbers in an array, as in zeros([n])");
    }
    Ok(())
}

/// For a list that is about to be made of `count` copies of `item`.
pub fn check_repeated(item: &Dynamic, count: usize) -> Result<()> {
    let mut size = Size::default();
    size.add(item, 0)?;
    check_items(count.saturating_mul(1 + size.items))
}

pub fn check_text(bytes: usize) -> Result<()> {
    if bytes > TEXT_BYTES {
        bail!("a variable may hold {} of text at most", units::bytes(TEXT_BYTES as f64);
            hint: "look for a loop that never ends");
    }
    Ok(())
}

#[derive(Default)]
struct Size {
    items: usize,
    text: usize,
}

impl Size {
    fn add(&mut self, value: &Dynamic, depth: usize) -> Result<()> {
        if depth > NESTING {
            bail!("lists and maps may be nested {NESTING} deep at most");
        }
        if value.is_shared() {
            // One that is in use further up the stack is measured another time.
            value.read_lock::<Dynamic>().map_or(Ok(()), |inner| self.add(&inner, depth + 1))
        } else if let Ok(list) = value.as_array_ref() {
            self.add_items(list.iter(), depth)
        } else if let Ok(map) = value.as_map_ref() {
            self.add_items(map.values(), depth)
        } else {
            self.text += value.as_immutable_string_ref().map_or(0, |text| text.len());
            check_text(self.text)
        }
    }

    fn add_items<'a>(
        &mut self,
        items: impl ExactSizeIterator<Item = &'a Dynamic>,
        depth: usize,
    ) -> Result<()> {
        self.items += items.len();
        check_items(self.items)?;
        items.into_iter().try_for_each(|item| self.add(item, depth + 1))
    }
}

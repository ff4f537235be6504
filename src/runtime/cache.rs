//! Things that are slow to make and safe to forget: shaders, plans and tables.

use std::any::Any;
use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use super::lock;
use crate::error::Result;

/// Keeps the entries that were used last.
pub struct Cache {
    capacity: usize,
    entries: Mutex<Entries>,
}

#[derive(Default)]
struct Entries {
    uses: u64,
    /// Each with the count of uses when it was last wanted.
    by_key: HashMap<String, (u64, Arc<dyn Any + Send + Sync>)>,
}

impl Cache {
    pub(super) fn new(capacity: usize) -> Self {
        Self { capacity, entries: Mutex::default() }
    }

    /// `make` may itself use the cache.
    pub fn get<T: Any + Send + Sync>(&self, key: &str, make: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
        if let Some(found) = self.find(key).and_then(|found| found.downcast().ok()) {
            return Ok(found);
        }
        let made = Arc::new(make()?);
        self.keep(key, made.clone());
        Ok(made)
    }

    fn find(&self, key: &str) -> Option<Arc<dyn Any + Send + Sync>> {
        let entries = &mut *lock(&self.entries);
        let (used, value) = entries.by_key.get_mut(key)?;
        entries.uses += 1;
        *used = entries.uses;
        Some(value.clone())
    }

    fn keep(&self, key: &str, value: Arc<dyn Any + Send + Sync>) {
        let entries = &mut *lock(&self.entries);
        if entries.by_key.len() >= self.capacity {
            let oldest = entries.by_key.values().map(|entry| entry.0).min();
            entries.by_key.retain(|_, entry| Some(entry.0) != oldest);
        }
        entries.uses += 1;
        entries.by_key.insert(key.to_owned(), (entries.uses, value));
    }

    pub(super) fn clear(&self) {
        lock(&self.entries).by_key.clear();
    }

    #[cfg(test)]
    pub fn len(&self) -> usize {
        lock(&self.entries).by_key.len()
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_entry_that_was_wanted_longest_ago_makes_room() {
        let cache = super::Cache::new(2);
        let get = |key, value: u8| *cache.get(key, || Ok(value)).unwrap();
        assert_eq!(
            [get("a", 1), get("b", 2), get("a", 3), get("c", 4), get("a", 5), get("b", 6)],
            [1, 2, 1, 4, 1, 6]
        );
    }
}

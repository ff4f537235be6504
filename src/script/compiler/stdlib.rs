//! The built-in functions that are written in Rhai. A file is compiled when a script first names one of them.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::sync::Arc;

use super::{Compiler, Constants, MAIN, Names, Parsed};
use crate::script::{Diagnostic, Source};

macro_rules! files {
    ($($name:literal),*) => {
        [$((concat!("stdlib/", $name, ".rhai"), include_str!(concat!("../../../stdlib/", $name, ".rhai")))),*]
    };
}

/// They hold only functions.
const FILES: &[(&str, &str)] = &files![
    "analytic",
    "bands",
    "gain",
    "geometry",
    "measures",
    "models",
    "polynomials",
    "radiation",
    "residual"
];
pub(super) const FIRST_RECIPE: usize = MAIN + 1 + FILES.len();

pub struct Library {
    /// The file of each public function.
    index: HashMap<&'static str, usize>,
    parsed: Vec<OnceCell<Arc<Parsed>>>,
    is_wanted: Vec<bool>,
    unlinked: Vec<usize>,
}

impl Library {
    pub(super) fn new() -> Self {
        let names =
            |text: &'static str| text.lines().filter_map(|it| it.strip_prefix("fn ")?.split('(').next());
        let index = (MAIN + 1..).zip(FILES).flat_map(|(id, file)| names(file.1).map(move |name| (name, id)));
        Self {
            index: index.collect(),
            parsed: vec![OnceCell::new(); FIRST_RECIPE],
            is_wanted: vec![false; FIRST_RECIPE],
            unlinked: Vec::new(),
        }
    }

    pub(super) fn has_file(&self, id: usize) -> bool {
        (MAIN + 1..FIRST_RECIPE).contains(&id)
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.index.keys().copied()
    }

    pub fn holds(&self, file: &Arc<Parsed>) -> bool {
        self.parsed.iter().filter_map(OnceCell::get).any(|own| Arc::ptr_eq(own, file))
    }

    pub(super) fn want(&mut self, id: usize) {
        if !std::mem::replace(&mut self.is_wanted[id], true) {
            self.unlinked.push(id);
        }
    }
}

impl Compiler {
    pub fn library_files(&self) -> impl Iterator<Item = Arc<Parsed>> {
        (MAIN + 1..FIRST_RECIPE).map(|id| self.library_file(id))
    }

    pub(super) fn library_file_with(&self, function: &str) -> Option<(usize, Arc<Parsed>)> {
        self.library.index.get(function).map(|&id| (id, self.library_file(id)))
    }

    fn library_file(&self, id: usize) -> Arc<Parsed> {
        let (name, text) = FILES[id - MAIN - 1];
        let parse = || self.parse(&Source::new(name, text)).unwrap_or_else(|fault| panic!("{fault}"));
        self.library.parsed[id].get_or_init(parse).clone()
    }

    pub(super) fn link_wanted_library_files(&mut self) -> Result<(), Diagnostic> {
        while let Some(file) = self.library.unlinked.pop() {
            let (parsed, constants) = (self.library_file(file), &Constants::default());
            let names =
                Names { file, own: &parsed.definitions, imports: &[], constants, is_variable: &|_| false };
            let linked = self.link(&parsed, &names)?;
            self.adopt(&linked, &parsed);
        }
        Ok(())
    }
}

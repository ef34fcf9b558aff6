use std::sync::Arc;

use callweave_facts::FileId;

use crate::{Resolution, Rulebook, Tree};

/// The stack that a thread needs to extract or resolve any file within the stated limits.
pub const STACK_BYTES: usize = 256 << 20;

/// Resolves files of one [`Tree`], on one thread. What it learns from one file speeds up the next, and
/// never changes a result.
pub struct Resolver<'t> {
    _tree: &'t Arc<dyn Tree>,
}

impl<'t> Resolver<'t> {
    pub fn new(tree: &'t Arc<dyn Tree>, _rulebook: Rulebook) -> Self {
        Self { _tree: tree }
    }

    pub fn resolve(&mut self, _file: FileId) -> Resolution {
        Resolution::default()
    }
}

//! What joins code without a call: routes, the requests that hit them, and dispatch by name.
//!
//! Internal to Callweave, with no stable interface. Nothing here is stored in the index. The few files that hold
//! wiring are read again when a question needs them, and what was found is kept for as long as its graph.

mod dispatch;
#[cfg(test)]
mod examples;
mod frameworks;
mod guards;
mod machine;
mod paths;
mod requests;
mod route;
mod routers;
pub mod sketch;
mod survey;
mod table;
mod wire;

use std::sync::{Arc, OnceLock};

use callweave_facts::FileId;
use callweave_index::{Graph, on_workers};
use parking_lot::Mutex;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

pub use guards::{Access, Guard};
pub use requests::{Outgoing, last_fixed_segment, may_serve};
pub use route::{ANONYMOUS, ANY, COMMAND, Handler, Route, TOOL};
pub use routers::MOST_ROUTES;
pub use table::{Routes, is_route_query};
pub use wire::{End, Mechanism, Wire, Wires};

use sketch::Sketches;

pub struct Wiring<'g> {
    pub graph: &'g Graph,
    sketches: Sketches<'g>,
    found: Arc<Found>,
}

#[derive(Default)]
struct Found {
    routes: OnceLock<Routes>,
    dispatch: dispatch::Found,
    requests: ByFile<requests::Request>,
}

impl<'g> Wiring<'g> {
    pub fn new(graph: &'g Graph) -> Self {
        Self {
            graph,
            sketches: Sketches::new(graph),
            found: graph.memo(),
        }
    }

    /// Those of production code.
    pub fn routes(&self) -> &Routes {
        (self.found.routes).get_or_init(|| Routes::find(&self.sketches, false))
    }

    /// Also those that tests set up.
    pub fn routes_with_tests(&self) -> Routes {
        Routes::find(&self.sketches, true)
    }
}

/// What has been found in each file that has been read.
struct ByFile<T>(Mutex<FxHashMap<FileId, Vec<T>>>);

impl<T> Default for ByFile<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Clone + Send> ByFile<T> {
    /// In the order of the files.
    fn of(&self, files: &[FileId], read: impl Fn(FileId) -> Vec<T> + Sync) -> Vec<T> {
        let known = || self.0.lock();
        let mut new = files.to_vec();
        new.retain(|it| !known().contains_key(it));
        if !new.is_empty() {
            let found: Vec<_> = on_workers(|| new.par_iter().map(|&it| (it, read(it))).collect());
            known().extend(found);
        }
        let known = known();
        files.iter().flat_map(|it| known[it].clone()).collect()
    }
}

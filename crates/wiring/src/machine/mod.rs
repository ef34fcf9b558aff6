//! Follows a project's set-up code on paper, as far as it builds routes and registers listeners.
//!
//! Nothing of the repository runs. The machine walks [sketches](crate::sketch) and keeps only strings, lists,
//! records, functions and routers; all else is unknown, and an unknown part of a string is a [`HOLE`]. Every branch is
//! taken, and names lead where the graph's edges say.
//!
//! It is lazy, so as to parse few files. A call or a member is a *thing* that remembers how it was made, and is
//! worked out only when a framework [forces](Machine::force) it. A call is entered at once only if it is handed a
//! router, or its function holds a line that the [survey](crate::survey) marked.
//!
//! A marked function that nothing enters is *run* by itself, with unknown arguments. If it is entered later after
//! all, what that run made is dropped: the caller knew the prefix, and the run did not.

mod builtins;
mod call;
mod callables;
mod classes;
mod entering;
mod evaluate;
mod forcing;
mod handlers;
mod names;
mod routing;
mod runs;
mod values;

use std::rc::Rc;

use callweave_facts::{Family, FileId};
use callweave_index::{Graph, Symbol};
use rustc_hash::FxHashMap;

pub(crate) use call::Call;
pub(crate) use callables::method_of;
pub(crate) use handlers::{Unwrapped, handler_at};
pub(crate) use runs::RunId;
pub(crate) use values::{CodeId, Value};

use crate::dispatch::Signals;
pub(crate) use crate::paths::HOLE;
use crate::requests::AllSent;
use crate::routers::{RouterId, Routers};
use crate::sketch::Sketches;
use crate::survey::Survey;
use values::{Code, Object, Scope, ScopeId};

/// Steps for each marked file. Real set-up code takes a few thousand.
const FUEL_TO_A_FILE: usize = 50_000;
const LEAST_FUEL: usize = 1_000_000;
/// Of expressions, calls and things within one another, well within a worker's stack.
const MOST_DEPTH: usize = 4_000;

#[derive(Clone, Copy)]
struct Frame<'w> {
    file: FileId,
    scope: ScopeId,
    this: Value<'w>,
    run: RunId,
    /// The router to which a facade or a bare call adds.
    ambient: Option<RouterId>,
    is_conditional: bool,
}

pub(crate) struct Machine<'w> {
    pub graph: &'w Graph,
    pub survey: &'w Survey<'w>,
    pub routers: Routers,
    pub signals: Signals,
    pub requests: AllSent,
    /// Whether every function is run, and is entered when it is handed a path.
    pub seeks_requests: bool,
    sketches: &'w Sketches<'w>,
    frame: Frame<'w>,
    returns: Vec<Value<'w>>,
    /// The declarations that are being entered.
    stack: Vec<runs::Key>,
    fuel: usize,
    depth: usize,

    texts: Vec<Rc<str>>,
    lists: Vec<Vec<Value<'w>>>,
    objects: Vec<Object<'w>>,
    scopes: Vec<Scope<'w>>,
    codes: Vec<Code<'w>>,

    /// Each with whether its top has been run.
    modules: FxHashMap<FileId, (ScopeId, bool)>,
    named_codes: FxHashMap<(runs::Key, ScopeId), CodeId>,
    /// What functions have assigned to variables outside them.
    globals: FxHashMap<Symbol<'w>, Value<'w>>,
    remembered: FxHashMap<String, Value<'w>>,
    runs: runs::Runs,
}

impl<'w> Machine<'w> {
    /// `first` is any file of the graph.
    pub fn new(sketches: &'w Sketches<'w>, survey: &'w Survey<'w>, first: FileId) -> Self {
        Self {
            graph: survey.graph,
            survey,
            routers: Routers::default(),
            signals: Vec::new(),
            requests: Vec::new(),
            seeks_requests: false,
            sketches,
            frame: Frame {
                file: first,
                scope: ScopeId(0),
                this: Value::Unknown,
                run: RunId::ALWAYS,
                ambient: None,
                is_conditional: false,
            },
            returns: Vec::new(),
            stack: Vec::new(),
            fuel: LEAST_FUEL + FUEL_TO_A_FILE * survey.files.len(),
            depth: 0,
            texts: Vec::new(),
            lists: Vec::new(),
            objects: Vec::new(),
            scopes: vec![Scope::default()],
            codes: Vec::new(),
            modules: FxHashMap::default(),
            named_codes: FxHashMap::default(),
            globals: FxHashMap::default(),
            remembered: FxHashMap::default(),
            runs: runs::Runs::default(),
        }
    }

    /// Whether it gave up somewhere for want of steps.
    pub fn is_spent(&self) -> bool {
        self.fuel == 0
    }

    pub fn path(&self, file: FileId) -> &'w str {
        &self.graph.files()[file].path
    }

    /// Keeps a value for a framework, which chooses the key.
    pub fn remember(&mut self, key: &str, value: Value<'w>) {
        self.remembered.insert(key.to_owned(), value);
    }

    pub fn recall(&self, key: &str) -> Value<'w> {
        self.remembered.get(key).copied().unwrap_or_default()
    }

    pub fn ambient(&self) -> Option<RouterId> {
        self.frame.ambient
    }

    pub fn with_ambient<T>(&mut self, router: RouterId, work: impl FnOnce(&mut Self) -> T) -> T {
        let frame = Frame {
            ambient: Some(router),
            ..self.frame
        };
        self.within(frame, work)
    }

    fn family(&self, file: FileId) -> Option<Family> {
        self.graph.files()[file].language.map(|it| it.family())
    }

    fn within<T>(&mut self, frame: Frame<'w>, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.frame, frame);
        let result = work(self);
        self.frame = outer;
        result
    }

    /// One step deeper, unless steps or depth have run out.
    fn step<T: Default>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        if self.fuel == 0 || self.depth >= MOST_DEPTH {
            return T::default();
        }
        (self.fuel, self.depth) = (self.fuel - 1, self.depth + 1);
        let result = work(self);
        self.depth -= 1;
        result
    }
}

//! Running the tops of files, and the functions that nothing enters.

use std::collections::VecDeque;

use callweave_facts::{Family, FileId};
use rustc_hash::FxHashMap;

use super::values::{ScopeId, Thing};
use super::{Call, CodeId, Frame, Machine, Value};

/// A declaration, by its file and its index there.
pub(super) type Key = (FileId, u32);
/// The index that stands for the top of a file.
const TOP: u32 = u32::MAX;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct RunId(Option<usize>);

impl RunId {
    /// Of what no later entry can replace.
    pub const ALWAYS: Self = Self(None);
}

#[derive(Default)]
pub(super) struct Runs {
    /// Each with the run that declared its function.
    all: Vec<(Key, RunId)>,
    entries: FxHashMap<Key, Vec<RunId>>,
    pub waiting: VecDeque<CodeId>,
    /// The outermost call that is being followed, with how deep it led.
    pub site: Option<(FileId, u32, usize)>,
}

impl Runs {
    fn begin(&mut self, key: Key, parent: RunId) -> RunId {
        self.all.push((key, parent));
        RunId(Some(self.all.len() - 1))
    }

    pub fn note_entry(&mut self, key: Key, from: RunId) {
        let runs = self.entries.entry(key).or_default();
        runs.extend((!runs.contains(&from)).then_some(from));
    }

    fn outwards(&self, run: RunId) -> impl Iterator<Item = usize> {
        std::iter::successors(run.0, |&it| self.all[it].1.0)
    }

    fn stands(&self, run: RunId) -> bool {
        self.outwards(run).all(|own| {
            let mut entries = self.entries.get(&self.all[own].0).into_iter().flatten();
            entries.all(|&from| self.outwards(from).any(|it| it == own))
        })
    }
}

impl<'w> Machine<'w> {
    /// Whether what a run made is kept.
    pub fn stands(&self, run: RunId) -> bool {
        self.runs.stands(run)
    }

    pub fn current_run(&self) -> RunId {
        self.frame.run
    }

    pub(super) fn key_of(&self, id: CodeId) -> Key {
        (self.codes[id.0].frame.file, self.codes[id.0].index)
    }

    /// Where the code that was run first made the call that led here.
    pub fn outermost_site(&self, call: &Call<'w>) -> (FileId, u32) {
        (self.runs.site).map_or((call.file, call.line), |it| (it.0, it.1))
    }

    pub(super) fn top_frame(&mut self, file: FileId) -> Frame<'w> {
        if !self.modules.contains_key(&file) {
            let scope = self.new_scope(None);
            self.modules.insert(file, (scope, false));
            if self.family(file) == Some(Family::JavaScript) {
                let [module, exports] = [(); 2].map(|()| self.new_object(Thing::Record));
                self.set_field(module, "exports".into(), exports);
                self.bind(scope, "module", module);
                self.bind(scope, "exports", exports);
            }
        }
        Frame {
            file,
            scope: self.modules[&file].0,
            this: Value::Unknown,
            run: RunId::ALWAYS,
            ambient: None,
            is_conditional: false,
        }
    }

    /// Runs the top of a file, once.
    pub(super) fn run_top(&mut self, file: FileId) -> ScopeId {
        let mut frame = self.top_frame(file);
        if self.modules.insert(file, (frame.scope, true)) != Some((frame.scope, true)) {
            frame.run = self.runs.begin((file, TOP), RunId::ALWAYS);
            frame.this = self.within(frame, |m| m.new_object(Thing::Opaque("")));
            let outer = (std::mem::take(&mut self.stack), self.runs.site.take());
            self.top_in(frame);
            (self.stack, self.runs.site) = outer;
        }
        frame.scope
    }

    fn top_in(&mut self, frame: Frame<'w>) {
        let (top, returns) = (&self.sketches.of(frame.file).top, self.returns.len());
        self.within(frame, |m| m.evaluate(top));
        self.returns.truncate(returns);
    }

    /// Runs a file as part of the code at hand, as PHP's `require` does.
    pub fn include(&mut self, file: FileId, this: Value<'w>) {
        if self.stack.contains(&(file, TOP)) {
            return;
        }
        self.runs.note_entry((file, TOP), self.frame.run);
        let frame = Frame {
            file,
            this,
            scope: self.new_scope(Some(self.frame.scope)),
            ..self.frame
        };
        self.stack.push((file, TOP));
        self.top_in(frame);
        self.stack.pop();
    }

    /// Runs the tops of some files, and then each of their marked functions that has not been entered.
    pub fn run(&mut self, files: &[FileId]) {
        files.iter().for_each(|&it| _ = self.run_top(it));
        while let Some(id) = self.runs.waiting.pop_front() {
            let (key, declared) = (self.key_of(id), self.codes[id.0].frame);
            let is_entered = |m: &Self| !m.seeks_requests && m.runs.entries.contains_key(&key);
            if is_entered(self) || !files.contains(&declared.file) {
                continue;
            }
            let frame = Frame {
                run: self.runs.begin(key, declared.run),
                ..declared
            };
            self.within(frame, |m| {
                let this = m.object_for(id);
                if !is_entered(m) {
                    m.enter(id, &m.call_to(Value::Code(id), Vec::new()), this);
                }
            });
        }
    }

    /// What a function is run on, when no call says.
    fn object_for(&mut self, id: CodeId) -> Option<Value<'w>> {
        let Some(class) = self.codes[id.0].holder else {
            let is_named = !self.name_of(id).is_empty();
            return is_named.then(|| self.new_object(Thing::Opaque("")));
        };
        let latest = self.codes[class.0].value;
        latest
            .or_else(|| Some(self.construct(class, &self.call_to(Value::Code(class), Vec::new()))))
    }
}

//! Running a file's top and its functions, each once for each way in which input reaches it.

use std::rc::Rc;

use callweave_facts::{FileId, Language};
use callweave_index::{Graph, Symbol, Text};
use callweave_wiring::sketch::{Kind, Sketch, Sketches};
use callweave_wiring::{COMMAND, Wiring};
use rustc_hash::{FxHashMap, FxHashSet};

use super::callee::Sites;
use super::checks::{Book, Chapter};
use super::flow::{Flow, Frame};
use super::judge::Verdicts;
use super::value::Value;

/// Input is followed through so many calls, one within another.
const MOST_DEPTH: usize = 12;
/// A function is run again for so many different inputs.
const MOST_RUNS_OF_ONE: usize = 16;
/// A file that imports one of these answers requests.
const SERVERS: &str = "flask django fastapi starlette aiohttp tornado sanic quart bottle falcon rest_framework werkzeug \
    express koa fastify hono next @nestjs/common @hapi/hapi restify sinatra";

pub(super) struct Source<'a> {
    pub file: FileId,
    pub language: Language,
    pub text: &'a Text,
    pub sketch: &'a Sketch,
    pub sites: Sites<'a>,
    pub chapter: &'a Chapter<'a>,
    pub serves: bool,
}

/// A function, which of its parameters has input, and all that can change what comes of that.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Run {
    file: FileId,
    declaration: u32,
    input: Option<(usize, String, u128, bool)>,
}

pub(super) struct Analysis<'a> {
    pub graph: &'a Graph,
    pub verdicts: Verdicts<'a>,
    sketches: &'a Sketches<'a>,
    book: &'a Book<'a>,
    roots: FxHashSet<FileId>,
    /// By file, each handler's line with the text that registers it.
    handlers: FxHashMap<FileId, Vec<(u32, String)>>,
    sources: FxHashMap<FileId, Option<Rc<Source<'a>>>>,
    /// A file's variables, and the functions that stand in no other.
    tops: FxHashMap<FileId, (Rc<Frame>, Rc<[u32]>)>,
    results: FxHashMap<Run, Value>,
    runs: FxHashMap<(FileId, u32), usize>,
    depth: usize,
}

impl<'a> Analysis<'a> {
    pub fn new(
        graph: &'a Graph,
        sketches: &'a Sketches<'a>,
        book: &'a Book<'a>,
        roots: &[FileId],
    ) -> Self {
        let mut handlers = FxHashMap::<_, Vec<_>>::default();
        let wiring = Wiring::new(graph);
        let routes = (!roots.is_empty())
            .then(|| &wiring.routes().all)
            .into_iter()
            .flatten();
        for route in routes.filter(|it| it.method != COMMAND && it.handler.last_line.is_some()) {
            let registration = graph.text(route.file).map_or(String::new(), |it| {
                [it.line(route.line), it.line(route.line + 1)].concat()
            });
            // Of a class, only the methods that are named for a verb are handed the path's parts.
            let parts = route
                .handler
                .parts
                .iter()
                .filter_map(|&it| graph.symbol(it));
            let verbs =
                parts.filter(|it| matches!(it.name(), "get" | "post" | "put" | "patch" | "delete"));
            for (file, line) in verbs
                .map(|it| (it.file, it.definition().line))
                .chain([(route.handler.file, route.handler.line)])
            {
                handlers
                    .entry(file)
                    .or_default()
                    .push((line, registration.clone()));
            }
        }
        Self {
            graph,
            verdicts: Verdicts::new(book.rules),
            sketches,
            book,
            roots: roots.iter().copied().collect(),
            handlers,
            sources: FxHashMap::default(),
            tops: FxHashMap::default(),
            results: FxHashMap::default(),
            runs: FxHashMap::default(),
            depth: 0,
        }
    }

    pub fn file(&mut self, file: FileId) {
        if let Some(source) = self.source(file) {
            for &declaration in self.top(&source).1.iter() {
                self.run(&source, declaration, None);
            }
        }
    }

    pub fn registration(&self, file: FileId, line: u32) -> Option<&str> {
        self.handlers
            .get(&file)?
            .iter()
            .find(|it| it.0 == line)
            .map(|it| &*it.1)
    }

    /// Whether a function may give input of its own. One in any other file is not parsed to find out.
    pub fn is_root(&self, file: FileId) -> bool {
        self.roots.contains(&file)
    }

    pub fn find(&mut self, symbol: Symbol<'_>) -> Option<(Rc<Source<'a>>, u32)> {
        let (source, line) = (self.source(symbol.file)?, symbol.definition().line);
        let is_unnamed = |it: &callweave_wiring::sketch::Declaration| {
            it.kind == Kind::Function && it.name.text.is_empty() && it.first_line == line
        };
        let unnamed = || {
            source
                .sketch
                .declarations
                .iter()
                .rposition(is_unnamed)
                .map(|it| it as u32)
        };
        let declaration = source.sketch.find(symbol.name(), line).or_else(unnamed)?;
        Some((source, declaration))
    }

    fn source(&mut self, file: FileId) -> Option<Rc<Source<'a>>> {
        let graph = self.graph;
        let make = || {
            let facts = graph.facts(file)?;
            let is_server = |package: &str| SERVERS.split_whitespace().any(|it| it == package);
            let serves = self.handlers.contains_key(&file)
                || facts
                    .definitions
                    .iter()
                    .any(|it| facts[it.name].ends_with("Controller"))
                || graph.edges(file).outside.iter().any(|it| {
                    is_server(&it.package)
                        || it.name.starts_with("ResponseWriter")
                        || it.name.starts_with("Context.")
                })
                || graph.text(file)?.as_str().contains("http.ResponseWriter");
            Some(Rc::new(Source {
                file,
                language: facts.language,
                text: graph.text(file)?,
                chapter: self.book.chapter(facts.language)?,
                sketch: self.sketches.of(file),
                sites: Sites::of(graph, file, facts),
                serves,
            }))
        };
        self.sources.entry(file).or_insert_with(make).clone()
    }

    fn top(&mut self, source: &Rc<Source<'a>>) -> (Rc<Frame>, Rc<[u32]>) {
        if let Some(known) = self.tops.get(&source.file) {
            return known.clone();
        }
        // The top may call a function of its own file, which then sees no variables.
        self.tops.insert(source.file, Default::default());
        let (frame, functions) = Flow::new(self, source, Rc::default()).top();
        let top = (Rc::new(frame), Rc::from(functions));
        self.tops.insert(source.file, top.clone());
        self.results
            .retain(|run, _| run.file != source.file || run.input.is_some());
        top
    }

    /// What a function gives, with input in one of its parameters or with none.
    pub fn run(
        &mut self,
        source: &Rc<Source<'a>>,
        declaration: u32,
        input: Option<(usize, Value)>,
    ) -> Value {
        let globals = self.top(source).0;
        let key = input.as_ref().and_then(|(place, it)| {
            it.taint.as_ref().map(|taint| {
                (
                    *place,
                    it.spelling().to_owned(),
                    taint.cleaned,
                    taint.is_checked,
                )
            })
        });
        let run = Run {
            file: source.file,
            declaration,
            input: key,
        };
        if let Some(known) = self.results.get(&run) {
            return known.clone();
        }
        let runs = self.runs.entry((source.file, declaration)).or_default();
        if self.depth >= MOST_DEPTH || *runs >= MOST_RUNS_OF_ONE && input.is_some() {
            return Value::default();
        }
        *runs += 1;
        self.results.insert(run.clone(), Value::default());
        self.depth += 1;
        let result = Flow::new(self, source, globals).function(declaration, |place| {
            input.clone().filter(|it| it.0 == place).map(|it| it.1)
        });
        self.depth -= 1;
        self.results.insert(run, result.clone());
        result
    }
}

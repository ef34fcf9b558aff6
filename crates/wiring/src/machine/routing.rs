//! What frameworks do to routers.

use callweave_facts::{FileId, folder_of, folders_from, join_path};

use super::{Call, CodeId, Machine, Unwrapped, Value};
use crate::frameworks::Framework;
use crate::guards::{Access, Guard};
use crate::paths::ANYTHING;
use crate::routers::{Entry, EntryId, EntryKind, Reach, RouterId};

/// The folder that holds one of these is an application of its own.
const MANIFESTS: [&str; 8] = [
    "package.json",
    "pom.xml",
    "build.gradle",
    "build.gradle.kts",
    "composer.json",
    "Gemfile",
    "go.mod",
    "Program.cs",
];

impl<'w> Machine<'w> {
    pub fn new_router(
        &mut self,
        framework: &'static Framework,
        prefix: String,
        is_app: bool,
    ) -> RouterId {
        let id = self.routers.add(framework);
        (self.routers[id].prefix, self.routers[id].is_app) = (prefix, is_app);
        id
    }

    pub fn project_folder(&self, file: FileId) -> &'w str {
        let has_manifest = |folder: &&str| {
            let mut paths = MANIFESTS.iter().filter_map(|it| join_path(folder, it));
            paths.any(|it| self.graph.files().find(&it).is_some())
        };
        folders_from(folder_of(self.path(file)))
            .find(has_manifest)
            .unwrap_or_default()
    }

    /// The one router of a framework that finds routes by itself, for the application that a file is in.
    pub fn app(&mut self, framework: &'static Framework, file: FileId) -> RouterId {
        let folder = self.project_folder(file);
        self.routers.app(framework, folder)
    }

    /// The router that a value is, whatever must be read to learn it.
    pub fn router(&mut self, value: Value<'w>) -> Option<RouterId> {
        match self.force(value) {
            Value::Router(router) => Some(router),
            _ => None,
        }
    }

    /// The routers in some lists, however nested.
    pub fn routers_in(&mut self, values: &[Value<'w>]) -> Vec<RouterId> {
        let mut all = Vec::new();
        for &value in values {
            match self.force(value) {
                Value::Router(router) => all.push(router),
                list @ Value::List(_) => {
                    let items = self.items(list);
                    all.extend(self.step(|m| m.routers_in(&items)));
                }
                _ => {}
            }
        }
        all
    }

    fn entry(
        &mut self,
        router: RouterId,
        at: (FileId, u32),
        kind: EntryKind,
        path: &str,
    ) -> EntryId {
        self.routers.push(Entry {
            router,
            kind,
            path: path.to_owned(),
            methods: Vec::new(),
            guards: Vec::new(),
            name: None,
            file: at.0,
            line: at.1,
            run: self.frame.run,
        })
    }

    /// A route that counts once it has a handler. With no methods, it takes any.
    pub fn route(
        &mut self,
        router: RouterId,
        call: &Call<'w>,
        methods: &[String],
        path: &str,
    ) -> EntryId {
        self.route_at(router, (call.file, call.line), methods, path)
    }

    pub fn route_at(
        &mut self,
        router: RouterId,
        at: (FileId, u32),
        methods: &[String],
        path: &str,
    ) -> EntryId {
        let id = self.entry(router, at, EntryKind::Open, path);
        self.routers[id].methods = methods.iter().map(|it| it.to_uppercase()).collect();
        id
    }

    /// Gives a route its handler, with the wrappers around that as guards. A router is mounted there instead.
    pub fn handle(&mut self, id: EntryId, handler: Value<'w>) -> Unwrapped<'w> {
        let unwrapped = self.unwrap(handler);
        let within = self.wrappers_within(unwrapped.inner);
        let guards = self.guards_by(&[unwrapped.wrappers.clone(), within].concat());
        self.routers[id].guards.extend(guards);
        let Entry { file, line, .. } = self.routers[id];
        self.routers[id].kind = match unwrapped.inner {
            Value::Nothing => EntryKind::Open,
            Value::Router(child) => EntryKind::Mount(child),
            inner => EntryKind::Route(self.handler(inner, file, line)),
        };
        unwrapped
    }

    /// A route whose last value handles it, after the others.
    pub fn chain(
        &mut self,
        router: RouterId,
        call: &Call<'w>,
        methods: &[String],
        path: &str,
        chain: &[Value<'w>],
    ) -> EntryId {
        let (id, mut chain) = (self.route(router, call, methods, path), self.flat(chain));
        let handler = chain.pop().unwrap_or(Value::Nothing);
        self.routers[id].guards = self.guards(&chain);
        self.handle(id, handler);
        id
    }

    /// The routes of an annotated method: each of its paths under each of its class's prefixes.
    pub fn declared(
        &mut self,
        router: RouterId,
        annotation: &Call<'w>,
        methods: &[String],
        (prefixes, paths): (&[String], &[String]),
        method: CodeId,
        guards: &[Guard],
    ) -> Vec<EntryId> {
        let joining = self.routers[router].framework.joining;
        let whole = prefixes
            .iter()
            .flat_map(|head| paths.iter().map(|tail| joining.join(head, tail)));
        let add = |path: String| {
            let entry = self.route(router, annotation, methods, &path);
            self.routers[entry].guards = guards.to_vec();
            self.handle(entry, Value::Code(method));
            entry
        };
        whole.map(add).collect()
    }

    /// Replaces a class's route with one for each of its methods that has an HTTP method's name.
    pub fn split(&mut self, whole: EntryId, by_verb: Vec<(String, CodeId)>) {
        for (verb, method) in by_verb {
            self.routers[whole].kind = EntryKind::Open;
            let entry = self.routers.push(Entry {
                methods: vec![verb],
                ..self.routers[whole].clone()
            });
            self.handle(entry, Value::Code(method));
            let guards = self.decorator_guards(Value::Code(method));
            self.routers[entry]
                .guards
                .extend(guards.into_iter().filter(|it| it.access != Access::Other));
        }
    }

    pub fn mount(
        &mut self,
        router: RouterId,
        call: &Call<'w>,
        prefix: &str,
        child: RouterId,
    ) -> EntryId {
        self.entry(
            router,
            (call.file, call.line),
            EntryKind::Mount(child),
            prefix,
        )
    }

    /// A new router within another, with guards of its own.
    pub fn group(
        &mut self,
        router: RouterId,
        call: &Call<'w>,
        prefix: &str,
        guards: &[Value<'w>],
    ) -> RouterId {
        let child = self.routers.add(self.routers[router].framework);
        self.routers[child].notes = self.routers[router].notes.clone();
        let mount = self.mount(router, call, prefix, child);
        self.routers[mount].guards = self.guards(guards);
        child
    }

    /// Guards for all of a router's routes that `reach` takes in.
    pub fn protect(&mut self, router: RouterId, reach: Reach, values: &[Value<'w>]) -> EntryId {
        let guards = self.guards(values);
        self.protect_paths(router, reach, ANYTHING, guards)
    }

    pub fn protect_paths(
        &mut self,
        router: RouterId,
        reach: Reach,
        pattern: &str,
        guards: Vec<Guard>,
    ) -> EntryId {
        let id = self.entry(
            router,
            (self.frame.file, 0),
            EntryKind::Guard(reach),
            pattern,
        );
        self.routers[id].guards = guards;
        id
    }

    /// The HTTP methods that a value names, as strings or as constants.
    pub fn methods_in(&mut self, value: Value<'w>) -> Vec<String> {
        let words: Vec<String> = self
            .items(value)
            .into_iter()
            .map(|it| self.last_word(it))
            .collect();
        let all = words.iter().flat_map(|it| it.split([',', '|', ' ']));
        all.filter_map(|it| {
            crate::paths::verb(
                it.trim_start_matches("Method")
                    .trim_start_matches("METHOD_"),
            )
        })
        .collect()
    }
}

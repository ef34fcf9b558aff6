//! Where Rust's paths lead.

use callweave_facts::{FileFacts, FileId, Language};
use callweave_resolve::{Dialect, Linearisation, Module, Narrowing, Project, Remembered, Rules};

use super::modules::{DORMANT, EXPORTED, Modules, Specifier, macro_key, usual_child};
use crate::library::Library;
use crate::role::is_within_reach;

static LIBRARY: Library = Library::new(Language::Rust, include_str!("library.stub"));

static DIALECT: Dialect = Dialect {
    linearisation: Linearisation::DepthFirst,
    narrowing: Narrowing::Never,
    checks_arity: true,
    text: "str",
    integer: "i32",
    root: Some("Every"),
    iteration: &["into_iter", "next", "__try"],
    index: "index",
    deref: Some("deref"),
    closed: true,
    ..Dialect::PLAIN
};

#[derive(Default)]
pub(super) struct RustRules {
    modules: Modules,
    left_out: Remembered<(FileId, String), bool>,
}

impl RustRules {
    fn named_crate(&self, project: &Project<'_>, from: FileId, name: &str) -> Option<Module> {
        let external = |package: &str| Module::External {
            package: package.to_owned(),
            path: String::new(),
        };
        match name {
            "std" | "core" | "alloc" => return Some(Module::Library(LIBRARY.prelude())),
            "proc_macro" => return Some(external(name)),
            _ => {}
        }
        let packages = &self.modules.packages;
        let dependencies =
            packages.dependencies(project, &packages.home(project, project.path(from))?);
        let dependency = dependencies.iter().find(|it| it.name == name)?;
        let root = dependency
            .folder
            .as_ref()
            .and_then(|it| project.file(&packages.library(project, it)?));
        Some(root.map_or_else(|| external(&dependency.package), Module::File))
    }

    /// One of the same crate is meant before one that a dependency exports.
    fn macro_home<'t>(
        &self,
        project: &Project<'t>,
        from: FileId,
        name: &str,
    ) -> Option<(FileId, &'t str)> {
        let homes = project.offers(macro_key(name));
        let root = |file| self.modules.lineage(project, file).pop();
        let own = homes
            .iter()
            .find(|it| it.0 == from)
            .or_else(|| homes.iter().find(|it| root(it.0) == root(from)));
        let is_exported = |it: &&(FileId, &str)| {
            it.1.contains(EXPORTED)
                && self
                    .modules
                    .packages
                    .depends_on(project, project.path(from), project.path(it.0))
        };
        own.or_else(|| homes.iter().find(is_exported)).copied()
    }

    fn is_closed(&self, project: &Project<'_>, file: FileId, gate: &str) -> bool {
        let mut homes = gate
            .split_whitespace()
            .filter_map(|it| self.macro_home(project, file, it));
        homes.any(|it| it.1.contains(DORMANT))
    }
}

impl Rules for RustRules {
    fn dialect(&self) -> &'static Dialect {
        &DIALECT
    }

    fn prelude(&self) -> &'static FileFacts {
        LIBRARY.prelude()
    }

    fn library_module(&self, _specifier: &str) -> Module {
        Module::Library(LIBRARY.prelude())
    }

    fn module(&self, project: &Project<'_>, from: FileId, specifier: &str) -> Module {
        let found = Specifier::parse(specifier).and_then(|specifier| match specifier {
            Specifier::Root => self.modules.lineage(project, from).pop().map(Module::File),
            Specifier::Above(levels) => self.modules.above(project, from, levels),
            Specifier::Crate(name) => self.named_crate(project, from, name),
            Specifier::Macro(name) => self
                .macro_home(project, from, name)
                .map(|it| Module::File(it.0)),
            Specifier::Declared(declaration) => declaration.file(project).map(Module::File),
        });
        found.unwrap_or(Module::Missing)
    }

    fn submodule(&self, project: &Project<'_>, parent: &Module, name: &str) -> Option<Module> {
        match parent {
            Module::File(file) => usual_child(project, *file, name).map(Module::File),
            _ => None,
        }
    }

    fn unbound(&self, project: &Project<'_>, from: FileId, name: &str) -> Option<Module> {
        self.named_crate(project, from, name)
    }

    fn sees_unlisted(&self, project: &Project<'_>, from: FileId, module: FileId) -> bool {
        self.modules.lineage(project, from).contains(&module)
    }

    fn builds_with(&self, project: &Project<'_>, from: FileId, other: FileId) -> bool {
        self.modules
            .packages
            .depends_on(project, project.path(from), project.path(other))
    }

    fn is_left_out(&self, project: &Project<'_>, file: FileId, gate: &str) -> bool {
        self.left_out.get(project, (file, gate.to_owned()), || {
            let lineage = self.modules.lineage(project, file).into_iter();
            let mut declarations = lineage.filter_map(|it| self.modules.parent(project, it));
            self.is_closed(project, file, gate)
                || declarations.any(|(parent, it)| {
                    it.gate
                        .as_ref()
                        .is_none_or(|gate| self.is_closed(project, parent, gate))
                })
        })
    }

    fn may_reach(&self, project: &Project<'_>, from: FileId, other: &str, _name: &str) -> bool {
        let from = project.path(from);
        is_within_reach(from, other) && self.modules.packages.depends_on(project, from, other)
    }
}

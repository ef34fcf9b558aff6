//! How a family's code comes to be used when no call in the project says so: by other projects, by a tool, or by
//! the language itself.

use callweave_facts::{Definition, FileFacts, Visibility};
use callweave_resolve::Tree;

use crate::customs::lists;

pub struct Usage {
    /// The names of the files that make their folder a package.
    pub manifests: &'static [&'static str],
    pub package: fn(&dyn Tree, folder: &str) -> Package,
    /// Whether a package can close all its files to other projects but those that its manifest names.
    pub names_entries: bool,
    pub loading: Loading,
    /// Whether a file is a module of which another is a part, so that the two are meant to use each other.
    pub holds: fn(path: &str, part: &str) -> bool,
    /// Whether a file is run or read for its name or its text alone. `path` is from its package's folder.
    pub start: fn(path: &str, text: &str) -> Option<Start>,
    /// Whether other projects have no way to import a file, or are told not to.
    pub is_closed: fn(path: &str, text: &str) -> bool,
    /// Whether any value with a member of the right name may be the receiver of a call.
    pub is_duck_typed: bool,
    /// Whether frameworks and linkers commonly find public names that nothing spells.
    pub is_reflective: bool,
    /// What starts the lookup of a file's own name, when that name is computed. One that a whole string follows
    /// does not count.
    pub lookups: &'static [&'static str],
    /// Whether a function may be called in another case than it is defined in.
    pub ignores_case: bool,
    pub hooks: Hooks,
    /// From where a definition can be named.
    pub reach: fn(&FileFacts, &Definition) -> Reach,
    /// The decorators, attributes and bases that make nothing call what they stand on, separated by spaces.
    pub inert: &'static str,
    /// Whether a definition is used from outside, or unused on purpose. `head` runs from its doc comment to its body.
    pub is_kept: fn(name: &str, head: &str) -> bool,
    /// How the lines of a comment start.
    pub comments: &'static [&'static str],
    /// How the lines start that look like comments, and may name anything in the project.
    pub directives: &'static [&'static str],
}

impl Usage {
    /// What most compiled languages have, for struct update syntax.
    pub(crate) const USUAL: Self = Self {
        manifests: &[],
        package: |_, _| Package::default(),
        names_entries: false,
        loading: Loading::Whole,
        holds: |_, _| false,
        start: |_, text| text.starts_with("#!").then_some(Start::Program),
        is_closed: |_, _| false,
        is_duck_typed: false,
        is_reflective: true,
        lookups: &[],
        ignores_case: false,
        hooks: Hooks::Inherited,
        reach: |_, _| Reach::Project,
        inert: "",
        is_kept: |_, _| false,
        comments: &["//", "/*", "* "],
        directives: &[],
    };

    pub fn is_inert(&self, name: &str) -> bool {
        lists(self.inert, name)
    }
}

/// For the families in which what is private stays in its file.
pub(crate) fn private_to_file(_: &FileFacts, definition: &Definition) -> Reach {
    match definition.visibility {
        Visibility::Private => Reach::File,
        _ => Reach::Project,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loading {
    /// A file runs when it is first imported, so the order of imports matters.
    ByImport,
    /// A file is compiled only if another names it.
    ByDeclaration,
    /// One file is pasted into another.
    ByInclusion,
    /// Every file is there from the start, or is found when a name needs it.
    Whole,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    /// Its top is run.
    Program,
    /// A tool loads it, and may use anything that it exports.
    Loaded,
    /// All that it defines is for something outside.
    Declarations,
}

/// How another package's code gets to call a method.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hooks {
    /// Any method of a type with an outside base may override.
    Inherited,
    /// Any exported method may satisfy an outside interface.
    Structural,
    /// Only one that stands in an implementation of an outside trait.
    Declared,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reach {
    File,
    Folder,
    Project,
}

/// What manifests say of a package. Paths are from the root.
#[derive(Default)]
pub struct Package {
    /// Whether other projects use it. `None` if the manifests do not tell.
    pub is_library: Option<bool>,
    /// The files that importers start from, each as its likely paths or a glob. With none, any file serves.
    pub exports: Vec<Vec<String>>,
    /// Whether importers can go past those.
    pub is_leaky: bool,
    pub programs: Vec<Vec<String>>,
    pub dependencies: Vec<Dependency>,
}

/// A package that a manifest asks for.
pub struct Dependency {
    pub name: String,
    pub manifest: String,
    pub line: u32,
    /// What a use of it may spell. A name matches whatever its case, and whichever of `-`, `_` and `.` it has.
    pub spellings: Vec<String>,
    /// Why it may be needed although nothing names it.
    pub doubt: Option<&'static str>,
}

impl Dependency {
    /// `text` is the manifest's. The line is the first that starts an entry with its name.
    pub(crate) fn new(name: &str, manifest: &str, text: &str) -> Self {
        let is_entry = |line: &str| {
            line.match_indices(name).any(|(at, _)| {
                let is_part = |it: char| it.is_alphanumeric() || "-_/".contains(it);
                !line[..at].ends_with(is_part) && !line[at + name.len()..].starts_with(is_part)
            })
        };
        let lines = || text.lines().zip(1..);
        let list = lines().find(|it| it.0.contains("dependencies"));
        let entries = lines().skip(list.map_or(0, |it| it.1 as usize - 1));
        let mut entries = entries.filter(|it| !it.0.trim_start().starts_with(['#', '/']));
        Self {
            name: name.to_owned(),
            manifest: manifest.to_owned(),
            line: entries.find(|it| is_entry(it.0)).map_or(1, |it| it.1),
            spellings: vec![name.to_owned()],
            doubt: None,
        }
    }
}

//! The tree of modules that `mod` declarations make of a crate's files.

use std::fmt;
use std::rc::Rc;

use callweave_facts::{Family, FileId, Key, file_name, folder_of, join_path};
use callweave_resolve::{Module, Project, Remembered};

use super::cargo::Packages;
use crate::paths::in_folder;

/// Files that keep their child modules beside them.
const FOLDER_OWNERS: [&str; 3] = ["mod.rs", "lib.rs", "main.rs"];
/// Deeper than any real tree. It ends a circle of declarations.
const MOST_LEVELS: usize = 64;

/// What a [`Term::Module`](callweave_facts::Term::Module) asks for.
pub(super) enum Specifier<'a> {
    /// `crate`.
    Root,
    /// `super`, this many times, from the top of the file.
    Above(usize),
    Crate(&'a str),
    /// The file that defines a macro.
    Macro(&'a str),
    Declared(Declaration),
}

impl fmt::Display for Specifier<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Root => write!(f, "root "),
            Self::Above(levels) => write!(f, "above {levels}"),
            Self::Crate(name) => write!(f, "crate {name}"),
            Self::Macro(name) => write!(f, "macro {name}"),
            Self::Declared(declaration) => write!(f, "mod {declaration}"),
        }
    }
}

impl<'a> Specifier<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        match text.split_once(' ')? {
            ("root", _) => Some(Self::Root),
            ("above", levels) => levels.parse().ok().map(Self::Above),
            ("crate", name) => Some(Self::Crate(name)),
            ("macro", name) => Some(Self::Macro(name)),
            (_, rest) => Some(Self::Declared(Declaration::parse(rest))),
        }
    }
}

/// In a macro's note: other crates may use it.
pub(super) const EXPORTED: &str = "+";
/// In a macro's note: it puts what it is given under a condition that the usual build does not meet.
pub(super) const DORMANT: &str = "!";

pub(super) fn macro_key(name: &str) -> Key {
    Key::custom(Family::Rust, &format!("macro {name}"))
}

/// Its note is a [`Declaration`] that may mean the file at `path`.
fn declaration_key(path: &str) -> Key {
    Key::custom(Family::Rust, &format!("mod {path}"))
}

/// A `mod name;`.
pub(super) struct Declaration {
    /// The inline modules around it.
    inline: Vec<String>,
    /// Where its file may be, likeliest first.
    places: Vec<String>,
    /// The macros around it. `None` if its own conditions leave it out of the usual build.
    pub gate: Option<String>,
}

impl Declaration {
    /// Whether `from` keeps its children beside it depends on how it is reached, so both are tried.
    pub fn new(from: &str, inline: &[&str], name: &str, moved: Option<&str>) -> Self {
        let mut folders = vec![folder_of(from)];
        if !FOLDER_OWNERS.contains(&file_name(from)) && (moved.is_none() || !inline.is_empty()) {
            folders.insert(0, from.trim_end_matches(".rs"));
        }
        let endings = moved.map_or_else(
            || vec![format!("{name}.rs"), format!("{name}/mod.rs")],
            |it| vec![it.to_owned()],
        );
        let mut places = Vec::new();
        for folder in folders {
            let folder = in_folder(folder, &inline.join("/"));
            places.extend(endings.iter().filter_map(|it| join_path(&folder, it)));
        }
        places.retain(|it| it != from);
        let inline = inline.iter().map(|&it| it.to_owned()).collect();
        Self {
            inline,
            places,
            gate: None,
        }
    }

    fn parse(text: &str) -> Self {
        let mut lines = text.split('\n');
        let inline = lines.next().unwrap_or_default().split_whitespace();
        Self {
            gate: lines.next().filter(|&it| it != DORMANT).map(str::to_owned),
            inline: inline.map(str::to_owned).collect(),
            places: lines.map(str::to_owned).collect(),
        }
    }

    pub fn keys(&self) -> Vec<Key> {
        self.places.iter().map(|it| declaration_key(it)).collect()
    }

    pub fn file(&self, project: &Project<'_>) -> Option<FileId> {
        self.places.iter().find_map(|it| project.file(it))
    }
}

impl fmt::Display for Declaration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let gate = self.gate.as_deref().unwrap_or(DORMANT);
        write!(
            f,
            "{}\n{gate}\n{}",
            self.inline.join(" "),
            self.places.join("\n")
        )
    }
}

#[derive(Default)]
pub(super) struct Modules {
    pub packages: Packages,
    parents: Remembered<FileId, Option<(FileId, Rc<Declaration>)>>,
}

impl Modules {
    /// The file that declares this one.
    pub fn parent(&self, project: &Project<'_>, file: FileId) -> Option<(FileId, Rc<Declaration>)> {
        self.parents.get(project, file, || {
            let path = project.path(file);
            if self.packages.is_crate_root(project, path) {
                return None;
            }
            let declarations = project.offers(declaration_key(path)).into_iter();
            declarations
                .map(|(parent, note)| (parent, Declaration::parse(note)))
                .find(|(_, declaration)| declaration.file(project) == Some(file))
                .or_else(|| Some((usual_parent(project, path)?, Declaration::parse("\n"))))
                .map(|(parent, declaration)| (parent, Rc::new(declaration)))
        })
    }

    /// A file, then those that hold it, up to its crate's root.
    pub fn lineage(&self, project: &Project<'_>, file: FileId) -> Vec<FileId> {
        let files = std::iter::successors(Some(file), |&it| Some(self.parent(project, it)?.0));
        files.take(MOST_LEVELS).collect()
    }

    pub fn above(&self, project: &Project<'_>, file: FileId, levels: usize) -> Option<Module> {
        let mut place = (file, Vec::new());
        for _ in 0..levels.min(MOST_LEVELS) {
            if place.1.pop().is_none() {
                let (parent, declaration) = self.parent(project, place.0)?;
                place = (parent, declaration.inline.clone());
            }
        }
        Some(match place {
            (file, inline) if inline.is_empty() => Module::File(file),
            (file, inline) => Module::Inner(file, inline),
        })
    }
}

/// The parent of a file that no declaration names, as when a macro writes the declaration.
fn usual_parent(project: &Project<'_>, path: &str) -> Option<FileId> {
    let folder = match file_name(path) {
        "lib.rs" | "main.rs" => return None,
        "mod.rs" => folder_of(folder_of(path)),
        _ => folder_of(path),
    };
    let inside = FOLDER_OWNERS.iter().map(|it| in_folder(folder, it));
    inside
        .chain([format!("{folder}.rs")])
        .filter(|it| it != path)
        .find_map(|it| project.file(&it))
}

/// The file that a module of this name would be in, if a macro declares it.
pub(super) fn usual_child(project: &Project<'_>, parent: FileId, name: &str) -> Option<FileId> {
    let path = project.path(parent);
    let child = Declaration::new(path, &[], name, None).file(project)?;
    (usual_parent(project, project.path(child)) == Some(parent)).then_some(child)
}

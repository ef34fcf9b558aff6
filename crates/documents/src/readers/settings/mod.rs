//! Configuration of every format as one kind of tree, for rules to look at.
//!
//! The tree has no lists. A list is its key repeated, once for each element, just as Terraform repeats a block. So
//! one path finds both `Action: "*"` and `Action: ["*"]`.

mod dockerfile;
mod helm;
mod json;
mod terraform;
mod yaml;

use std::collections::BTreeMap;

use callweave_facts::{FileId, Lines, SkipReason, file_name, folder_of};
use callweave_index::{Graph, on_workers};
use rayon::prelude::*;

use super::{File, Format as Syntax, chart_of};

/// Stands in text for a part that cannot be known.
pub const HOLE: char = '\u{fffc}';
/// The schemas in custom resource definitions, which are the deepest real files, reach about 40.
pub(super) const MOST_DEPTH: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Kubernetes,
    Helm,
    Compose,
    Actions,
    Dockerfile,
    Terraform,
    Dependabot,
    Renovate,
}

#[derive(Clone, Debug, Default)]
pub struct Setting {
    pub key: String,
    pub line: u32,
    pub end_line: u32,
    /// The line of [`Sheet::defaults`] that gave its value.
    pub default_line: Option<u32>,
    /// Whether it rests on a condition that cannot be worked out, or on a Terraform variable's default.
    pub is_doubtful: bool,
    pub value: Value,
}

#[derive(Clone, Debug, Default)]
pub enum Value {
    /// A null, or an empty list.
    #[default]
    Empty,
    Unknown,
    Text(String),
    Map(Vec<Setting>),
}

impl Setting {
    pub fn new(key: &str, line: u32, value: Value) -> Self {
        Self {
            key: key.to_owned(),
            line,
            end_line: line,
            value,
            ..Self::default()
        }
    }

    pub fn of_text(key: &str, line: u32, text: &str) -> Self {
        Self::new(key, line, Value::Text(text.to_owned()))
    }

    pub fn text(&self) -> Option<&str> {
        match &self.value {
            Value::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn children(&self) -> &[Setting] {
        match &self.value {
            Value::Map(children) => children,
            _ => &[],
        }
    }

    pub fn all(&self, key: &str) -> impl Iterator<Item = &Setting> {
        self.children().iter().filter(move |it| it.key == key)
    }

    pub fn get(&self, key: &str) -> Option<&Setting> {
        self.all(key).next()
    }

    /// Visits it and all that it holds.
    fn each(&mut self, change: &impl Fn(&mut Setting)) {
        change(self);
        if let Value::Map(children) = &mut self.value {
            children.iter_mut().for_each(|it| it.each(change));
        }
    }
}

/// What one file sets.
pub struct Sheet {
    pub format: Format,
    /// One for each of a file's YAML documents.
    pub roots: Vec<Setting>,
    /// Why some or all of the file is not in the roots.
    pub flaw: Option<&'static str>,
    /// The values of its Helm chart.
    pub defaults: Option<FileId>,
}

impl Sheet {
    fn new(format: Format, roots: Vec<Setting>, flaw: Option<&'static str>) -> Self {
        Self {
            format,
            roots,
            flaw,
            defaults: None,
        }
    }
}

/// Files that are read together.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Group<'g> {
    Chart(&'g str),
    Module(&'g str),
    Single(FileId),
}

/// Hands each file of a known format to `look`, in parallel. A chart's values bring all its templates with them.
pub fn read<T: Send>(
    graph: &Graph,
    files: &[FileId],
    look: impl Fn(FileId, Sheet) -> T + Sync,
) -> Vec<T> {
    let mut groups: BTreeMap<Group<'_>, Vec<FileId>> = BTreeMap::new();
    for &file in files
        .iter()
        .filter(|&&it| graph.files()[it].language.is_none())
    {
        let path = &graph.files()[file].path;
        let group = match Syntax::of(graph.files(), path) {
            Some(Syntax::Template(Some(chart))) => Group::Chart(chart),
            Some(Syntax::Values) => Group::Chart(chart_of(graph.files(), path).unwrap_or_default()),
            Some(Syntax::Terraform) => Group::Module(folder_of(path)),
            Some(Syntax::Yaml | Syntax::Dockerfile) => Group::Single(file),
            _ if json::may_be_renovate(path) => Group::Single(file),
            _ => continue,
        };
        groups.entry(group).or_default().push(file);
    }
    let read = |(group, files): (Group<'_>, Vec<FileId>)| {
        let sheets = match group {
            Group::Chart(folder) => helm::read(graph, folder, &files),
            Group::Module(folder) => terraform::read(graph, folder, &files),
            Group::Single(file) => Vec::from_iter(single(graph, file).map(|it| (file, it))),
        };
        Vec::from_iter(sheets.into_iter().map(|it| look(it.0, it.1)))
    };
    on_workers(|| groups.into_par_iter().flat_map(read).collect())
}

fn single(graph: &Graph, file: FileId) -> Option<Sheet> {
    let path = &graph.files()[file].path;
    let syntax = Syntax::of(graph.files(), path);
    let text = match text_of(graph, file) {
        Ok(text) => text,
        Err(flaw) => {
            let format = match syntax {
                Some(Syntax::Dockerfile) => Format::Dockerfile,
                // Lock files are the usual large YAML, and no rule is for them.
                Some(_) if path.ends_with("lock.yaml") => return None,
                Some(_) => yaml::format_by_path(path).unwrap_or(Format::Kubernetes),
                None if file_name(path) == "package.json" => return None,
                None => Format::Renovate,
            };
            return Some(Sheet::new(format, Vec::new(), Some(flaw)));
        }
    };
    with_file(path, &text, |file| match syntax {
        Some(Syntax::Dockerfile) => dockerfile::read(file),
        Some(_) => yaml::read(file),
        None => json::read_renovate(file),
    })
}

/// The index leaves out a file such as `secrets.yaml`, but that may hold any resource.
fn text_of(graph: &Graph, file: FileId) -> Result<String, &'static str> {
    let entry = &graph.files()[file];
    let text = match entry.skipped {
        None => graph.read(file),
        Some(SkipReason::Secret | SkipReason::Minified) => graph
            .read(file)
            .filter(|it| it.len() <= super::template::value::MOST_BYTES),
        Some(SkipReason::TooLarge) => return Err("it is too large"),
        Some(_) => return Err("the index skips it"),
    };
    let text = text.ok_or("it cannot be read")?;
    match text.trim_end().contains('\r') && !text.contains('\n') {
        true => Err("its lines end with CR alone"),
        false => Ok(text),
    }
}

fn with_file<T>(path: &str, text: &str, read: impl FnOnce(File<'_>) -> T) -> T {
    read(File {
        path,
        folder: folder_of(path),
        text,
        lines: &Lines::new(text),
    })
}

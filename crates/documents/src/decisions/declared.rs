//! The scope that a record declares: paths, globs and symbols.

use std::cell::OnceCell;

use callweave_facts::{FileId, FileRole, file_name, folder_of, folders_from, join_path};
use callweave_index::Graph;
use callweave_search::{Target, find_targets};
use globset::{Glob, GlobBuilder, GlobMatcher};

use super::numbers::is_among;
use super::record::{Declared, Holds};
use super::register::home_of;
use super::{Application, Basis, Problem, Record, RecordId, RecordKind, Register, Subject, Survey};
use crate::Library;

const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];
/// With these, a dotted name is a product's: `Node.js`, `ASP.NET`.
const PRODUCT_ENDINGS: &str = "js net io com org";

/// A file, a folder or a glob.
pub(super) struct Pattern {
    /// The part that has no wildcard. The root is the empty string.
    base: String,
    /// Compiled only once a path lies under the base: hundreds of records may have several each.
    glob: Option<(Glob, OnceCell<GlobMatcher>)>,
}

pub(super) enum Entry {
    Paths(Pattern),
    /// A symbol, a path that is not there, or a word such as `backend`.
    Name,
    Exclusion,
    BadGlob,
}

impl Pattern {
    pub fn is_match(&self, path: &str) -> bool {
        let is_below = self.base.is_empty()
            || path
                .strip_prefix(&self.base)
                .is_some_and(|it| it.is_empty() || it.starts_with('/'));
        is_below
            && self.glob.as_ref().is_none_or(|(glob, matcher)| {
                let matcher = matcher.get_or_init(|| glob.compile_matcher());
                // `services/*` covers what is in each service.
                folders_from(path).any(|it| matcher.is_match(it))
            })
    }

    fn files(&self, graph: &Graph, excluded: &[Self]) -> Vec<FileId> {
        let files = graph.files();
        let all = files
            .below(&self.base)
            .iter()
            .copied()
            .chain(files.find(&self.base));
        all.filter(|&it| {
            self.is_match(&files[it].path)
                && !excluded.iter().any(|out| out.is_match(&files[it].path))
        })
        .collect()
    }

    /// A path is taken from the root, else from the record's package; one that starts with `..`, from its folder.
    fn of(graph: &Graph, record: &Record, text: &str) -> Result<Option<Self>, globset::Error> {
        let text = text.replace('\\', "/");
        let exists =
            |it: &String| graph.files().find(it).is_some() || !graph.files().below(it).is_empty();
        let starts = match text.starts_with("..") {
            true => vec![folder_of(&record.path)],
            false => vec!["", home_of(&record.path)],
        };
        let place = |path: &str| {
            starts
                .iter()
                .filter_map(|it| join_path(it, path))
                .find(exists)
        };
        // `app/[id]` is a folder's own name as well as a glob.
        let whole = place(&text);
        let Some(wildcard) = text.find(WILDCARDS).filter(|_| whole.is_none()) else {
            return Ok(whole.map(|base| Self { base, glob: None }));
        };
        let fixed = folder_of(&text[..=wildcard]);
        let base = place(fixed).unwrap_or_else(|| fixed.to_owned());
        let rest = text[fixed.len()..].trim_matches('/');
        let glob = match (&*base, text.contains('/')) {
            (_, false) => format!("**/{rest}"),
            ("", _) => rest.to_owned(),
            _ => format!("{}/{rest}", globset::escape(&base)),
        };
        let glob = GlobBuilder::new(&glob).literal_separator(true).build()?;
        Ok(Some(Self {
            base,
            glob: Some((glob, OnceCell::new())),
        }))
    }
}

impl Entry {
    pub fn of(graph: &Graph, record: &Record, declared: &Declared) -> Self {
        match &*declared.text {
            text if text.starts_with('!') => Self::Exclusion,
            text if declared.holds == Holds::Symbols || text.starts_with("(*") => Self::Name,
            text if declared.holds == Holds::Anything
                && text.contains(' ')
                && text.contains(WILDCARDS) =>
            {
                Self::Name
            }
            text => match Pattern::of(graph, record, text) {
                Ok(pattern) => pattern.map_or(Self::Name, Self::Paths),
                Err(_) => Self::BadGlob,
            },
        }
    }
}

/// The entries that start with `!`.
pub(super) fn exclusions(graph: &Graph, record: &Record) -> Vec<Pattern> {
    let texts = record
        .declared
        .iter()
        .filter_map(|it| it.text.strip_prefix('!'));
    texts
        .filter_map(|it| Pattern::of(graph, record, it).ok()?)
        .collect()
}

/// What a name means. A plain word is a symbol only under `symbols`.
pub(super) fn subjects<'g>(graph: &'g Graph, declared: &Declared) -> Vec<Subject<'g>> {
    let text = &declared.text;
    let is_plain = text.chars().all(|it| it.is_lowercase() || it == '-');
    if text.contains(' ') || is_plain && declared.holds == Holds::Anything {
        return Vec::new();
    }
    let subjects = find_targets(graph, text)
        .into_iter()
        .filter_map(|it| match it {
            Target::Symbol(it) => (text.contains(it.name())
                && declared.holds != Holds::Paths
                && it.role() != FileRole::Vendored)
                .then_some(Subject::Symbol(it)),
            Target::File(file) => Some(Subject::File(file)),
            Target::Folder(folder) => Some(Subject::Files(
                format!("{folder}/"),
                graph.files().below(&folder).to_vec(),
            )),
        });
    subjects.collect()
}

/// Whether a name that matches nothing was meant as code. `among_code` if others beside it were.
fn is_code(graph: &Graph, declared: &Declared, among_code: bool) -> bool {
    let text = &*declared.text;
    let ending = file_name(text)
        .rsplit_once('.')
        .map(|it| it.1.to_lowercase());
    let is_path = text.split_once('/').is_some_and(|(top, rest)| {
        among_code || rest.is_empty() || ending.is_some() || !graph.files().below(top).is_empty()
    });
    let is_qualified = text.contains("::")
        || text.ends_with("()")
        || ending
            .is_some_and(|it| it.contains(char::is_alphabetic) && !is_among(&it, PRODUCT_ENDINGS));
    let is_identifier = text.contains(|it: char| it == '_' || it.is_uppercase());
    !text.contains([' ', '@'])
        && !text.contains("://")
        && (declared.holds != Holds::Anything
            || is_path
            || is_qualified
            || among_code && is_identifier)
}

impl Register {
    pub(super) fn survey_scope<'g>(
        &self,
        library: &Library<'g>,
        id: RecordId,
        survey: &mut Survey<'g>,
    ) {
        let (graph, record) = (library.graph, &self[id]);
        let excluded = exclusions(graph, record);
        let (mut unmatched, mut among_code) = (Vec::new(), false);
        for declared in &record.declared {
            let text = &declared.text;
            let (found, is_glob) = match Entry::of(graph, record, declared) {
                Entry::Exclusion => continue,
                Entry::BadGlob => {
                    let flaw = self.flaw(id, declared.line, Problem::BadGlob(text.clone()));
                    survey.flaws.extend(record.is_in_force.then_some(flaw));
                    continue;
                }
                Entry::Name => (subjects(graph, declared), false),
                Entry::Paths(pattern) => {
                    let is_skipped = || {
                        graph
                            .files()
                            .listed()
                            .any(|it| !it.1.is_indexed() && pattern.is_match(&it.1.path))
                    };
                    let subject = match (pattern.files(graph, &excluded), &pattern.glob) {
                        (files, _) if files.is_empty() && is_skipped() => continue,
                        (files, _) if files.is_empty() => None,
                        (files, Some(_)) => Some(Subject::Files(text.clone(), files)),
                        (files, None) if graph.files()[files[0]].path == pattern.base => {
                            Some(Subject::File(files[0]))
                        }
                        (files, None) => Some(Subject::Files(format!("{}/", pattern.base), files)),
                    };
                    (Vec::from_iter(subject), pattern.glob.is_some())
                }
            };
            among_code |= !found.is_empty() && text.contains(['/', '.', ':']);
            let fixed = text.split(WILDCARDS).next().unwrap_or_default();
            let is_skipped = || {
                !fixed.is_empty()
                    && (graph.files().skips(fixed)
                        || !is_glob && library.at_path(fixed.trim_end_matches('/')).is_some())
            };
            if found.is_empty() && !is_skipped() {
                unmatched.push((declared, is_glob));
            }
            let line = declared.line;
            survey.applications.extend(found.into_iter().map(|subject| {
                (
                    id,
                    Application {
                        subject,
                        basis: Basis::Declared,
                        line,
                    },
                )
            }));
        }
        // An accepted RFC may not be built yet.
        let must_exist = record.is_in_force && record.kind != RecordKind::Rfc;
        for (declared, is_glob) in unmatched.into_iter().filter(|_| must_exist) {
            if is_glob || is_code(graph, declared, among_code) {
                survey.flaws.push(self.flaw(
                    id,
                    declared.line,
                    Problem::EmptyScope(declared.text.clone()),
                ));
            }
        }
    }
}

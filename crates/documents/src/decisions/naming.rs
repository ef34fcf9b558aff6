//! The code that a record's text names, and the names in it that are surely gone.

use callweave_facts::{FileRole, file_name, join_path};
use callweave_impact::whole_words;
use callweave_index::Graph;
use callweave_index::words::{Word, parts};
use rustc_hash::FxHashMap;

use super::candidates::is_markdown;
use super::numbers::is_among;
use super::record::{Form, Mention, Pointer};
use super::register::{Meant, home_of};
use super::{Application, Basis, Problem, Record, RecordId, RecordKind, Register, Subject, Survey};
use crate::document::{Reference, Wanted};
use crate::prose::last_name;
use crate::readers::{linked, spanned};
use crate::{Absence, Library, Relation, Thing};

/// A larger folder is named to say where something lies, and not because all of it is meant.
const MOST_FOLDER_FILES: usize = 40;
/// A name with one of these stands for any name.
const PLACEHOLDERS: &str = "foo bar baz my your example sample name xxx xyz nnn something some new";

fn reference(record: &Record, form: &Form) -> Option<Reference> {
    let (wanted, absence) = match form {
        // Only a line's anchor tells more of code than its file does.
        Form::Link(url) if url.contains("#L") => linked(&record.path, url)?,
        Form::Link(url) => linked(&record.path, url.split('#').next()?)?,
        Form::Span(code) => (spanned(code, None)?, Absence::Unremarkable),
        Form::Number(_) => return None,
    };
    Some(Reference {
        line: 0,
        relation: Relation::Mentions,
        wanted,
        absence,
    })
}

fn thing_of<'g>(
    library: &Library<'g>,
    record: &Record,
    reference: &Reference,
) -> Option<Thing<'g>> {
    let in_package = || match &reference.wanted {
        Wanted::Code { text, .. } if text.contains('/') && !text.starts_with('/') => {
            library.at_path(&join_path(home_of(&record.path), text)?)
        }
        _ => None,
    };
    library
        .resolve(record.file, reference)
        .pop()
        .map(|it| it.0)
        .or_else(in_package)
}

pub(super) fn subject_of<'g>(
    library: &Library<'g>,
    record: &Record,
    form: &Form,
) -> Option<Subject<'g>> {
    let files = library.graph.files();
    let is_code = |file| !library.is_prose(file) && files[file].role != FileRole::Document;
    match thing_of(library, record, &reference(record, form)?)? {
        Thing::Symbol(symbol) => Some(Subject::Symbol(symbol)),
        Thing::File(file) => is_code(file).then_some(Subject::File(file)),
        Thing::Folder(folder) => {
            let below = files.below(&folder);
            let is_meant = folder.contains('/')
                || !folder.is_empty() && !is_among(&folder, "src lib app pkg internal");
            (is_meant && below.len() <= MOST_FOLDER_FILES && below.iter().any(|&it| is_code(it)))
                .then(|| Subject::Files(format!("{folder}/"), below.to_vec()))
        }
        Thing::Item(_) | Thing::Skipped => None,
    }
}

impl Register {
    pub(super) fn survey_text<'g>(
        &self,
        library: &Library<'g>,
        id: RecordId,
        survey: &mut Survey<'g>,
    ) {
        let record = &self[id];
        let mut known = FxHashMap::default();
        for mention in &record.mentions {
            let is_found = match &mention.form {
                Form::Link(text) | Form::Span(text) => *known
                    .entry((text, matches!(mention.form, Form::Link(_))))
                    .or_insert_with(|| {
                        let Some(subject) = subject_of(library, record, &mention.form) else {
                            return false;
                        };
                        survey.applications.push((
                            id,
                            Application {
                                subject,
                                basis: Basis::Named,
                                line: mention.line,
                            },
                        ));
                        true
                    }),
                Form::Number(_) => false,
            };
            let is_stated = record.claims.iter().any(|it| it.line == mention.line)
                || record.declared.iter().any(|it| it.line == mention.line);
            if record.is_in_force && !is_found && !is_stated {
                let problem = self.absence_of(library, record, mention);
                survey
                    .flaws
                    .extend(problem.map(|it| self.flaw(id, mention.line, it)));
            }
        }
    }

    fn absence_of(
        &self,
        library: &Library<'_>,
        record: &Record,
        mention: &Mention,
    ) -> Option<Problem> {
        let graph = library.graph;
        // An RFC names what is yet to be built.
        let must_exist = mention.is_present && record.kind != RecordKind::Rfc;
        if let Form::Number(
            pointer @ Pointer {
                number: Some(number),
                ..
            },
        ) = &mention.form
        {
            // A higher number is one that is yet to be written.
            let is_past = self
                .series
                .get(&number.series)
                .is_some_and(|it| number.value < *it);
            let is_gone = must_exist
                && is_past
                && number.series != "RFC"
                && matches!(self.meant(graph, &record.path, pointer), Meant::Missing);
            return is_gone.then(|| Problem::RecordGone(pointer.written.clone()));
        }
        let mut reference = reference(record, &mention.form)?;
        reference.wanted = reference.wanted.at(None);
        let problem = match &reference.wanted {
            Wanted::Path {
                written,
                candidates,
                ..
            } if reference.absence == Absence::Broken => {
                // People also write links from the root, and leave the scheme off a URL.
                let is_elsewhere = candidates.is_empty()
                    || written.starts_with("www.")
                    || library
                        .at_path(&join_path("", written).unwrap_or_else(|| candidates[0].clone()))
                        .is_some();
                let pointer = Pointer {
                    written: written.clone(),
                    address: Some(written.clone()),
                    number: None,
                };
                match self.meant(graph, &record.path, &pointer) {
                    _ if is_elsewhere || is_placeholder(written) => None,
                    Meant::Missing => Some(Problem::RecordGone(written.clone())),
                    _ => (must_exist
                        && (is_markdown(written) || is_source_path(graph, &candidates[0])))
                    .then(|| Problem::PathGone(written.clone())),
                }
            }
            Wanted::Code { text, .. } if must_exist && !is_placeholder(text) => {
                match text.contains('/') {
                    true => {
                        let path = text.split([':', '#']).next()?.trim_start_matches("./");
                        let is_ours = path.split_once('/').is_some_and(|it| {
                            !it.0.is_empty() && !graph.files().below(it.0).is_empty()
                        });
                        let ending = format!("/{path}");
                        let is_cut_short = graph
                            .files()
                            .named(file_name(path))
                            .iter()
                            .any(|&it| library.path(it).ends_with(&ending));
                        (is_ours
                            && !is_cut_short
                            && is_source_path(graph, path)
                            && library.at_path(path).is_none())
                        .then(|| Problem::PathGone(path.to_owned()))
                    }
                    false => is_lost_member(library, record, text)
                        .then(|| Problem::SymbolGone(text.clone())),
                }
            }
            _ => None,
        };
        problem.filter(|_| thing_of(library, record, &reference).is_none())
    }
}

fn is_placeholder(text: &str) -> bool {
    let mut words = text.split(|it: char| !it.is_alphanumeric()).flat_map(parts);
    text.contains("...") || words.any(|it| is_among(&it.to_lowercase(), PLACEHOLDERS))
}

/// Whether the project has source with such an ending. Other files are often made by a build, or kept out of git.
fn is_source_path(graph: &Graph, path: &str) -> bool {
    let Some(dot) = file_name(path).rfind('.') else {
        return false;
    };
    let ending = &file_name(path)[dot..];
    graph
        .files()
        .iter()
        .any(|it| it.1.language.is_some() && it.1.path.ends_with(ending))
        && graph.source().read(path).is_err()
}

/// `Type.member`, where the type is the project's and inherits nothing, and no code has the member's name in it.
fn is_lost_member(library: &Library<'_>, record: &Record, text: &str) -> bool {
    let (graph, name) = (library.graph, last_name(text));
    let holder = text[..text.len() - name.len()].trim_end_matches(['.', ':', '#']);
    let is_file = || {
        graph
            .files()
            .iter()
            .any(|it| it.1.path.rsplit('.').next() == Some(name))
    };
    let is_spelled = || {
        let files = graph
            .files_with(Word::of(name.trim_matches('_')))
            .into_iter();
        let mut code = files.filter(|it| graph.files()[it.0].language.is_some());
        code.any(|it| {
            graph
                .read(it.0)
                .is_some_and(|it| whole_words(&it, name).next().is_some())
        })
    };
    name.len() > 1
        && !holder.is_empty()
        && matches!(library.code(record.file, holder, "", false), Some((Thing::Symbol(it), _)) if it.definition().kind.is_type() && it.bases().is_empty())
        && !is_file()
        && !is_spelled()
}

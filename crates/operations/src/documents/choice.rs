//! Which targets of a question mean an item of a document or an environment variable.

use std::path::Path;

use callweave_documents::{Library, Located, Occurrence, line_in};
use callweave_facts::{FileId, Language};
use callweave_search::Target;

use super::relations::name_of;
use super::{Label, View};
use crate::Failure;
use crate::answer::Mention;
use crate::session::Session;
use crate::targets::{Others, choose};

const MOST_NEAREST: usize = 5;

pub(super) enum Subject {
    /// With the line that was asked for.
    Item(Located, Option<u32>),
    Variable(String, Vec<Occurrence>),
}

pub(super) struct Choice {
    pub subject: Subject,
    /// Its place among the targets that were found.
    position: usize,
    others: Vec<String>,
}

/// The targets that are not code.
pub(crate) struct Documented<'g> {
    pub library: Library<'g>,
    pub(super) choices: Vec<Choice>,
    /// Variables that have the name of a symbol which was chosen, as a setting that is read from one has.
    pub(super) namesakes: Vec<Subject>,
    /// The files that were chosen.
    pub(super) files: Vec<FileId>,
    found: usize,
}

impl<'g> Documented<'g> {
    pub fn new(session: &'g Session<'_>) -> Result<Self, Failure> {
        Ok(Self {
            library: Library::new(session.graph()?),
            choices: Vec::new(),
            namesakes: Vec::new(),
            files: Vec::new(),
            found: 0,
        })
    }

    /// The code that a target means, or `None` if it means something else, which is then kept here.
    pub fn choose(
        &mut self,
        session: &'g Session<'_>,
        text: &str,
    ) -> Result<Option<(Target<'g>, Others)>, Failure> {
        let code = match choose(session, text) {
            Err(failure) if !matches!(failure, Failure::NoTarget { .. }) => return Err(failure),
            code => code,
        };
        let below_root = Path::new(text).strip_prefix(session.project.root.path());
        let name = below_root
            .ok()
            .and_then(Path::to_str)
            .unwrap_or(text)
            .trim()
            .trim_matches('`');
        let (subject, others) = match self.interpret(name, code.as_ref().ok().map(|it| &it.0)) {
            Some(found) => found,
            None => {
                let (target, mut others) = code.map_err(|it| self.advise(name, it))?;
                match target {
                    Target::File(file) => self.files.push(file),
                    // A service often has the name of its folder, or of a function.
                    _ if !name.contains(['.', ':']) && name.len() > 1 => {
                        others.0.extend(self.names(&self.library.items_named(name)))
                    }
                    _ => {}
                }
                self.found += 1;
                return Ok(Some((target, others)));
            }
        };
        let code = code.iter().filter_map(|it| match it.0 {
            Target::Symbol(symbol) => Some(Mention::of(symbol).to_string()),
            _ => None,
        });
        self.choices.push(Choice {
            subject,
            position: self.found,
            others: others.into_iter().chain(code).collect(),
        });
        self.found += 1;
        Ok(None)
    }

    fn interpret(
        &mut self,
        text: &str,
        code: Option<&Target<'g>>,
    ) -> Option<(Subject, Vec<String>)> {
        let library = &self.library;
        let variable = |name: &str| {
            let occurrences = Some(library.variable(name)).filter(|it| !it.is_empty())?;
            Some(Subject::Variable(name.to_owned(), occurrences))
        };
        let marked = text.strip_prefix("env:").or_else(|| text.strip_prefix('$'));
        if let Some(subject) = marked.and_then(|it| variable(it.trim_matches(['{', '}']))) {
            return Some((subject, Vec::new()));
        }
        let is_upper = !text.contains(char::is_lowercase);
        let is_free = match code {
            None => true,
            // What an `export` defines is the variable itself.
            Some(Target::Symbol(it)) if it.name() == text => {
                it.facts.language == Language::Bash && it.definition().kind.is_variable()
            }
            // Code is also matched in another case and under loose qualifiers, which is worth less than an exact name.
            Some(Target::Symbol(it)) => {
                !text.contains(':') && !text.ends_with(it.name())
                    || text.contains('/') && !text.contains(':')
            }
            Some(Target::File(_) | Target::Folder(_)) => false,
        };
        let mut items = library.items_in_file(text).0;
        if matches!(code, Some(Target::File(file)) if library.path(*file).ends_with(text)) {
            items.clear();
        }
        if items.is_empty() && (is_free || is_upper) {
            match variable(text) {
                Some(subject) if is_free => return Some((subject, Vec::new())),
                Some(subject) if matches!(code, Some(Target::Symbol(_))) => {
                    self.namesakes.push(subject)
                }
                _ => {}
            }
        }
        if items.is_empty() && is_free {
            items = library.items_named(text);
            items.retain(|it| code.is_none() || it.item.name == text);
        }
        let (first, rest) = items.split_first()?;
        Some((
            Subject::Item(first.clone(), line_in(text)),
            self.names(rest),
        ))
    }

    fn names(&self, items: &[Located]) -> Vec<String> {
        items
            .iter()
            .map(|it| name_of(&self.library, it).to_string())
            .collect()
    }

    /// For a name that a document lacks, offers those that it has.
    fn advise(&self, text: &str, failure: Failure) -> Failure {
        let (Some(&file), Some((_, name))) = (
            self.library.items_in_file(text).1.first(),
            text.split_once(['#', ':']),
        ) else {
            return failure;
        };
        let items = self.library.document(file).map_or(&[][..], |it| &it.items);
        let mut names: Vec<&str> = items.iter().map(|it| it.name.as_str()).collect();
        names.sort_by_cached_key(|it| (!it.contains(name), strsim::osa_distance(it, name)));
        let path = self.library.path(file);
        let nearest: Vec<String> = names
            .iter()
            .take(MOST_NEAREST)
            .map(|it| format!("{path}#{it}"))
            .collect();
        if nearest.is_empty() || name.starts_with(|it: char| it.is_ascii_digit()) {
            return failure;
        }
        Failure::NoTarget {
            target: text.to_owned(),
            advice: format!("; nearest: {}", nearest.join(", ")),
            nearest,
        }
    }

    /// For `show`: each with its place among the targets.
    pub fn views(&self) -> impl Iterator<Item = (usize, View, Others)> {
        let choices = self.choices.iter();
        choices.map(|it| {
            (
                it.position,
                View::of(&self.library, &it.subject),
                Others(it.others.clone()),
            )
        })
    }

    pub fn namesake_views(&self) -> Vec<View> {
        self.namesakes
            .iter()
            .map(|it| View::of(&self.library, it).without_mentions())
            .collect()
    }

    pub fn labels(&self) -> impl Iterator<Item = (usize, Label, Others)> {
        let choices = self.choices.iter();
        choices.map(|it| {
            (
                it.position,
                Label::of(&self.library, &it.subject),
                Others(it.others.clone()),
            )
        })
    }
}

//! Where an environment variable is set and where it is read. No value leaves this module.

mod accessors;
mod code;
mod text;

use callweave_facts::{FileId, Language, SkipReason, decode, file_name};
use callweave_index::on_workers;
use callweave_resolve::Evidence;
use rayon::prelude::*;
use serde::Serialize;

use crate::Library;
use crate::readers::is_variable_name;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Access {
    Set,
    Read,
    /// Its name is in a string or in docs, and nothing more is known.
    Named,
}

pub struct Occurrence {
    /// It may be a `.env` file, which is not indexed.
    pub file: FileId,
    pub line: u32,
    pub access: Access,
    pub evidence: Evidence,
    /// What does it, such as `os.getenv` or `ENV`. The line's own text may hold a value.
    pub means: String,
}

impl Occurrence {
    fn new(file: FileId, line: u32, access: Access, is_certain: bool, means: &str) -> Self {
        Self {
            file,
            line,
            access,
            evidence: if is_certain {
                Evidence::Exact
            } else {
                Evidence::Inferred
            },
            means: means.to_owned(),
        }
    }
}

impl Library<'_> {
    /// By access, then production first. Empty unless it is set or read somewhere.
    pub fn variable(&self, name: &str) -> Vec<Occurrence> {
        if !is_variable_name(name) {
            return Vec::new();
        }
        let files = self.files_holding(name);
        let in_file = |&file: &FileId| self.occurrences_in(file, name);
        let mut found: Vec<Occurrence> =
            on_workers(|| files.par_iter().flat_map_iter(in_file).collect());
        found.extend(self.in_secret_files(name));
        // `$name` in lower case is far more often a script's or a template's own.
        let is_telling = |it: &Occurrence| {
            it.access != Access::Named
                && it.means != text::ASSIGNMENT
                && (!name.contains(char::is_lowercase) || !it.means.starts_with('$'))
        };
        if !found.iter().any(is_telling) {
            return Vec::new();
        }
        let files = self.graph.files();
        found.sort_by_key(|it| {
            (
                it.access,
                files[it.file].role,
                &files[it.file].path,
                it.line,
                it.evidence,
            )
        });
        found.dedup_by_key(|it| (it.access, it.file, it.line));
        found
    }

    fn occurrences_in(&self, file: FileId, name: &str) -> Vec<Occurrence> {
        let Some(text) = self.graph.text(file) else {
            return Vec::new();
        };
        match self.graph.files()[file].language {
            Some(Language::Bash) => text::in_script(file, text, name),
            Some(language) => code::occurrences(self.graph, file, language.family(), text, name),
            None if is_dotenv(self.path(file)) => text::in_dotenv(file, text.as_str(), name),
            None if text.as_str().contains(name) => text::in_document(self, file, text, name),
            None => Vec::new(),
        }
    }

    /// The index leaves `.env` files unopened, so they are read here, for their names alone.
    fn in_secret_files(&self, name: &str) -> Vec<Occurrence> {
        let listed = self.graph.files().listed();
        let secret =
            listed.filter(|(_, it)| it.skipped == Some(SkipReason::Secret) && is_dotenv(&it.path));
        let read =
            secret.filter_map(|(id, file)| Some((id, self.graph.source().read(&file.path).ok()?)));
        read.flat_map(|(id, bytes)| text::in_dotenv(id, &decode(&bytes), name))
            .collect()
    }
}

fn is_dotenv(path: &str) -> bool {
    let name = file_name(path).to_ascii_lowercase();
    name.split('.')
        .any(|it| ["env", "envrc", "flaskenv"].contains(&it))
        && ![".yaml", ".yml", ".json", ".toml", ".md", ".tf"]
            .iter()
            .any(|it| name.ends_with(it))
}

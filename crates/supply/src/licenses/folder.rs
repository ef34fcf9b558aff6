//! Reading below a folder, and nowhere else.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use callweave_facts::decode;

use super::Found;
use super::expression::{Expression, Joint, Name};
use super::texts;

/// Thirty times the GPL. Of a longer file only the start is read.
const MOST_BYTES: u64 = 1 << 20;
/// Packages have one to three.
const MOST_LICENSE_FILES: usize = 8;

#[derive(Clone)]
pub(super) struct Folder {
    path: PathBuf,
    /// Links are followed only as far as they stay in this.
    bound: Arc<Path>,
    /// How answers name it, which is the same on every machine. Empty, or ends with `/`.
    label: String,
}

impl Folder {
    pub fn open(path: &Path, label: &str) -> Option<Self> {
        let path = path.canonicalize().ok()?;
        Some(Self {
            bound: path.as_path().into(),
            path,
            label: if label.is_empty() {
                String::new()
            } else {
                format!("{label}/")
            },
        })
    }

    /// `relative` may come from a lockfile or a package, so it may only lead down.
    fn real(&self, relative: &str) -> Option<PathBuf> {
        let leads_away = relative.starts_with('/')
            || relative.contains(['\\', ':'])
            || relative.split('/').any(|it| it == "..");
        let real = (!leads_away).then(|| self.path.join(relative).canonicalize());
        real?.ok().filter(|it| it.starts_with(&self.bound))
    }

    pub fn at(&self, relative: &str) -> Option<Self> {
        Some(Self {
            path: self.real(relative).filter(|it| it.is_dir())?,
            bound: self.bound.clone(),
            label: match relative {
                "" => self.label.clone(),
                _ => format!("{}{relative}/", self.label),
            },
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn read(&self, relative: &str) -> Option<String> {
        let file = File::open(self.real(relative).filter(|it| it.is_file())?);
        let mut bytes = Vec::new();
        file.ok()?.take(MOST_BYTES).read_to_end(&mut bytes).ok()?;
        Some(decode(&bytes).into_owned())
    }

    /// In order.
    pub fn names(&self) -> Vec<String> {
        let entries = self.path.read_dir().into_iter().flatten().flatten();
        let mut names = Vec::from_iter(entries.filter_map(|it| it.file_name().into_string().ok()));
        names.sort();
        names
    }

    /// The folders at a path of this crate's own, in which `*` stands for any one name.
    pub fn matching(&self, pattern: &str) -> Vec<Self> {
        pattern
            .split('/')
            .fold(vec![self.clone()], |folders, part| {
                let step = |it: &Self| match part {
                    "*" => Vec::from_iter(it.names().iter().filter_map(|name| it.at(name))),
                    _ => Vec::from_iter(it.at(part)),
                };
                folders.iter().flat_map(step).collect()
            })
    }

    pub fn found(&self, file: &str, expression: Expression) -> Found {
        Found {
            expression,
            source: format!("{}{file}", self.label),
        }
    }

    /// What the text of a file is.
    pub fn license_file(&self, file: &str) -> Option<Found> {
        let unknown = || Name::unrecognised(&format!("the text of {file}")).into();
        let expression = texts::recognise(&self.read(file)?).unwrap_or_else(unknown);
        Some(self.found(file, expression))
    }

    /// What the files that are named as licences are.
    pub fn license_files(&self) -> Option<Found> {
        let names = self
            .names()
            .into_iter()
            .filter(|it| texts::is_license_file(it));
        let found = names
            .take(MOST_LICENSE_FILES)
            .filter_map(|it| self.license_file(&it));
        let mut found = Vec::from_iter(found);
        // The LGPL is an addition to the GPL, and comes with its text.
        let has = |it: &Found, start| it.expression.to_string().starts_with(start);
        if found.iter().any(|it| has(it, "LGPL")) {
            found.retain(|it| !has(it, "GPL"));
        }
        let source = Vec::from_iter(found.iter().map(|it| &*it.source)).join(", ");
        let expressions = found.into_iter().map(|it| it.expression);
        Some(Found {
            expression: Expression::join(Joint::Unstated, expressions)?,
            source,
        })
    }
}

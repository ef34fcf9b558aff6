//! The graph in other programs' formats.

mod csv;
mod diagrams;
mod graphml;
mod network;
mod scip;
mod selection;

use std::path::Path;

use serde::Serialize;

pub(super) use self::csv::ExportCsv;
pub(super) use self::diagrams::{ExportDot, ExportMermaid};
pub(super) use self::graphml::ExportGraphml;
pub(super) use self::scip::ExportScip;
use crate::answer::{Answer, Page};
use crate::{Failure, replace_file};

/// A document for standard output.
#[derive(Serialize)]
pub(super) struct Printed(pub String);

impl Answer for Printed {
    const IS_DATA: bool = true;

    fn write(&self, page: &mut Page) {
        page.data(&self.0);
    }
}

#[derive(Serialize)]
pub(super) struct Written {
    files: Vec<WrittenFile>,
}

#[derive(Serialize)]
struct WrittenFile {
    file: String,
    bytes: usize,
}

fn unwritable(path: &Path, cause: impl std::fmt::Display) -> Failure {
    Failure::Usage(format!("cannot write {}: {cause}", path.display()))
}

fn write_file(path: &Path, bytes: &[u8]) -> Result<WrittenFile, Failure> {
    let absolute = std::path::absolute(path).map_err(|it| unwritable(path, it))?;
    // Replacing a device or a pipe would remove it.
    if absolute.metadata().is_ok_and(|it| !it.is_file()) {
        return Err(unwritable(path, "it is not a regular file"));
    }
    replace_file(&absolute, bytes).map_err(|it| unwritable(path, it))?;
    Ok(WrittenFile {
        file: path.display().to_string(),
        bytes: bytes.len(),
    })
}

impl Written {
    pub(super) fn file(path: &Path, bytes: &[u8]) -> Result<Self, Failure> {
        Ok(Self {
            files: vec![write_file(path, bytes)?],
        })
    }
}

impl Answer for Written {
    fn write(&self, page: &mut Page) {
        for WrittenFile { file, bytes } in &self.files {
            page.line(format_args!("wrote {file} ({} kB)", bytes.div_ceil(1000)));
        }
    }
}

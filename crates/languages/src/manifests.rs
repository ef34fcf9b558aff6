//! The files that say how a project's imports resolve, and where its programs start.

use callweave_facts::{Lines, SyntaxFault, file_name, folder_of, join_path};
use serde_json::Value;

pub const COMPILATION_DATABASE: &str = "compile_commands.json";

/// Why a manifest cannot be read. The imports that depend on it then look external.
pub fn manifest_fault(path: &str, text: &str) -> Option<SyntaxFault> {
    let json_fault = |text: &str| {
        let error = serde_json::from_str::<serde::de::IgnoredAny>(text).err()?;
        Some((error.line() as u32, "not valid JSON".to_owned()))
    };
    let (line, cause) = match file_name(path) {
        "Cargo.toml" => {
            let error = text.parse::<toml::Table>().err()?;
            let at = error.span().map_or(0, |it| it.start);
            (
                Lines::new(text).line_of(at as u32),
                error.message().to_owned(),
            )
        }
        "package.json" | COMPILATION_DATABASE => json_fault(text)?,
        "tsconfig.json" | "jsconfig.json" if !text.trim().is_empty() => {
            let mut plain = text.to_owned();
            json_strip_comments::strip(&mut plain).ok();
            json_fault(&plain)?
        }
        _ => return None,
    };
    let message = format!("{cause}; imports that rely on this file are not followed");
    Some(SyntaxFault {
        line: line.max(1),
        message,
    })
}

/// Where a manifest says that something starts.
pub struct Entry {
    /// What starts there: `command django-admin`, `library`.
    pub label: String,
    /// Paths or dotted names, likeliest first.
    pub targets: Vec<String>,
}

pub const ENTRY_MANIFESTS: [&str; 3] = ["Cargo.toml", "package.json", "pyproject.toml"];

pub fn entries(path: &str, text: &str) -> Vec<Entry> {
    let (name, folder) = (file_name(path), folder_of(path));
    let manifest: Value = match name {
        "package.json" => serde_json::from_str(text).unwrap_or_default(),
        _ => toml::from_str(text).unwrap_or_default(),
    };
    let named = |pointer: &str| {
        let table = manifest
            .pointer(pointer)
            .and_then(Value::as_object)
            .into_iter()
            .flatten();
        table.filter_map(|(name, value)| Some((format!("command {name}"), value.as_str()?)))
    };
    let single =
        |label: &str, pointer: &str| Some((label.to_owned(), manifest.pointer(pointer)?.as_str()?));
    let entry = |label, targets| Entry { label, targets };
    match name {
        "pyproject.toml" => (named("/project/scripts").chain(named("/tool/poetry/scripts")))
            .map(|(label, target)| entry(label, vec![target.replace(':', ".")]))
            .collect(),
        "package.json" => (named("/bin").chain(single("command", "/bin")))
            .chain(single("library", "/main").or_else(|| single("library", "/exports")))
            .filter_map(|(label, file)| {
                Some(entry(
                    label,
                    crate::javascript::sources_of(folder, &join_path("", file)?),
                ))
            })
            .collect(),
        _ => {
            let root = single("library", "/lib/path").map_or("src/lib.rs", |it| it.1);
            vec![entry(
                "library".to_owned(),
                Vec::from_iter(join_path(folder, root)),
            )]
        }
    }
}

/// What starts at a file by its name alone. `is_nested` says whether a folder above has one of that name.
pub fn is_entry_file(path: &str, is_nested: impl FnOnce() -> bool) -> Option<&'static str> {
    match file_name(path) {
        "__main__.py" => Some("program"),
        "__init__.py" if !is_nested() => Some("library"),
        _ => None,
    }
}

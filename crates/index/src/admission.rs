//! Which of a source's files are indexed.

use callweave_facts::{FileRole, Language, SkipReason, SourceFile, file_name};

/// Git looks as far for a NUL byte.
const SNIFFED_BYTES: usize = 8_000;
/// Below this, one long line is a manifest or a constant rather than a bundle.
const LEAST_MINIFIED_BYTES: usize = 8_192;
/// Written code averages under 60 bytes a line, and tables of data under 200.
const MINIFIED_LINE_BYTES: usize = 500;

/// Most of a notebook is the pictures that it drew.
const NOTEBOOK_FACTOR: u64 = 8;

const SECRET_NAMES: &[&str] = &[
    ".env",
    ".envrc",
    ".netrc",
    "_netrc",
    ".npmrc",
    ".pypirc",
    ".pgpass",
    ".htpasswd",
    ".git-credentials",
    "credentials",
    "credentials.json",
    "secrets.json",
    "secrets.toml",
    "secrets.yaml",
    "secrets.yml",
    "id_rsa",
    "id_dsa",
    "id_ecdsa",
    "id_ed25519",
];
const SECRET_ENDINGS: &[&str] = &[
    "env", "pem", "key", "p12", "pfx", "jks", "keystore", "ppk", "tfstate", "tfvars",
];
/// `.env.example` documents the variables and holds no values.
const TEMPLATE_ENDINGS: &[&str] = &["example", "sample", "template", "dist"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    pub max_file_bytes: u64,
}

impl Limits {
    /// Positions within a file are 32-bit, and a parser needs many times a file's size in memory.
    pub const LARGEST_FILE_BYTES: u64 = 64 << 20;
}

impl Default for Limits {
    fn default() -> Self {
        // The largest files that people write, such as TypeScript's checker, are about 3 MB.
        Self {
            max_file_bytes: 4 << 20,
        }
    }
}

/// Why a file is left out without being opened.
pub(crate) fn by_listing(file: &SourceFile, limits: Limits) -> Option<SkipReason> {
    let name = file_name(&file.path);
    let ending = name.rsplit_once('.').map_or("", |(_, ending)| ending);
    let is_secret = SECRET_NAMES.contains(&name)
        || SECRET_ENDINGS.contains(&ending)
        || (name.starts_with(".env.") && !TEMPLATE_ENDINGS.contains(&ending));
    let is_minified = [".min.js", ".min.mjs", ".min.css", ".js.map", ".css.map"]
        .iter()
        .any(|ending| name.ends_with(ending));
    let most_bytes = match ending {
        "ipynb" => (NOTEBOOK_FACTOR * limits.max_file_bytes).min(Limits::LARGEST_FILE_BYTES),
        _ => limits.max_file_bytes,
    };
    file.skipped
        .or(is_secret.then_some(SkipReason::Secret))
        .or(is_minified.then_some(SkipReason::Minified))
        .or((file.size > most_bytes).then_some(SkipReason::TooLarge))
}

/// Asked of the decoded start of a file, so that UTF-16 is not taken for binary.
pub(crate) fn is_binary(bytes: &[u8]) -> bool {
    callweave_facts::decode(&bytes[..bytes.len().min(SNIFFED_BYTES)]).contains('\0')
}

/// The text whose words are indexed, with its path's. A notebook's long lines are encoded pictures.
pub(crate) fn searchable(path: &str, text: &str, language: Option<Language>) -> String {
    if language != Some(Language::Jupyter) {
        return [path, text].join("\n");
    }
    let lines = text.lines().filter(|it| it.len() < LEAST_MINIFIED_BYTES);
    std::iter::once(path)
        .chain(lines)
        .collect::<Vec<_>>()
        .join("\n")
}

/// Why a text file is left out once it has been read.
pub(crate) fn by_text(
    path: &str,
    text: &str,
    lines: usize,
    language: Option<Language>,
    role: FileRole,
) -> Option<SkipReason> {
    let start = &text[..text.floor_char_boundary(SNIFFED_BYTES)];
    let is_prose = role == FileRole::Document;
    if language.is_none()
        && !is_prose
        && start.contains("-----BEGIN ")
        && start.contains("PRIVATE KEY")
    {
        return Some(SkipReason::Secret);
    }
    let is_bundled =
        matches!(language, None | Some(Language::JavaScript)) && !crate::is_build_record(path);
    let is_dense = text.len() >= LEAST_MINIFIED_BYTES.max(lines * MINIFIED_LINE_BYTES);
    (is_bundled && is_dense && !is_prose).then_some(SkipReason::Minified)
}

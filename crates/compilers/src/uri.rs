//! Between paths and `file:` URIs.

use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~')
    .remove(b':');

pub(crate) fn uri_of(path: &Path) -> String {
    let mut path = path.to_string_lossy().into_owned();
    if cfg!(windows) {
        path = format!("/{}", path.trim_start_matches(r"\\?\").replace('\\', "/"));
    }
    format!("file://{}", utf8_percent_encode(&path, ESCAPED))
}

/// With links followed, if the path is on this machine. `None` for any other scheme.
pub(crate) fn path_of(uri: &str) -> Option<PathBuf> {
    let rest = uri.strip_prefix("file:")?;
    let path = percent_decode_str(rest.strip_prefix("//").unwrap_or(rest))
        .decode_utf8()
        .ok()?;
    let path = Path::new(if cfg!(windows) {
        path.trim_start_matches('/')
    } else {
        &path
    });
    Some(path.canonicalize().unwrap_or_else(|_| path.to_owned()))
}

/// As the index writes it.
pub(crate) fn below(root: &Path, path: &Path) -> Option<String> {
    let parts: Option<Vec<&str>> = path
        .strip_prefix(root)
        .ok()?
        .iter()
        .map(|it| it.to_str())
        .collect();
    Some(parts?.join("/"))
}

//! The places where what looks like a secret is usually made up.

use callweave_facts::{FileRole, file_name, folder_of};

/// Those that a file's role does not already tell.
const FIXTURE_FOLDERS: &[&str] = &[
    "test",
    "fixtures",
    "fixture",
    "test-data",
    "test_data",
    "mocks",
];
/// As in `.env.example`.
const TEMPLATE_PARTS: &[&str] = &["example", "sample", "template", "dist"];

/// What kind of place a file is, if it is one.
pub(super) fn aside(path: &str, role: FileRole) -> Option<&'static str> {
    let mut folders = folder_of(path).split('/');
    let mut parts = file_name(path).split('.').skip(1);
    match role {
        FileRole::Test => Some("a test"),
        FileRole::Example => Some("an example"),
        FileRole::Vendored => Some("vendored code"),
        _ if folders.any(|it| FIXTURE_FOLDERS.contains(&it)) => Some("a test"),
        _ if parts.any(|it| TEMPLATE_PARTS.contains(&it)) => Some("a template"),
        // Keys and lists of requirements are saved under that ending too.
        FileRole::Document if path.ends_with(".txt") && !path.starts_with("doc") => None,
        FileRole::Document => Some("a document"),
        FileRole::Production | FileRole::Generated => None,
    }
}

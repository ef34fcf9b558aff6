//! What a file is for. A role orders and weighs files in answers; it never leaves one out.

use callweave_facts::{Family, FileRole, file_name, folder_of};

use crate::{language_of, support};

const TEST_FOLDERS: &[&str] = &[
    "tests",
    "Tests",
    "__tests__",
    "__mocks__",
    "__fixtures__",
    "testdata",
    "e2e",
    "spec",
    "specs",
];
const EXAMPLE_FOLDERS: &[&str] = &[
    "example",
    "examples",
    "_examples",
    "samples",
    "demo",
    "demos",
    "benches",
    "benchmarks",
];
const VENDORED_FOLDERS: &[&str] = &[
    "vendor",
    "vendored",
    "_vendor",
    "third_party",
    "third-party",
];
const PACKAGE_ROOTS: &[&str] = &["main", "com", "org", "net", "io"];
const DOCUMENT_FOLDERS: &[&str] = &["docs", "doc"];
const DOCUMENT_ENDINGS: &[&str] = &["md", "mdx", "markdown", "rst", "txt", "adoc"];

/// Generators put their notice at the top, after a licence at most.
const NOTICE_BYTES: usize = 1_024;

pub fn role_of(path: &str, text: &str) -> FileRole {
    let language = language_of(path);
    // The folders of a package such as `com.example.demo` say nothing of a role.
    let is_package = |folder: &str| {
        language.is_some_and(|it| it.family() == Family::Jvm) && PACKAGE_ROOTS.contains(&folder)
    };
    let under = |names: &[&str]| {
        let mut folders = folder_of(path).split('/').take_while(|it| !is_package(it));
        folders.any(|folder| names.contains(&folder))
    };
    let ending = file_name(path)
        .rsplit_once('.')
        .map_or("", |(_, ending)| ending);
    if under(VENDORED_FOLDERS) {
        FileRole::Vendored
    } else if under(TEST_FOLDERS)
        || path.starts_with("test/")
        || language.is_some_and(|it| (support(it.family()).is_test_path)(path))
    {
        FileRole::Test
    } else if DOCUMENT_ENDINGS.contains(&ending) || (language.is_none() && under(DOCUMENT_FOLDERS))
    {
        FileRole::Document
    } else if under(EXAMPLE_FOLDERS) || path.starts_with("docs/") {
        FileRole::Example
    } else if is_generated(text) {
        FileRole::Generated
    } else {
        FileRole::Production
    }
}

/// Whether code at `from` is likely to hold values of a type defined at `other`. Tests and examples are
/// used only from their own folder and those below it.
pub(crate) fn is_within_reach(from: &str, other: &str) -> bool {
    let is_apart = |path| matches!(role_of(path, ""), FileRole::Test | FileRole::Example);
    let is_below = || {
        let rest = from.strip_prefix(folder_of(other));
        rest.is_some_and(|rest| rest.starts_with('/') || rest == from)
    };
    !is_apart(other) || (is_below() && is_apart(from))
}

fn is_generated(text: &str) -> bool {
    let top = &text[..text.floor_char_boundary(NOTICE_BYTES)];
    top.contains("@generated")
        || top.contains("GENERATED CODE - DO NOT MODIFY")
        || (top.contains("DO NOT EDIT") && top.contains("enerated"))
}

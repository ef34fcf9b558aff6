//! Java and Kotlin, which share their packages.
//!
//! A method lives in [`Space::VALUE`](callweave_facts::Space), and a variable or a field in `FIELD`, as the two may
//! share a name. A primitive type and its box are one type, named as the box is.

mod customs;
mod java;
mod kotlin;
mod modules;
mod rules;
mod usage;

use callweave_facts::{Language, file_name};

use crate::Support;

/// The name under which a class's constructors are bound.
const CONSTRUCTOR: &str = "<init>";
/// The other name of an interface's one abstract method, which a lambda implements.
const CALL: &str = "<call>";
/// The prelude's type of arrays.
const ARRAY: &str = "Array";

/// What marks a test for JUnit, TestNG, kotlin.test and jqwik.
const TEST_ANNOTATIONS: &[&str] = &[
    "Test",
    "ParameterizedTest",
    "RepeatedTest",
    "TestFactory",
    "TestTemplate",
    "Theory",
    "Property",
];

pub(crate) static SUPPORT: Support = Support {
    extensions: &[
        ("java", Language::Java),
        ("kt", Language::Kotlin),
        ("kts", Language::Kotlin),
    ],
    extract: |path, language, text| match language {
        Language::Kotlin => kotlin::extract(path, text),
        _ => java::extract(path, text),
    },
    rules: || Box::<rules::JvmRules>::default(),
    customs: &customs::CUSTOMS,
    usage: &usage::USAGE,
    most_chained: usize::MAX,
    grammar: |path| {
        if path.ends_with(".java") {
            &java::GRAMMAR
        } else {
            &kotlin::GRAMMAR
        }
    },
    is_test_path,
};

fn is_test_path(path: &str) -> bool {
    match modules::source_set(path) {
        Some((_, set)) if set == "main" || set.ends_with("Main") => false,
        Some((_, set)) if set.starts_with("test") || set.contains("Test") || set == "it" => true,
        _ => file_name(path)
            .rsplit_once('.')
            .is_some_and(|it| it.0.ends_with("Test") || it.0.ends_with("Tests")),
    }
}

//! `dart test` and `flutter test`; and the packages that matter.

use callweave_facts::{FileFacts, Visibility};
use callweave_resolve::Tree;

use super::directives::{PART, PART_OF};
use super::pubspec::{PUBSPEC, Pubspec};
use crate::customs::{
    Command, Customs, Hazard, Plan, TestName, argument, as_pattern, nearest, text_of,
};

pub(super) static CUSTOMS: Customs = Customs {
    checks,
    is_collected: |test, _| test.path.ends_with("_test.dart"),
    is_implicit: |name| {
        matches!(
            name,
            "call" | "toString" | "hashCode" | "noSuchMethod" | "toJson" | "unary-"
        ) || !name.contains(char::is_alphanumeric)
    },
    is_standard: |package| package.is_empty() || package.starts_with("dart/"),
    may_see,
    // Privacy is by library, and not by class.
    guards_members: false,
    is_internal: |facts| facts.path.starts_with("lib/src/") || facts.path.contains("/lib/src/"),
    hazards: &[
        (
            Hazard::Execution,
            "dart/io:Process dart/ffi dart/mirrors process_run",
        ),
        (Hazard::Sql, "sqflite sqlite3 drift postgres mysql1"),
        (
            Hazard::Cryptography,
            "crypto cryptography encrypt pointycastle dart/io:SecurityContext",
        ),
        (
            Hazard::Deletion,
            "dart/io:FileSystemEntity.delete dart/io:FileSystemEntity.deleteSync",
        ),
    ],
    logging: "dart/core:print dart/developer:log flutter:debugPrint logging logger",
    ..Customs::usual(plan)
};

/// A library's parts share its private names.
fn may_see(tree: &dyn Tree, from: &str, home: &str, visibility: Visibility) -> bool {
    let has_parts = |path| {
        let facts = tree.file(path).and_then(|it| tree.facts(it));
        let mut specifiers = facts.into_iter().flat_map(FileFacts::specifiers);
        specifiers.any(|it| it.starts_with(PART) || it.starts_with(PART_OF))
    };
    visibility != Visibility::Private || from == home || (has_parts(from) && has_parts(home))
}

/// The folder of the package around a file, and the program that runs it.
fn package<'p>(tree: &dyn Tree, path: &'p str) -> (&'p str, &'static str) {
    let home = nearest(tree, path, &[PUBSPEC]).unwrap_or_default();
    let mut pubspec = Pubspec::default();
    pubspec.read(&text_of(tree, home, PUBSPEC).unwrap_or_default());
    (
        home,
        if pubspec.uses_flutter {
            "flutter"
        } else {
            "dart"
        },
    )
}

fn plan(tree: &dyn Tree, test: &TestName<'_>) -> Plan {
    let (home, runner) = package(tree, test.path);
    let suite = Command::new(home, runner).with("test");
    // Some of the names are functions'. A title that is computed, or not written in one piece, picks nothing.
    let text = text_of(tree, "", test.path).unwrap_or_default();
    let is_written = |title: &str| {
        ['\'', '"']
            .iter()
            .any(|quote| text.contains(&format!("{quote}{title}{quote}")))
    };
    let mut titles = test.names.iter().rev();
    let title = titles.find(|it| !it.is_empty() && !it.contains(['$', '\\']) && is_written(it));
    Plan {
        runner,
        command: suite.clone().with(argument(home, test.path)),
        suite,
        selector: title.map(|it| as_pattern(it)),
        select: |titles| vec![format!("--name=({})", titles.join("|"))],
    }
}

fn checks(tree: &dyn Tree, path: &str) -> Vec<Command> {
    let (home, runner) = package(tree, path);
    vec![Command::new(home, runner).with("analyze")]
}

//! `swift test` and `xcodebuild`, and the libraries that matter.

use callweave_facts::{Visibility, file_name, folder_of};
use callweave_resolve::Tree;

use super::package::{self, MANIFEST};
use crate::customs::{Command, Customs, Hazard, Plan, TestName, nearest, text_of};
use crate::paths::steps_apart;

pub(super) static CUSTOMS: Customs = Customs {
    checks: |tree, path| {
        Vec::from_iter(
            nearest(tree, path, &[MANIFEST])
                .map(|it| Command::new(it, "swift build --build-tests")),
        )
    },
    set_ups: &["setUp", "setUpWithError", "init"],
    is_implicit: |name| {
        const CALLED: &str = "main deinit body description debugDescription errorDescription hash encode next \
            makeIterator callAsFunction wrappedValue projectedValue subscript appendInterpolation";
        let is_operator = !name.starts_with(|it: char| it.is_alphabetic() || it == '_');
        is_operator || name.starts_with("build") || CALLED.split_whitespace().any(|it| it == name)
    },
    is_standard: |package| {
        matches!(
            package,
            "" | "Swift" | "Foundation" | "Dispatch" | "XCTest" | "Testing"
        )
    },
    may_see: |_, from, home, visibility| visibility != Visibility::Private || from == home,
    guards_members: false,
    hazards: &[
        (Hazard::Execution, ":Process :NSTask :posix_spawn :popen"),
        (Hazard::Sql, ":sqlite3_exec :sqlite3_prepare_v2"),
        (Hazard::Deserialisation, ":NSKeyedUnarchiver"),
        (
            Hazard::Cryptography,
            ":AES :ChaChaPoly :HMAC :SHA256 :Insecure :SecTrustEvaluateWithError",
        ),
        (
            Hazard::Deletion,
            ":FileManager.default.removeItem :FileManager.removeItem",
        ),
    ],
    logging: ":Logger :os_log :NSLog",
    ..Customs::usual(plan)
};

fn plan(tree: &dyn Tree, test: &TestName<'_>) -> Plan {
    let folder = nearest(tree, test.path, &[MANIFEST]);
    let manifest = folder
        .and_then(|it| text_of(tree, it, MANIFEST))
        .unwrap_or_default();
    let targets = package::targets(folder.unwrap_or_default(), &manifest);
    let declared = package::target_of(&targets, test.path).map(|it| it.0.name.clone());
    if declared.is_none()
        && let Some(plan) = xcode_plan(tree, test)
    {
        return plan;
    }
    let module = declared.unwrap_or_else(|| r"\w+".to_owned());
    let names: Vec<String> = test.names.iter().map(|it| pattern(it)).collect();
    let command = Command::new(folder.unwrap_or_default(), "swift test");
    Plan {
        runner: "swift",
        suite: command.clone(),
        command,
        selector: Some(format!(
            r"^{module}\.{}{}",
            names.join("/"),
            if names.is_empty() { "" } else { r"\b" }
        )),
        select: |patterns| {
            patterns
                .into_iter()
                .flat_map(|it| ["--filter".to_owned(), it])
                .collect()
        },
    }
}

/// A name in backticks may hold anything, and keeps them in a test's id.
fn pattern(name: &str) -> String {
    let is_plain = |it: char| it.is_alphanumeric() || it == '_';
    if name.chars().all(is_plain) {
        return name.to_owned();
    }
    format!(
        "`?{}",
        name.replace(|it| !is_plain(it), ".").trim_end_matches('.')
    )
}

/// For the nearest project, whose scheme is taken to have its name.
fn xcode_plan(tree: &dyn Tree, test: &TestName<'_>) -> Option<Plan> {
    let projects = tree
        .files_named("project.pbxproj")
        .into_iter()
        .map(|it| folder_of(tree.path(it)));
    let project = projects.min_by_key(|it| steps_apart(test.path, it))?;
    let scheme = file_name(project).strip_suffix(".xcodeproj")?;
    let command = Command::new(folder_of(project), "xcodebuild test -scheme").with(scheme);
    let target = file_name(package::customary_module(test.path).1);
    Some(Plan {
        runner: "xcodebuild",
        suite: command.clone(),
        command,
        // The two test libraries spell a function differently, so its whole type is run.
        selector: Some(
            [&[target], &test.names[..test.names.len().saturating_sub(1)]]
                .concat()
                .join("/"),
        ),
        select: |names| {
            names
                .iter()
                .map(|it| format!("-only-testing:{it}"))
                .collect()
        },
    })
}

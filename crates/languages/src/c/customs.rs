//! CTest, Bazel, Meson and Make; and the library functions that matter.

use callweave_facts::{folder_of, folders_from};
use callweave_resolve::Tree;

use crate::customs::{Command, Customs, Hazard, Plan, TestName, Unseen, text_of};
use crate::paths::in_folder;

pub(super) static CUSTOMS: Customs = Customs {
    checks,
    set_ups: &["SetUp", "SetUpTestSuite", "SetUpTestCase", "setUp"],
    unseen: Unseen::Macros,
    is_implicit: |name| {
        name == "main"
            || name.starts_with('~')
            || name.starts_with("operator")
            || matches!(name, "begin" | "end")
    },
    is_standard: |package| {
        package.is_empty() || package.starts_with("std") || !package.contains('/')
    },
    is_internal: |facts| {
        !super::is_header(&facts.path)
            && facts
                .path
                .split('/')
                .any(|it| it == "internal" || it == "detail")
    },
    hazards: &[
        (
            Hazard::Execution,
            ":system :popen :execl :execlp :execv :execve :execvp :posix_spawn :dlopen std:system",
        ),
        (
            Hazard::Sql,
            ":sqlite3_exec :sqlite3_prepare_v2 :PQexec :mysql_query",
        ),
        (
            Hazard::Cryptography,
            ":EVP_EncryptInit_ex :EVP_DigestInit_ex :RAND_bytes :SSL_CTX_set_verify",
        ),
        (
            Hazard::Deletion,
            ":unlink :remove :rmdir std:filesystem.remove std:filesystem.remove_all",
        ),
    ],
    logging: ":syslog :spdlog",
    ..Customs::usual(plan)
};

/// The file that marks each tool, and its commands to test and to build.
const TOOLS: [(&str, &str, &str); 5] = [
    (
        "CMakeLists.txt",
        "ctest --test-dir build --output-on-failure",
        "cmake --build build",
    ),
    ("MODULE.bazel", "bazel test //...", "bazel build //..."),
    ("WORKSPACE", "bazel test //...", "bazel build //..."),
    (
        "meson.build",
        "meson test -C build",
        "meson compile -C build",
    ),
    ("Makefile", "make check", "make"),
];

/// The outermost folder with a build file, as those below it are its parts.
fn build<'p>(
    tree: &dyn Tree,
    path: &'p str,
) -> Option<(&'p str, (&'static str, &'static str, &'static str))> {
    let tool_in = |folder| {
        Some((
            folder,
            *TOOLS
                .iter()
                .find(|it| tree.file(&in_folder(folder, it.0)).is_some())?,
        ))
    };
    folders_from(folder_of(path)).filter_map(tool_in).last()
}

fn plan(tree: &dyn Tree, test: &TestName<'_>) -> Plan {
    let (home, (file, words, _)) = build(tree, test.path).unwrap_or(("", TOOLS[4]));
    let texts = || folders_from(folder_of(test.path)).filter_map(|it| text_of(tree, it, file));
    let has_test_target =
        file == "Makefile" && texts().any(|it| it.contains("\ntest:") && !it.contains("\ncheck:"));
    let suite = Command::new(home, if has_test_target { "make test" } else { words });
    // CTest knows a GoogleTest case by name only if the build has listed them.
    let knows_cases =
        texts().any(|it| it.contains("gtest_discover_tests") || it.contains("gtest_add_tests"));
    Plan {
        runner: words.split(' ').next().unwrap_or(words),
        command: suite.clone(),
        suite,
        selector: (knows_cases && test.names.len() == 2).then(|| test.names.join("(/[^.]*)?\\.")),
        select: |names| {
            vec![
                "-R".to_owned(),
                format!("(^|/)({})($|[/<])", names.join("|")),
            ]
        },
    }
}

fn checks(tree: &dyn Tree, path: &str) -> Vec<Command> {
    Vec::from_iter(build(tree, path).map(|(home, tool)| Command::new(home, tool.2)))
}

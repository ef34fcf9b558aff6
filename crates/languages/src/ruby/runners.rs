//! The commands that run RSpec, Minitest and Rails's tests.

use callweave_facts::{Definition, DefinitionFlags, DefinitionKind, folder_of, folders_from};
use callweave_resolve::Tree;

use crate::customs::{Command, Plan, TestName, argument, nearest, text_of};
use crate::paths::in_folder;

/// Through Bundler, if a Gemfile is in the folder or above it.
pub(super) fn bundled(tree: &dyn Tree, folder: &str, words: &str) -> Command {
    match nearest(tree, &in_folder(folder, "Gemfile"), &["Gemfile"]) {
        Some(_) => Command::new(folder, &format!("bundle exec {words}")),
        None => Command::new(folder, words),
    }
}

/// The folder that holds the file's `spec` or `test` folder, with that one's name.
fn home<'p>(tree: &dyn Tree, path: &'p str) -> (&'p str, &'p str) {
    let package = nearest(tree, path, &["Gemfile", ".rspec", "Rakefile"]).unwrap_or_default();
    let suites = folders_from(folder_of(path))
        .filter(|it| it.len() > package.len())
        .map(|it| it.rsplit_once('/').unwrap_or(("", it)))
        .filter(|it| matches!(it.1, "spec" | "test" | "tests"));
    suites.last().unwrap_or((package, "test"))
}

/// The tests that have these names. Titles may repeat.
fn tests_named<'t>(tree: &'t dyn Tree, test: &TestName<'_>) -> Vec<&'t Definition> {
    let Some(facts) = tree.file(test.path).and_then(|it| tree.facts(it)) else {
        return Vec::new();
    };
    let named = facts.symbols().filter(|(id, it)| {
        test.names
            .last()
            .is_some_and(|name| facts.spells(it.name, name))
            && facts.name_path(*id) == test.names
    });
    named
        .map(|it| it.1)
        .filter(|it| it.flags.contains(DefinitionFlags::TEST))
        .collect()
}

pub(super) fn plan(tree: &dyn Tree, test: &TestName<'_>) -> Plan {
    let (folder, suite) = home(tree, test.path);
    let (file, tests) = (argument(folder, test.path), tests_named(tree, test));
    let mentions = |path: &str, word| text_of(tree, "", path).is_some_and(|it| it.contains(word));
    let helper = in_folder(folder, "spec/spec_helper.rb");
    let is_minitest = [test.path, &helper]
        .iter()
        .any(|it| mentions(it, "minitest/"));
    let at_lines = |file: &str| {
        let lines: String = tests.iter().map(|it| format!(":{}", it.line)).collect();
        Some(format!("{file}{lines}"))
    };
    if (suite == "spec" || test.path.ends_with("_spec.rb")) && !is_minitest {
        let command = bundled(tree, folder, "rspec");
        return Plan {
            runner: "rspec",
            suite: command.clone(),
            command,
            selector: at_lines(&file),
            select: |it| it,
        };
    }
    let is_group = tests.iter().any(|it| it.members.is_some());
    if tree.file(&in_folder(folder, "bin/rails")).is_some() {
        let command = Command::new(folder, "bin/rails test");
        let selector = if is_group {
            Some(file)
        } else {
            at_lines(&file)
        };
        return Plan {
            runner: "rails",
            suite: command.clone(),
            command,
            selector,
            select: |it| it,
        };
    }
    let text = text_of(tree, "", test.path).unwrap_or_default();
    let is_spelled = |it: &&Definition| {
        it.kind != DefinitionKind::TestCase || has_written_title(it.header.of(&text))
    };
    let name = test
        .names
        .last()
        .zip(tests.first())
        .filter(|_| !is_group && tests.iter().all(is_spelled));
    Plan {
        runner: "minitest",
        suite: bundled(tree, folder, "rake test"),
        command: bundled(tree, folder, &format!("ruby -Ilib -I{suite}")).with(file),
        selector: name
            .and_then(|(name, it)| name_pattern(name, it.kind == DefinitionKind::TestCase)),
        select: |names| vec!["-n".to_owned(), format!("/{}/", names.join("|"))],
    }
}

/// Otherwise the test has no title, or one that is worked out when it runs.
fn has_written_title(header: &str) -> bool {
    let rest = header
        .trim_start_matches(char::is_alphabetic)
        .trim_start_matches([' ', '(']);
    let mut letters = rest.chars();
    let after = letters
        .next()
        .filter(|it| matches!(it, '"' | '\''))
        .and_then(|quote| letters.as_str().split_once(quote));
    after.is_some_and(|it| it.1.trim_matches([' ', ')']).is_empty())
}

/// A pattern for a test's method. A title gives `test_0001_a title` in a spec, and `test_a_title` in Rails.
fn name_pattern(name: &str, is_title: bool) -> Option<String> {
    if name.contains("#{") || name.contains('\\') {
        return None;
    }
    let pieces = name.split(|it: char| !it.is_ascii_alphanumeric() && it != '_');
    let pieces: Vec<&str> = pieces.filter(|it| !it.is_empty()).collect();
    match is_title {
        true => (!pieces.is_empty()).then(|| pieces.join(".+")),
        false if pieces == [name] => Some(format!("^{name}$")),
        false => Some(pieces.join(".+")),
    }
}

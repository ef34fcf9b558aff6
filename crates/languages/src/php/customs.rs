//! PHPUnit, Pest and Composer, and the functions that matter.

use callweave_facts::{DefinitionFlags, DefinitionKind, file_name, folder_of, folders_from};
use callweave_resolve::Tree;
use serde_json::Value;

use super::composer::MANIFEST;
use crate::customs::{
    Command, Customs, Hazard, Plan, TestName, argument, as_pattern, nearest, text_of,
};
use crate::paths::in_folder;

const PHPUNIT_SETTINGS: &[&str] = &["phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml"];
/// Each package with its program. Pest runs PHPUnit's tests too, and PHPUnit refuses Pest's.
const RUNNERS: &[(&str, &str)] = &[
    ("pestphp/pest", "pest"),
    ("phpunit/phpunit", "phpunit"),
    ("symfony/phpunit-bridge", "simple-phpunit"),
];
/// Each package with its command.
const ANALYSERS: &[(&str, &str)] = &[
    ("phpstan/phpstan", "phpstan analyse"),
    ("vimeo/psalm", "psalm"),
];

pub(super) static CUSTOMS: Customs = Customs {
    checks,
    set_ups: &["setUp", "setUpBeforeClass"],
    is_implicit: |name| {
        const CALLED: &str = "count current key next rewind valid getIterator offsetExists offsetGet offsetSet \
            offsetUnset jsonSerialize";
        name.starts_with("__") || CALLED.split_whitespace().any(|it| it == name)
    },
    is_standard: |package| matches!(package, "" | "php"),
    hazards: &[
        (
            Hazard::Execution,
            ":eval :exec :system :shell_exec :passthru :popen :proc_open :pcntl_exec Symfony.Component.Process",
        ),
        (
            Hazard::Sql,
            ":PDO :mysqli :mysqli_query :pg_query :SQLite3 Doctrine.DBAL Illuminate.Support.Facades:DB",
        ),
        (
            Hazard::Deserialisation,
            ":unserialize :yaml_parse :simplexml_load_string",
        ),
        (
            Hazard::Cryptography,
            ":hash :hash_hmac :md5 :sha1 :crypt :password_hash :password_verify :openssl_encrypt :openssl_decrypt :random_bytes",
        ),
        (Hazard::Deletion, ":unlink :rmdir"),
    ],
    logging: "Psr.Log Monolog Illuminate.Support.Facades:Log :error_log :syslog",
    ..Customs::usual(plan)
};

/// The manifest of the project whose programs are run.
struct Package(Value);

impl Package {
    fn read(tree: &dyn Tree, folder: &str) -> Self {
        let text = text_of(tree, folder, MANIFEST).unwrap_or_default();
        Self(serde_json::from_str(&text).unwrap_or_default())
    }

    fn requires(&self, package: &str) -> bool {
        (["require", "require-dev"].iter()).any(|it| !self.0[it][package].is_null())
    }

    fn program(&self, name: &str) -> String {
        let setting = |name: &str| self.0["config"][name].as_str();
        let vendor = in_folder(setting("vendor-dir").unwrap_or("vendor"), "bin");
        in_folder(
            setting("bin-dir").unwrap_or(&vendor).trim_end_matches('/'),
            name,
        )
    }

    fn runner(&self) -> Option<&'static str> {
        RUNNERS.iter().find(|it| self.requires(it.0)).map(|it| it.1)
    }
}

fn plan(tree: &dyn Tree, test: &TestName<'_>) -> Plan {
    // In a repository of several packages, the top one often has the runner for all.
    let folder = folders_from(folder_of(test.path))
        .find(|it| Package::read(tree, it).runner().is_some())
        .or_else(|| nearest(tree, test.path, PHPUNIT_SETTINGS))
        .or_else(|| nearest(tree, test.path, &[MANIFEST]))
        .unwrap_or_default();
    let package = Package::read(tree, folder);
    let facts = tree.file(test.path).and_then(|it| tree.facts(it));
    let definitions = facts.map_or(&[][..], |it| &it.definitions);
    let is_pest = definitions
        .iter()
        .any(|it| it.kind == DefinitionKind::TestCase);
    let runner = if is_pest {
        Some("pest")
    } else {
        package.runner()
    };
    let program = Command {
        folder: folder.to_owned(),
        words: vec![runner.map_or("phpunit".to_owned(), |it| package.program(it))],
    };
    let has_settings =
        (PHPUNIT_SETTINGS.iter()).any(|it| tree.file(&in_folder(folder, it)).is_some());
    // The tests of an abstract class or a trait run under the names of other classes.
    let is_inherited = definitions.iter().any(|it| {
        let is_base =
            it.flags.contains(DefinitionFlags::ABSTRACT) || it.kind == DefinitionKind::Trait;
        let name = facts.map(|facts| &facts[it.name]);
        is_base && name == test.names.first().copied().or(Some(stem(test.path)))
    });
    let suite = match has_settings {
        true => program.clone(),
        false => program.clone().with(tests_folder(folder, test.path)),
    };
    let names_file = is_pest || (!has_settings && !is_inherited);
    let selector = match test.names[..] {
        [.., title] if is_pest => Some(as_pattern(title).replace('/', r"\/")),
        [_, .., method] if is_inherited => Some(format!("::{}", whole_word(method))),
        [.., class, method] => Some(format!("\\b{class}::{}", whole_word(method))),
        _ if names_file || is_inherited => None,
        _ => Some(format!("\\b{}::", as_pattern(stem(test.path)))),
    };
    Plan {
        runner: if runner == Some("pest") {
            "pest"
        } else {
            "phpunit"
        },
        command: match names_file {
            true => program.with(argument(folder, test.path)),
            false => suite.clone(),
        },
        suite,
        selector,
        select: |patterns| vec!["--filter".to_owned(), format!("/{}/", patterns.join("|"))],
    }
}

fn stem(path: &str) -> &str {
    file_name(path).trim_end_matches(".php")
}

/// The outermost folder around a test, within its package.
fn tests_folder(package: &str, path: &str) -> String {
    let folders = folders_from(folder_of(path)).take_while(|it| it.len() > package.len());
    folders
        .last()
        .map_or(".".to_owned(), |it| argument(package, it))
}

/// The runner's patterns match bytes, so only an ASCII letter ends a word.
fn whole_word(name: &str) -> String {
    let end = if name.ends_with(|it: char| it.is_ascii()) {
        "\\b"
    } else {
        ""
    };
    format!("{name}{end}")
}

fn checks(tree: &dyn Tree, path: &str) -> Vec<Command> {
    let Some(folder) = nearest(tree, path, &[MANIFEST]) else {
        return Vec::new();
    };
    let package = Package::read(tree, folder);
    let required = ANALYSERS.iter().filter(|it| package.requires(it.0));
    required
        .map(|it| Command::new(folder, &package.program(it.1)))
        .collect()
}

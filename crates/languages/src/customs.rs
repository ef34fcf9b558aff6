//! What a family's projects do by custom rather than by the language's rules: how tests are run, what is
//! private, and which libraries do what.

use std::sync::Arc;

use callweave_facts::{DefinitionId, FileFacts, Language, Visibility, folder_of, folders_from};
use callweave_resolve::{Outside, Tree};

use crate::paths::in_folder;

pub struct Customs {
    /// How one test, or a file of them, is run.
    pub plan: fn(&dyn Tree, &TestName<'_>) -> Plan,
    /// The commands that build and lint the package around a file.
    pub checks: fn(&dyn Tree, path: &str) -> Vec<Command>,
    /// Whether the usual runner picks up a test under this name. `has_bases` is said of its class.
    pub is_collected: fn(&TestName<'_>, has_bases: bool) -> bool,
    /// The functions that run before each test beside or below them.
    pub set_ups: &'static [&'static str],
    /// If tests get a function's result by naming it as a parameter: whether those in the files below its
    /// folder do too.
    pub fixture: fn(&FileFacts, DefinitionId) -> Option<bool>,
    pub unseen: Unseen,
    /// Whether one call's several results may be another's several arguments.
    pub spreads_results: bool,
    /// Whether the language or its library calls a method of this name, with no call in the source.
    pub is_implicit: fn(name: &str) -> bool,
    /// Whether a call or an override with too few or too many parameters is an error.
    pub checks_arity: fn(Language) -> bool,
    /// Whether a package comes with the language.
    pub is_standard: fn(package: &str) -> bool,
    /// Whether every file has this name, although the library model may lack it.
    pub is_predefined: fn(name: &str) -> bool,
    /// Whether code in one file may use what another gives this visibility, as far as paths decide that.
    pub may_see: fn(&dyn Tree, from: &str, home: &str, Visibility) -> bool,
    /// Whether a member that is not public is hidden from all but its class, or its subclasses.
    pub guards_members: bool,
    /// Whether such a member, if it is not private either, is open to other classes' code after all. `head` is its
    /// declaration up to the body.
    pub opens_member: fn(Language, head: &str, is_same_package: bool) -> bool,
    /// Whether the public names in a file are still not for other projects.
    pub is_internal: fn(&FileFacts) -> bool,
    /// Each list is of [patterns](matches).
    pub hazards: &'static [(Hazard, &'static str)],
    pub logging: &'static str,
    /// What makes an error, besides the types that are named as errors.
    pub errors: &'static str,
}

impl Customs {
    /// What most compiled languages have, for struct update syntax. `plan` says how a test is run.
    pub(crate) const fn usual(plan: fn(&dyn Tree, &TestName<'_>) -> Plan) -> Self {
        Self {
            plan,
            checks: |_, _| Vec::new(),
            is_collected: |_, _| true,
            set_ups: &[],
            fixture: |_, _| None,
            unseen: Unseen::Nothing,
            spreads_results: false,
            is_implicit: |_| false,
            checks_arity: |_| true,
            is_standard: str::is_empty,
            is_predefined: |_| false,
            may_see: |_, _, _, _| true,
            guards_members: true,
            opens_member: |_, head, _| lists(head, "internal"),
            is_internal: |_| false,
            hazards: &[],
            logging: "",
            errors: "",
        }
    }
}

/// Where a name that is defined nowhere in sight may come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unseen {
    Nothing,
    /// The host or the test runner.
    Globals,
    Macros,
}

/// An operation whose misuse does harm beyond a wrong result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hazard {
    Execution,
    Sql,
    Deserialisation,
    Cryptography,
    Deletion,
}

/// Whether any of some patterns, separated by spaces, covers an outside name. A pattern is `package` or
/// `package:name`, and covers what lies below it too.
pub fn matches(patterns: &str, outside: &Outside) -> bool {
    let covers = |whole: &str, start: &str, separator: char| {
        let rest = whole.strip_prefix(start);
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(separator))
    };
    patterns.split_whitespace().any(|pattern| {
        let (package, name) = pattern.split_once(':').unwrap_or((pattern, ""));
        covers(&outside.package, package, '/')
            && (name.is_empty() || covers(&outside.name, name, '.'))
    })
}

pub struct TestName<'a> {
    pub path: &'a str,
    /// Outermost first. Empty for the whole file.
    pub names: Vec<&'a str>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Command {
    /// Where it is run; the root is the empty string.
    pub folder: String,
    pub words: Vec<String>,
}

impl Command {
    /// `words` are separated by spaces.
    pub(crate) fn new(folder: &str, words: &str) -> Self {
        Self {
            folder: folder.to_owned(),
            words: words.split(' ').map(str::to_owned).collect(),
        }
    }

    pub(crate) fn with(mut self, word: impl Into<String>) -> Self {
        self.words.push(word.into());
        self
    }
}

/// Tests whose plans have the same `command` are run together.
pub struct Plan {
    pub runner: &'static str,
    /// Runs every test of the package.
    pub suite: Command,
    pub command: Command,
    /// What picks this test among those that `command` runs. `None` if it has to run them all.
    pub selector: Option<String>,
    /// The words that follow `command`, for some selectors.
    pub select: fn(Vec<String>) -> Vec<String>,
}

/// Whether a list of words, parted by spaces, has this one.
pub(crate) fn lists(words: &str, word: &str) -> bool {
    words.split_ascii_whitespace().any(|it| it == word)
}

pub(crate) fn text_of(tree: &dyn Tree, folder: &str, name: &str) -> Option<Arc<str>> {
    tree.text(tree.file(&in_folder(folder, name))?)
}

/// The nearest folder around a file that holds a file of one of these names.
pub(crate) fn nearest<'p>(tree: &dyn Tree, path: &'p str, names: &[&str]) -> Option<&'p str> {
    folders_from(folder_of(path)).find(|folder| {
        names
            .iter()
            .any(|it| tree.file(&in_folder(folder, it)).is_some())
    })
}

/// A path as an argument of a command that is run in a folder around it. It is never taken for an option.
pub(crate) fn argument(folder: &str, path: &str) -> String {
    match path[folder.len()..].trim_start_matches('/') {
        path if path.starts_with(['-', '@']) => format!("./{path}"),
        path => path.to_owned(),
    }
}

/// A regular expression for just this text. Nothing more is escaped than every runner's dialect allows.
pub(crate) fn as_pattern(text: &str) -> String {
    let escape = |it: char| r"\^$.*+?()[]{}|".contains(it).then_some('\\');
    text.chars()
        .flat_map(|it| escape(it).into_iter().chain([it]))
        .collect()
}

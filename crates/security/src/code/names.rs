//! How a rule names what is called.

use callweave_resolve::Outside;
use serde::Deserialize;

/// The packages of what every file has without an import.
const GLOBAL_PACKAGES: [&str; 7] = [
    "",
    "builtins",
    "environment",
    "globalThis",
    "ruby",
    "java.lang",
    "php",
];

/// Names with spaces between them, each in one of these forms:
///
/// - `subprocess.run`: the whole name, from its package. A global has no package.
/// - `File.read`: with a capital first, the end of a name, as a class is written without its namespace.
/// - `.execute`: that method of anything, unless it is proven to be the project's own.
///
/// `*` stands for any text, and `{a,b}` for either.
#[derive(Default, Deserialize)]
#[serde(from = "String")]
pub(super) struct Names(Vec<String>);

/// What a call may be of.
#[derive(Default)]
pub(super) struct Called {
    /// As the resolver has it, and as the code builds it up.
    pub names: Vec<String>,
    /// Its module's path and its name, if it is surely the project's own.
    pub own: Option<String>,
    pub is_method: bool,
}

impl From<String> for Names {
    fn from(text: String) -> Self {
        Self(
            text.split_whitespace()
                .flat_map(expanded)
                .map(|it| dotted(&it))
                .collect(),
        )
    }
}

impl From<&str> for Names {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

/// A name with many braces would stand for more names than there is memory for.
const MOST_EXPANDED: usize = 500;

fn expanded(name: &str) -> Vec<String> {
    let (mut all, mut rest) = (vec![String::new()], name);
    while let Some((before, (choices, after))) = rest
        .split_once('{')
        .and_then(|it| Some((it.0, it.1.split_once('}')?)))
    {
        let longer = all.iter().flat_map(|start| {
            choices
                .split(',')
                .map(move |it| format!("{start}{before}{it}"))
        });
        (all, rest) = (longer.take(MOST_EXPANDED).collect(), after);
    }
    all.into_iter().map(|it| it + rest).collect()
}

pub(super) fn dotted(name: &str) -> String {
    name.replace("::", ".").replace(['/', '\\'], ".")
}

/// `written` is the name at the call, which is all that is known of what a JavaScript host provides.
pub(super) fn whole_name(Outside { package, name }: &Outside, written: &str) -> String {
    let package = package.trim_start_matches("node:");
    match (
        GLOBAL_PACKAGES.contains(&package),
        name.strip_prefix("default.").unwrap_or(name),
    ) {
        (true, "") => dotted(written),
        (true, name) => dotted(name),
        (false, "" | "default") => dotted(package),
        (false, name) => dotted(&format!("{package}.{name}")),
    }
}

pub(super) fn leaf(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}

fn fits(pattern: &str, name: &str) -> bool {
    let mut pieces = pattern.split('*');
    let (Some(rest), Some(last)) = (
        name.strip_prefix(pieces.next().unwrap_or_default()),
        pieces.next_back(),
    ) else {
        return pattern == name;
    };
    let rest = pieces.try_fold(rest, |rest, piece| Some(rest.split_once(piece)?.1));
    rest.is_some_and(|it| it.ends_with(last))
}

impl Names {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|it| &**it)
    }

    pub fn has_word(&self, word: &str) -> bool {
        self.iter().any(|it| fits(it, word))
    }

    pub fn covers(&self, called: &Called) -> bool {
        self.iter()
            .any(|pattern| match (&called.own, pattern.strip_prefix('.')) {
                (Some(own), method) => {
                    method.is_none()
                        && !pattern.starts_with('*')
                        && (fits(pattern, own)
                            || own.strip_prefix("src.").is_some_and(|it| fits(pattern, it)))
                }
                (None, Some(method)) => {
                    called.is_method
                        && called
                            .names
                            .iter()
                            .any(|it| ends(it).any(|it| fits(method, it)))
                }
                (None, None) if pattern.starts_with(char::is_uppercase) => called
                    .names
                    .iter()
                    .any(|it| ends(it).any(|it| fits(pattern, it))),
                (None, None) => called.names.iter().any(|it| fits(pattern, it)),
            })
    }
}

/// A name, and each end of it that follows a dot.
fn ends(name: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(name), |it| Some(it.split_once('.')?.1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_form_covers_what_it_says() {
        let covers = |names: &str, name: &str| {
            let called = Called {
                names: vec![name.to_owned()],
                own: None,
                is_method: true,
            };
            Names::from(names).covers(&called)
        };
        assert!(covers("os/exec.{Command,Run}", "os.exec.Command") && !covers("exec", "os.exec"));
        assert!(covers("File.read", "java.io.File.read") && !covers("File.read", "ZipFile.read"));
        assert!(covers(".execute", "db.cursor.execute") && !covers(".execute", "db.preexecute"));
        assert!(covers("fs.*read*", "fs.promises.readFile") && !covers("a*a", "a"));
    }
}

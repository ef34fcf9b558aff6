//! Variables outside code: in `.env` files, scripts, configuration and docs.

use callweave_facts::{FileId, FileRole};
use callweave_impact::whole_words;
use callweave_index::Text;

use super::{Access, Occurrence};
use crate::Library;
use crate::readers::{exported_on, is_upper_name};

/// What stands before a name where it is put in, how that is shown, and whether it can be nothing but a variable.
const EXPANSIONS: [(&str, &str, bool); 11] = [
    ("$env:", "$env:…", true),
    ("${", "${…}", true),
    ("$(", "$(…)", false),
    ("$", "$…", true),
    (" env.", "env.…", true),
    ("{env.", "env.…", true),
    ("(env.", "env.…", true),
    ("%env(", "%env(…)%", true),
    ("ENV[", "ENV[…]", true),
    ("ENV.fetch(", "ENV.fetch", true),
    ("env(", "env", false),
];

/// `NAME = value` in a format that is not read, which alone does not show that the name is a variable's.
pub(super) const ASSIGNMENT: &str = "assignment";
/// What gives a command or a unit the `NAME=value` that follows.
const ASSIGNERS: [&str; 6] = ["-e ", "--env ", "env ", "Environment=", "run: ", "RUN "];

pub(super) fn in_dotenv(file: FileId, text: &str, name: &str) -> Vec<Occurrence> {
    let (mut found, mut open_quote) = (Vec::new(), None);
    let lines = text.lines().zip(1..);
    for (text, line) in lines.flat_map(|(text, line)| text.split('\r').map(move |it| (it, line))) {
        if let Some(quote) = open_quote {
            open_quote = Some(quote).filter(|&it| !text.contains(it));
            continue;
        }
        let assignment = text
            .split_once('=')
            .filter(|it| !it.0.trim_start().starts_with('#'));
        let Some((key, value)) = assignment else {
            continue;
        };
        if key.trim().trim_start_matches("export ").trim() == name {
            found.push(Occurrence::new(file, line, Access::Set, true, ".env"));
        }
        let expansions = whole_words(value, name).filter_map(|at| expansion(&value[..at]));
        found.extend(expansions.map(|(means, is_certain)| {
            Occurrence::new(file, line, Access::Read, is_certain, means)
        }));
        let value = value.trim();
        open_quote = value
            .chars()
            .next()
            .filter(|&it| "\"'".contains(it) && !value[1..].contains(it));
    }
    found
}

/// A name that a script assigns, without exporting it or taking it from outside, is the script's own.
pub(super) fn in_script(file: FileId, text: &Text, name: &str) -> Vec<Occurrence> {
    let (mut found, mut is_own) = (Vec::new(), false);
    for (line, code, at) in places(text, name).filter(|it| !is_comment(it.1)) {
        let (before, after) = (&code[..at], &code[at + name.len()..]);
        if let Some((means, is_certain)) = expansion(before).filter(|it| it.0 != "$(…)") {
            found.push(Occurrence::new(file, line, Access::Read, is_certain, means));
        } else if let Some((_, means)) = exported_on(code).into_iter().find(|it| it.0 == name) {
            found.push(Occurrence::new(file, line, Access::Set, true, means));
        } else if let Some(value) = after.strip_prefix('=') {
            let is_local = ["local", "readonly", "declare"]
                .iter()
                .any(|it| before.contains(it));
            if !is_local && precedes_command(value) {
                found.push(Occurrence::new(
                    file,
                    line,
                    Access::Set,
                    true,
                    "for one command",
                ));
            } else {
                is_own |= found.is_empty() && whole_words(value, name).next().is_none();
            }
        }
    }
    if is_own && found.iter().all(|it| it.access == Access::Read) {
        found.clear();
    }
    found
}

/// Whether a command follows the value that some text starts with.
fn precedes_command(text: &str) -> bool {
    let rest = match text.chars().next() {
        Some(quote @ ('"' | '\'')) => text[1..].split_once(quote).map_or("", |it| it.1),
        _ => text.trim_start_matches(|it: char| !it.is_whitespace() && !"(`;{".contains(it)),
    };
    rest.starts_with(' ')
        && rest
            .trim_start()
            .starts_with(|it: char| it.is_alphabetic() || "./\\$".contains(it))
}

pub(super) fn in_document(
    library: &Library<'_>,
    file: FileId,
    text: &Text,
    name: &str,
) -> Vec<Occurrence> {
    let places = places(text, name);
    let format = library.format(file);
    if library.is_prose(file)
        || format.is_none() && library.graph.files()[file].role == FileRole::Document
    {
        return places
            .map(|it| Occurrence::new(file, it.0, Access::Named, false, ""))
            .collect();
    }
    let settings = library
        .document(file)
        .map_or(&[][..], |it| &it.settings)
        .iter();
    let mut found: Vec<Occurrence> = (settings.filter(|it| it.name == name))
        .map(|it| Occurrence::new(file, it.line, Access::Set, it.is_certain, &it.means))
        .collect();
    let set_lines: Vec<u32> = found.iter().map(|it| it.line).collect();
    for (line, code, at) in places.filter(|it| !is_comment(it.1)) {
        let (before, after) = (&code[..at], &code[at + name.len()..]);
        let is_assigned =
            after.trim_start().starts_with('=') && !after.trim_start().starts_with("==");
        let is_handed = ASSIGNERS
            .iter()
            .any(|it| before.trim_end_matches(['"', '\'']).ends_with(it));
        let is_first = before.trim_matches([' ', '\t', '-']).is_empty();
        let (access, is_certain, means) = match expansion(before) {
            Some((means, is_certain)) => (Access::Read, is_certain && format.is_some(), means),
            None if set_lines.binary_search(&line).is_ok() || !is_upper_name(name) => continue,
            None if before.trim_end().ends_with("export") => (Access::Set, true, "export"),
            None if is_assigned && is_handed => (Access::Set, false, "for one command"),
            None if is_assigned && is_first => (Access::Set, false, ASSIGNMENT),
            None => (Access::Named, false, ""),
        };
        found.push(Occurrence::new(file, line, access, is_certain, means));
    }
    found
}

/// Each line that holds a name, with its text and the name's offset in that.
fn places<'t>(text: &'t Text, name: &'t str) -> impl Iterator<Item = (u32, &'t str, usize)> {
    /// A line that repeats a name more often is data.
    const MOST_TO_A_LINE: usize = 16;
    let lines = text
        .as_str()
        .lines()
        .zip(1..)
        .filter(move |it| it.0.contains(name));
    lines.flat_map(move |(code, line)| {
        whole_words(code, name)
            .take(MOST_TO_A_LINE)
            .map(move |at| (line, code, at))
    })
}

fn is_comment(line: &str) -> bool {
    line.trim_start().starts_with('#')
}

fn expansion(before: &str) -> Option<(&'static str, bool)> {
    // Symfony puts processors before the name, as in `%env(int:PORT)%`.
    let processed = before
        .rfind("%env(")
        .filter(|&it| !before[it..].contains(')'));
    let unquoted = processed.map_or(before.trim_end_matches(['"', '\'']), |it| {
        &before[..it + "%env(".len()]
    });
    let fits = |opening: &str| {
        if opening.contains('$') {
            before.ends_with(opening)
        } else {
            unquoted.ends_with(opening)
        }
    };
    EXPANSIONS
        .iter()
        .find(|it| fits(it.0))
        .map(|it| (it.1, it.2))
}

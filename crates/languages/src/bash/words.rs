//! What a word expands to, as far as the script itself says.
//!
//! A value is a string in which [`ROOT`] stands for the repository's folder, and [`UNKNOWN`] for any text.

use callweave_facts::folder_of;

use super::Extractor;
use crate::syntax::Node;

pub(super) const ROOT: &str = "\u{1}";
pub(super) const UNKNOWN: &str = "\u{2}";

/// The longest of the idioms for a script's folder nests about ten deep.
const MOST_DEPTH: u32 = 24;
/// No path is longer, and a variable that is doubled on each line must not grow without end.
const MOST_BYTES: usize = 512;

fn dirname(path: &str) -> String {
    match path.trim_end_matches('/').rsplit_once('/') {
        Some((folder, last)) if !last.contains(UNKNOWN) && !matches!(last, "." | "..") => {
            folder.to_owned()
        }
        _ if path.starts_with(ROOT) && !path.contains(UNKNOWN) => format!("{path}/.."),
        _ => UNKNOWN.to_owned(),
    }
}

/// A command's arguments that are not options.
pub(super) fn operands(command: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    command
        .fields("argument")
        .filter(|it| !it.text().starts_with('-'))
}

impl Extractor {
    pub(super) fn value(&self, word: Node<'_>) -> String {
        self.expand(word, MOST_DEPTH)
    }

    /// A path, from the root if the working folder is known.
    pub(super) fn anchored(&self, path: String) -> String {
        match &self.folder {
            Some(folder)
                if !path.starts_with(['/', '~'])
                    && !path.starts_with(ROOT)
                    && !path.starts_with(UNKNOWN)
                    && folder.len() < MOST_BYTES =>
            {
                format!("{folder}/{path}")
            }
            _ => path,
        }
    }

    pub(super) fn own_folder(&self) -> String {
        format!("{ROOT}/{}", folder_of(&self.out.facts().path))
    }

    fn expand(&self, word: Node<'_>, depth: u32) -> String {
        let value = depth.checked_sub(1).and_then(|depth| match word.kind() {
            "word" | "number" | "string_content" => Some(word.text().replace('\\', "")),
            "raw_string" => Some(word.text().trim_matches('\'').to_owned()),
            "string" | "concatenation" | "command_name" => {
                Some(word.children().map(|it| self.expand(it, depth)).collect())
            }
            "simple_expansion" => self.held(word.children().next()?.text()),
            "expansion" => self.expansion(word, depth),
            "command_substitution" => self.output(word, &mut None, depth),
            _ => None,
        });
        value
            .filter(|it| it.len() <= MOST_BYTES)
            .unwrap_or_else(|| UNKNOWN.to_owned())
    }

    fn held(&self, variable: &str) -> Option<String> {
        match variable {
            "0" | "BASH_SOURCE" | "BASH_SOURCE[0]" | "BATS_TEST_FILENAME" => {
                Some(format!("{ROOT}/{}", self.out.facts().path))
            }
            "BATS_TEST_DIRNAME" => Some(self.own_folder()),
            "HOME" => Some("~".to_owned()),
            "PWD" => self.folder.clone(),
            _ => self.values.get(variable).cloned(),
        }
    }

    fn expansion(&self, node: Node<'_>, depth: u32) -> Option<String> {
        let variable = node
            .children()
            .next()
            .filter(|it| it.start() == node.start() + 2)?;
        let operation = node
            .file_text()
            .get(variable.bytes().end..node.bytes().end - 1)?;
        let held = self.held(variable.text());
        match operation.trim_start_matches(':').as_bytes() {
            [] | [b'?', ..] => held,
            b"%/*" => Some(dirname(&held?)),
            [b'-' | b'=', ..] => held.or_else(|| {
                // The environment may say otherwise, so the default is no proof.
                let default = self.expand(node.children().nth(1)?, depth);
                Some([UNKNOWN, default.strip_prefix(ROOT)?].concat())
            }),
            _ => None,
        }
    }

    /// What some commands print. `folder` is where a `cd` among them has led.
    fn output(&self, node: Node<'_>, folder: &mut Option<String>, depth: u32) -> Option<String> {
        let depth = depth.checked_sub(1)?;
        match node.kind() {
            "redirected_statement" => return self.output(node.field("body")?, folder, depth),
            "list" if node.has("||") => return self.output(node.children().next()?, folder, depth),
            "list" | "command_substitution" => {
                return node
                    .children()
                    .fold(None, |_, it| self.output(it, folder, depth));
            }
            _ => {}
        }
        let mut arguments = operands(node);
        let mut name = node.field("name")?.text();
        if matches!(name, "builtin" | "command") {
            name = arguments.next()?.text();
        }
        let first = arguments.next().map(|it| self.expand(it, depth));
        match name.trim_start_matches('\\') {
            "dirname" => Some(dirname(&first?)),
            "realpath" | "readlink" | "greadlink" | "echo" if arguments.next().is_none() => first,
            "cd" | "pushd" => {
                *folder = first;
                None
            }
            "pwd" => folder.clone().or_else(|| self.folder.clone()),
            "git" if node.text().contains("--show-toplevel") => Some(ROOT.to_owned()),
            _ => None,
        }
    }
}

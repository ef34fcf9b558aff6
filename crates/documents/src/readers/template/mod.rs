//! Go templates: what they define and include, and which of a Helm chart's values they use.

mod actions;
mod functions;
pub(super) mod render;
mod skeleton;
pub(super) mod syntax;
pub(super) mod value;

use callweave_facts::join_path;
use rustc_hash::FxHashMap;

use self::actions::{Action, Token, actions};
pub(super) use self::skeleton::UNNAMED;
use super::{File, is_upper_name, yaml};
use crate::document::{Scope, Wanted};
use crate::{Absence, Document, Item, Kind, Relation};

/// No chart's values are nested so deep.
const MOST_PATH_BYTES: usize = 200;

/// An action that waits for its `end`.
struct Open {
    /// What `.` is within it, as a path from the top such as `.Values.image`; `None` if that is not known.
    dot: Option<String>,
    /// The index of the item, if it is a `define`.
    item: Option<usize>,
}

struct Reader<'r> {
    file: File<'r>,
    chart: Option<&'r str>,
    document: &'r mut Document,
    open: Vec<Open>,
    variables: FxHashMap<&'r str, Option<String>>,
}

pub(super) fn read<'r>(file: File<'r>, chart: Option<&'r str>, document: &'r mut Document) {
    let (actions, unclosed) = actions(file.text);
    let is_yaml = file.path.ends_with(".yaml") || file.path.ends_with(".yml");
    if is_yaml {
        yaml::read_rendered(file, skeleton::skeleton(file.text, &actions), document);
    }
    if !actions.iter().any(|it| it.keyword() == "define") {
        widen(file, document);
    }
    if chart.is_some() {
        add_variables(file, document);
        unclosed
            .iter()
            .for_each(|&at| document.fail(file.line_of(at), "an action is not closed"));
    }
    let mut reader = Reader {
        file,
        chart,
        document,
        open: Vec::new(),
        variables: FxHashMap::default(),
    };
    actions.iter().for_each(|it| reader.action(it));
}

/// The conditions and the variables above a resource belong to it, and so does the `end` below.
fn widen(file: File<'_>, document: &mut Document) {
    let mut first_free = 1;
    for item in &mut document.items {
        item.line = item.line.min(first_free);
        let is_closing = |&line: &u32| {
            let text = file.lines.text(file.text, line).trim();
            text.starts_with("{{") && !text.contains("if ")
        };
        item.end_line = (item.end_line + 1..)
            .take_while(is_closing)
            .last()
            .unwrap_or(item.end_line);
        first_free = item.end_line + 1;
    }
}

/// The entries of `env` lists, which a `define` may hold with no YAML around them.
fn add_variables(file: File<'_>, document: &mut Document) {
    let mut lines = file.text.lines().zip(1..).peekable();
    while let Some((text, line)) = lines.next() {
        let name = text
            .trim()
            .strip_prefix("- name:")
            .map(|it| it.trim_matches([' ', '"', '\'']));
        let Some(name) = name.filter(|it| is_upper_name(it)) else {
            continue;
        };
        document.set(name, line, "env", true);
        let indent = |text: &str| text.len() - text.trim_start().len();
        let is_action = |text: &str| text.trim_start().starts_with("{{");
        while let Some((inner, line)) =
            lines.next_if(|it| indent(it.0) > indent(text) || is_action(it.0))
        {
            if inner.trim_start().starts_with("value:") {
                document.conceal("value", line..=line);
            }
        }
    }
}

impl<'r> Reader<'r> {
    fn action(&mut self, action: &Action<'r>) {
        let (keyword, line) = (action.keyword(), self.file.line_of(action.bytes.start));
        if keyword == "else" {
            let outer = self.dot_at(self.open.len().saturating_sub(1));
            self.open
                .last_mut()
                .into_iter()
                .for_each(|it| it.dot = outer.clone());
        }
        (0..action.tokens.len()).for_each(|index| self.token(action, index));
        let last = action.tokens.len().saturating_sub(1);
        let (dot, item) = match (keyword, action.token(1)) {
            ("define" | "block", Some(Token::Text(name))) => {
                self.document
                    .items
                    .push(Item::new(Kind::Define, name, line..=line, 0));
                // By convention a template is given the top.
                (Some(String::new()), Some(self.document.items.len() - 1))
            }
            ("if", _) => (self.dot_at(self.open.len()), None),
            ("with", _) if last == 1 => (self.path_at(action, 1), None),
            ("with" | "range", _) => (None, None),
            ("end", _) => {
                if let Some(item) = self.open.pop().and_then(|it| it.item) {
                    self.document.items[item].end_line = line;
                }
                return;
            }
            _ if action.is_assignment() => {
                let is_plain =
                    matches!(action.token(last.saturating_sub(1)), Some(Token::Mark('=')));
                let path = self.path_at(action, last).filter(|_| is_plain);
                self.variables.insert(keyword, path);
                return;
            }
            _ => return,
        };
        self.open.push(Open { dot, item });
    }

    fn token(&mut self, action: &Action<'r>, index: usize) {
        let line = self.file.line_of(action.tokens[index].1);
        if let Some(name) = action
            .included(index)
            .filter(|_| action.keyword() != "block")
        {
            let wanted = Wanted::item(Kind::Define, name, Scope::Nearest);
            // Outside a chart, a template may also be named for its file.
            let absence = self
                .chart
                .map_or(Absence::Unremarkable, |_| Absence::Elsewhere);
            self.document
                .refer(line, Relation::Includes, wanted, absence);
            if self.chart.is_none() && name.contains('.') {
                let wanted = Wanted::path(name, join_path(self.file.folder, name));
                self.document
                    .refer(line, Relation::Includes, wanted, absence);
            }
        }
        let Some((chart, path)) = self.chart.zip(self.path_at(action, index)) else {
            return;
        };
        let (wanted, relation, absence) = match (path.as_str(), action.token(index + 1)) {
            (".Files.Get" | ".Files.Lines", Some(Token::Text(name))) => (
                Wanted::path(name, join_path(chart, name)),
                Relation::Reads,
                Absence::Broken,
            ),
            (".Template.BasePath", Some(Token::Text(name))) => {
                let path = join_path(chart, &format!("templates/{name}"));
                (
                    Wanted::path(name, path),
                    Relation::Includes,
                    Absence::Elsewhere,
                )
            }
            _ if path.starts_with(".Values.") => {
                let wanted = Wanted::item(Kind::Value, path, Scope::Folder(chart.to_owned()));
                (wanted, Relation::Reads, Absence::NoDefault)
            }
            _ => return,
        };
        self.document.refer(line, relation, wanted, absence);
    }

    fn dot_at(&self, depth: usize) -> Option<String> {
        self.open[..depth]
            .last()
            .map_or(Some(String::new()), |it| it.dot.clone())
    }

    /// What the chain at `index` names, from the top.
    fn path_at(&self, action: &Action<'r>, index: usize) -> Option<String> {
        let (Token::Word(word), at) = *action.tokens.get(index)? else {
            return None;
        };
        let (root, members) = word.split_at(word.find('.').unwrap_or(word.len()));
        let mut path = match (root, word.find(".Values.")) {
            // Whatever holds `Values` is the top, handed on.
            (_, Some(start)) => word[start..].to_owned(),
            _ if self.file.text[..at].ends_with(')') || action.is_assignment() && index == 0 => {
                return None;
            }
            ("$", _) => members.to_owned(),
            ("", _) => self.dot_at(self.open.len())? + members.trim_end_matches('.'),
            _ => self.variables.get(root)?.clone()? + members,
        };
        if index > 0 && matches!(action.token(index - 1), Some(Token::Word("index" | "get"))) {
            for (token, _) in &action.tokens[index + 1..] {
                let Token::Text(key) = token else { break };
                path.extend([".", key]);
            }
        }
        (path.len() <= MOST_PATH_BYTES).then_some(path)
    }
}

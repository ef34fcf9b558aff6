//! The YAML that a Helm template would give, as far as that can be told without running it.
//!
//! Every branch is taken, and lines keep their numbers. An action that gives a value leaves the name of what it
//! takes it from, as `<.Values.name>`, so that two places which are filled alike have the same text.

use rustc_hash::FxHashMap;

use super::actions::{Action, Token};

const CONTROLS: [&str; 9] = [
    "if", "else", "end", "with", "range", "define", "block", "break", "continue",
];
/// Stands for a value that comes from no template, chain or variable.
pub(crate) const UNNAMED: &str = "value";
/// No manifest is indented further.
const MOST_INDENT: usize = 80;

pub(super) fn skeleton(text: &str, actions: &[Action<'_>]) -> String {
    let (mut yaml, mut at) = (String::new(), 0);
    // Whether the line so far holds nothing but indentation.
    let mut is_blank = true;
    let mut variables = FxHashMap::default();
    for action in actions {
        let between = &text[at..action.bytes.start];
        is_blank = match between.rsplit_once('\n') {
            Some((_, last)) => last.trim().is_empty(),
            None => is_blank && between.trim().is_empty(),
        };
        yaml.push_str(between);
        at = action.bytes.end;
        let after = text[at..].trim_start_matches([' ', '\t']);
        let is_alone = is_blank
            && (after.is_empty() || after.starts_with(['\r', '\n']) || after.starts_with("{{"));
        let is_silent = action.tokens.is_empty()
            || CONTROLS.contains(&action.keyword())
            || action.is_assignment();
        let name = source_of(action);
        let name = variables.get(name.as_str()).cloned().unwrap_or(name);
        if action.is_assignment() && name != UNNAMED {
            variables.insert(action.keyword(), name.clone());
        }
        match (indent_of(action), name) {
            _ if is_silent => {}
            // Labels that one template gives are the same wherever it is included.
            (Some(indent), name) if is_alone && name.to_lowercase().contains("label") => {
                yaml.truncate(yaml.trim_end_matches([' ', '\t']).len());
                yaml.push_str(&format!("{:indent$}<{name}>: x", ""));
                is_blank = false;
            }
            (None, name) if !is_alone => {
                yaml.push_str(&format!("<{name}>"));
                is_blank = false;
            }
            _ => {}
        }
        yaml.extend(text[action.bytes.clone()].matches('\n'));
    }
    yaml + &text[at..]
}

fn indent_of(action: &Action<'_>) -> Option<usize> {
    action
        .tokens
        .windows(2)
        .find_map(|pair| match (pair[0].0, pair[1].0) {
            (Token::Word("nindent" | "indent"), Token::Word(width)) => {
                Some(width.parse().unwrap_or(0).min(MOST_INDENT))
            }
            _ => None,
        })
}

fn source_of(action: &Action<'_>) -> String {
    let chain = |index| match action.token(index)? {
        Token::Word(word) if word.len() > 1 && word.starts_with(['.', '$']) => Some(
            word.strip_prefix('$')
                .filter(|it| it.starts_with('.'))
                .unwrap_or(word),
        ),
        _ => None,
    };
    let name = (usize::from(action.is_assignment())..action.tokens.len())
        .find_map(|it| action.included(it).or_else(|| chain(it)));
    let mut name = name.unwrap_or(UNNAMED).to_owned();
    name.retain(|it| it.is_alphanumeric() || "_.$-".contains(it));
    // `printf "%s-redis" (include "fullname" .)` names something other than the plain `fullname`.
    if let (Some(Token::Word("printf")), Some(Token::Text(format))) =
        (action.token(0), action.token(1))
    {
        name.extend(
            format
                .replace("%s", "")
                .chars()
                .filter(|it| it.is_alphanumeric() || *it == '-'),
        );
    }
    name
}

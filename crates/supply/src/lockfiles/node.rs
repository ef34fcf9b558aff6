//! JSON, YAML and TOML in one form, with lines. A scalar stays text, so that version `1.10` keeps its zero.

use std::ops::Index;

use callweave_facts::Lines;
use granit_parser::{Event, Parser};
use jsonc_parser::ast::Value;
use jsonc_parser::common::Ranged;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

/// Lockfiles in YAML nest about six deep.
const MOST_YAML_DEPTH: usize = 64;

#[derive(Default)]
pub(super) struct Node {
    /// Of its key, if it has one.
    pub line: u32,
    pub key: String,
    /// Empty unless it is a scalar.
    pub text: String,
    /// A list's items, or a map's entries.
    pub children: Vec<Node>,
}

static ABSENT: Node = Node {
    line: 0,
    key: String::new(),
    text: String::new(),
    children: Vec::new(),
};

impl Index<&str> for Node {
    type Output = Self;

    fn index(&self, key: &str) -> &Self {
        self.iter().find(|it| it.key == key).unwrap_or(&ABSENT)
    }
}

impl Node {
    pub fn iter(&self) -> std::slice::Iter<'_, Self> {
        self.children.iter()
    }

    pub fn exists(&self) -> bool {
        self.line != 0
    }

    pub fn is_true(&self) -> bool {
        self.text == "true"
    }

    /// Its text, unless that is empty.
    pub fn given(&self) -> Option<&str> {
        Some(&*self.text).filter(|it| !it.is_empty())
    }

    /// An entry's name and version.
    pub fn identity(&self) -> Result<(&str, &str), String> {
        let both = self["name"].given().zip(self["version"].given());
        both.ok_or_else(|| format!("line {} lacks a name or a version", self.line))
    }

    /// The children of several of its children.
    pub fn within<'n>(&'n self, keys: &'n [&str]) -> impl Iterator<Item = &'n Self> {
        keys.iter().flat_map(|&key| self[key].iter())
    }

    pub fn json(text: &str) -> Result<Self, String> {
        let parsed = jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default());
        let parsed = parsed.map_err(|it| format!("it is not valid JSON: {it}"))?;
        let value = parsed.value.ok_or("it is empty")?;
        Ok(Self::of_json("", value.start(), &value, &Lines::new(text)))
    }

    fn of_json(key: &str, start: usize, value: &Value<'_>, lines: &Lines) -> Self {
        let mut node = Self::at(key, lines.line_of(start as u32));
        match value {
            Value::StringLit(it) => node.text = it.value.to_string(),
            Value::NumberLit(it) => node.text = it.value.to_owned(),
            Value::BooleanLit(it) => node.text = it.value.to_string(),
            Value::NullKeyword(_) => {}
            Value::Array(list) => {
                let item = |it: &Value<'_>| Self::of_json("", it.start(), it, lines);
                node.children.extend(list.elements.iter().map(item));
            }
            Value::Object(map) => node.children.extend(
                (map.properties.iter())
                    .map(|it| Self::of_json(it.name.as_str(), it.range.start, &it.value, lines)),
            ),
        }
        node
    }

    pub fn toml(text: &str) -> Result<Self, String> {
        let lines = Lines::new(text);
        let table = DeTable::parse(text).map_err(|it| {
            let line = lines.line_of(it.span().map_or(0, |it| it.start as u32));
            format!("it is not valid TOML: {} on line {line}", it.message())
        })?;
        let root = Spanned::new(0..0, DeValue::Table(table.into_inner()));
        Ok(Self::of_toml("", &root, &lines))
    }

    fn of_toml(key: &str, value: &Spanned<DeValue<'_>>, lines: &Lines) -> Self {
        let mut node = Self::at(key, lines.line_of(value.span().start as u32));
        match value.get_ref() {
            DeValue::String(it) => node.text = it.to_string(),
            DeValue::Integer(it) => node.text = it.as_str().to_owned(),
            DeValue::Boolean(it) => node.text = it.to_string(),
            DeValue::Array(list) => {
                (node.children).extend(list.iter().map(|it| Self::of_toml("", it, lines)));
            }
            DeValue::Table(map) => (node.children)
                .extend((map.iter()).map(|(key, it)| Self::of_toml(key.get_ref(), it, lines))),
            _ => {}
        }
        node
    }

    /// The documents are its children. No package manager writes aliases, so they are refused.
    pub fn yaml(text: &str) -> Result<Self, String> {
        // Each with whether it is a map, and the key that waits for its value.
        let mut open: Vec<(Self, bool, Option<Self>)> = vec![(Self::at("", 1), false, None)];
        for next in Parser::new_from_str(text) {
            let (event, span) = next.map_err(|it| format!("it is not valid YAML: {it}"))?;
            let mut node = Self::at("", span.start.line() as u32);
            match event {
                Event::Scalar { value, .. } => node.text = value.into_owned(),
                Event::SequenceStart { .. } | Event::MappingStart { .. } => {
                    if open.len() > MOST_YAML_DEPTH {
                        return Err(format!("it nests deeper than {MOST_YAML_DEPTH}"));
                    }
                    open.push((node, matches!(event, Event::MappingStart { .. }), None));
                    continue;
                }
                Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                    node = open.pop().unwrap_or_default().0;
                }
                Event::Alias { .. } => {
                    return Err(format!("line {} has a YAML alias", node.line));
                }
                _ => continue,
            }
            let Some((holder, is_map, waiting)) = open.last_mut() else {
                break;
            };
            match waiting.take() {
                Some(key) => holder.children.push(Self {
                    line: key.line,
                    key: key.text,
                    ..node
                }),
                None if *is_map => *waiting = Some(node),
                None => holder.children.push(node),
            }
        }
        Ok(open.pop().unwrap_or_default().0)
    }

    pub fn at(key: &str, line: u32) -> Self {
        Self {
            line,
            key: key.to_owned(),
            ..Self::default()
        }
    }
}

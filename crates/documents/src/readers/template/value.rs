//! What a template works with. Text remembers where each of its lines came from.

use std::sync::Arc;

use crate::readers::settings::{HOLE, MOST_DEPTH};
use crate::readers::yaml::tree::Node;

/// Kubernetes stores no object of more than 1.5 MB.
pub const MOST_BYTES: usize = 4 << 20;

#[derive(Clone, Default)]
pub enum Value {
    /// It depends on the cluster, or on a function that is not worked out here.
    #[default]
    Unknown,
    Nil,
    /// A boolean, a number, or text from YAML, which does not say which it is.
    Scalar(Arc<Text>),
    String(Arc<Text>),
    List(Arc<Vec<Value>>),
    Map(Arc<Vec<(String, Value)>>),
}

#[derive(Clone, Copy, Default)]
pub struct Origin {
    /// In the template.
    pub line: Option<u32>,
    /// In the chart's values.
    pub default_line: Option<u32>,
    pub is_doubtful: bool,
}

#[derive(Clone)]
pub struct Text {
    pub text: String,
    /// One for each line, or fewer.
    pub origins: Vec<Origin>,
}

impl Text {
    pub fn new(text: impl Into<String>) -> Self {
        let (text, origins) = (text.into(), vec![Origin::default()]);
        Self { text, origins }
    }

    /// `place` gives the template's line and the doubt for each line of the piece.
    pub fn append(&mut self, piece: &Text, place: impl Fn(u32) -> (Option<u32>, bool)) {
        for (text, index) in piece.text.split('\n').zip(0..) {
            if index > 0 {
                self.text.push('\n');
                self.origins.push(Origin::default());
            }
            self.text.push_str(text);
            if let Some(origin) = self.origins.last_mut().filter(|_| !text.trim().is_empty()) {
                let from = piece.origins.get(index as usize).copied();
                let (from, (line, is_doubtful)) = (from.unwrap_or_default(), place(index));
                origin.line = origin.line.or(line);
                origin.default_line = from.default_line.or(origin.default_line);
                origin.is_doubtful |= is_doubtful || from.is_doubtful;
            }
        }
    }

    pub fn push(&mut self, piece: &Text) {
        self.append(piece, |_| (None, false));
    }

    /// Other text from the same place.
    pub fn changed(&self, text: impl Into<String>) -> Self {
        let (text, origins) = (text.into(), self.origins.clone());
        Self { text, origins }
    }

    pub fn quoted(&self) -> Self {
        let text = self.text.replace('\'', "''").replace(['\n', '\r'], " ");
        self.changed(format!("'{text}'"))
    }

    fn is_sure(&self) -> bool {
        !self.text.contains(HOLE) && !self.origins.iter().any(|it| it.is_doubtful)
    }
}

impl From<Text> for Value {
    fn from(text: Text) -> Self {
        Self::String(Arc::new(text))
    }
}

impl From<Option<bool>> for Value {
    fn from(truth: Option<bool>) -> Self {
        truth.map_or(Self::Unknown, Self::scalar)
    }
}

impl Value {
    pub fn scalar(text: impl ToString) -> Self {
        Self::Scalar(Arc::new(Text::new(text.to_string())))
    }

    pub fn map<'k>(entries: impl IntoIterator<Item = (&'k str, Value)>) -> Self {
        let entries = entries.into_iter().map(|it| (it.0.to_owned(), it.1));
        Self::Map(Arc::new(entries.collect()))
    }

    pub(in crate::readers) fn of(node: Node<'_>, depth: usize) -> Self {
        let inner = |node| Self::of(node, depth + 1);
        if depth > MOST_DEPTH {
            Self::Unknown
        } else if node.is_list() {
            Self::List(Arc::new(node.elements().into_iter().map(inner).collect()))
        } else if node.is_map() {
            Self::map(node.entries().iter().map(|it| (it.key, inner(it.value))))
        } else {
            node.text().map_or(Self::Nil, |text| {
                let mut text = Text::new(text);
                text.origins[0].default_line = Some(node.line());
                Self::Scalar(Arc::new(text))
            })
        }
    }

    pub fn forget_lines(&mut self) {
        match self {
            Self::Scalar(it) | Self::String(it) => *it = Arc::new(Text::new(&it.text)),
            Self::List(it) => Arc::make_mut(it).iter_mut().for_each(Self::forget_lines),
            Self::Map(it) => Arc::make_mut(it)
                .iter_mut()
                .for_each(|it| it.1.forget_lines()),
            _ => {}
        }
    }

    pub fn truth(&self) -> Option<bool> {
        Some(match self {
            Self::Unknown => return None,
            Self::Nil => false,
            Self::Scalar(it) => !["false", "False", "0", ""].contains(&it.text.as_str()),
            Self::String(_) => !self.sure()?.is_empty(),
            Self::List(it) => !it.is_empty(),
            Self::Map(it) => !it.is_empty(),
        })
    }

    /// Its text, if all of that is known.
    pub fn sure(&self) -> Option<&str> {
        match self {
            Self::Nil => Some(""),
            Self::Scalar(it) | Self::String(it) if it.is_sure() => Some(&it.text),
            _ => None,
        }
    }

    pub fn printed(&self) -> Arc<Text> {
        match self {
            Self::Scalar(it) | Self::String(it) => it.clone(),
            Self::Nil => Arc::new(Text::new("")),
            _ => Arc::new(Text::new(HOLE)),
        }
    }

    pub fn entries(&self) -> Option<&[(String, Value)]> {
        match self {
            Self::Map(entries) => Some(entries),
            Self::Nil => Some(&[]),
            _ => None,
        }
    }

    pub fn elements(&self) -> Option<&[Value]> {
        match self {
            Self::List(elements) => Some(elements),
            Self::Nil => Some(&[]),
            _ => None,
        }
    }

    pub fn member(&self, key: &str) -> Self {
        self.entries().map_or(Self::Unknown, |entries| {
            let found = entries.iter().find(|it| it.0 == key);
            found.map_or(Self::Nil, |it| it.1.clone())
        })
    }

    /// What it costs to have made it.
    pub fn size(&self) -> usize {
        match self {
            Self::Scalar(it) | Self::String(it) => it.text.len(),
            Self::List(it) => size_of_val(&it[..]),
            Self::Map(it) => size_of_val(&it[..]),
            _ => 0,
        }
    }

    /// Goes on from a line that is already indented.
    pub fn write_yaml(&self, indent: usize, yaml: &mut Text) {
        let start = |yaml: &mut Text, index: usize, text: &str| {
            if index > 0 {
                yaml.push(&Text::new(format!("\n{:indent$}", "")));
            }
            yaml.text.push_str(text);
        };
        match self {
            _ if yaml.text.len() > MOST_BYTES || indent > 2 * MOST_DEPTH => yaml.text.push(HOLE),
            Self::List(elements) if !elements.is_empty() => {
                for (index, element) in elements.iter().enumerate() {
                    start(yaml, index, "- ");
                    element.write_yaml(indent + 2, yaml);
                }
            }
            Self::Map(entries) if !entries.is_empty() => {
                for (index, (key, value)) in entries.iter().enumerate() {
                    start(yaml, index, &(Text::new(key).quoted().text + ": "));
                    if matches!(value, Self::List(_) | Self::Map(_)) {
                        start(yaml, 1, "  ");
                    }
                    value.write_yaml(indent + 2, yaml);
                }
            }
            Self::Scalar(text) | Self::String(text) => yaml.push(&text.quoted()),
            Self::List(_) => yaml.text.push_str("[]"),
            Self::Map(_) => yaml.text.push_str("{}"),
            Self::Nil => yaml.text.push_str("null"),
            Self::Unknown => yaml.text.push(HOLE),
        }
    }
}

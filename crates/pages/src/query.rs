//! The part of an address after `?`, which is also the form in which a browser submits fields.

use std::fmt::{self, Display};
use std::str::FromStr;

use callweave_operations::Failure;
use serde_json::{Map, Value};

#[derive(Clone, Default)]
pub struct Query(Vec<(String, String)>);

impl Query {
    pub fn parse(bytes: &[u8]) -> Self {
        Self(form_urlencoded::parse(bytes).into_owned().collect())
    }

    pub fn pairs(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (&**name, &**value))
    }

    /// A field that was left blank counts as absent.
    pub fn all<'q>(&'q self, name: &str) -> impl Iterator<Item = &'q str> {
        self.pairs()
            .filter(move |it| it.0 == name && !it.1.trim().is_empty())
            .map(|it| it.1)
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.all(name).next()
    }

    /// As the arguments that a schema describes. Text that is not of its argument's type stays text, for the operation
    /// to refuse by name.
    pub fn arguments(&self, schema: &Map<String, Value>) -> Result<Map<String, Value>, Failure> {
        let mut arguments = Map::new();
        for (name, text) in self.pairs() {
            let kind = if ["max_tokens", "page"].contains(&name) {
                Some("integer")
            } else {
                schema["properties"][name]["type"].as_str()
            };
            let value = match kind {
                Some("boolean") if text.is_empty() => Value::Bool(true),
                Some("boolean" | "integer" | "number") => {
                    text.parse().unwrap_or_else(|_| text.into())
                }
                _ => text.into(),
            };
            match arguments.get_mut(name) {
                Some(Value::Array(values)) if kind == Some("array") => values.push(value),
                Some(_) => {
                    return Err(Failure::Usage(format!(
                        "`{}` is given twice",
                        name.escape_debug()
                    )));
                }
                None => drop(arguments.insert(
                    name.to_owned(),
                    if kind == Some("array") {
                        vec![value].into()
                    } else {
                        value
                    },
                )),
            }
        }
        Ok(arguments)
    }

    pub(crate) fn number<T: FromStr>(&self, name: &str) -> Option<T> {
        self.get(name)?.trim().parse().ok()
    }

    pub fn keeping(&self, is_kept: impl Fn(&str, &str) -> bool) -> Self {
        Self(
            self.0
                .iter()
                .filter(|it| is_kept(&it.0, &it.1))
                .cloned()
                .collect(),
        )
    }

    pub(crate) fn without(&self, name: &str) -> Self {
        self.keeping(|other, _| other != name)
    }

    /// Beside any other values of that name.
    pub(crate) fn and(mut self, name: &str, value: impl ToString) -> Self {
        self.0.push((name.to_owned(), value.to_string()));
        self
    }

    pub(crate) fn with(&self, name: &str, value: impl ToString) -> Self {
        self.without(name).and(name, value)
    }
}

/// With its `?`, unless it is empty.
impl Display for Query {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = form_urlencoded::Serializer::new(String::new())
            .extend_pairs(&self.0)
            .finish();
        // Paths are most of what an address says, and are easier to read so.
        write!(
            f,
            "{}{}",
            if text.is_empty() { "" } else { "?" },
            text.replace("%2F", "/")
        )
    }
}

#[cfg(test)]
mod tests {
    use super::Query;

    #[test]
    fn any_value_survives_an_address() {
        const PIECES: [&str; 12] = [
            "/", "%2F", "%", "&", "=", "+", " ", "#", "?", "é", "\"", "a",
        ];
        let mut random = fastrand::Rng::with_seed(13);
        for _ in 0..500 {
            let value: String = (0..6)
                .map(|_| PIECES[random.usize(..PIECES.len())])
                .collect();
            let address = Query::default().and("x", &value).and("y", 1).to_string();
            assert!(!address.contains(['#', '"', ' ']), "{address}");
            let read = Query::parse(&address.as_bytes()[1..]);
            assert_eq!(Vec::from_iter(read.pairs()), [("x", &*value), ("y", "1")]);
        }
    }
}

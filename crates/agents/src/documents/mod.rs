//! Settings files, edited in place: comments, order and layout stay as they are.
//!
//! Each format makes three edits to text. After every edit the text is read again, and must hold just what was
//! meant, so a layout that a format's editor does not foresee is refused rather than damaged.

mod json;
mod toml;
mod yaml;

use std::path::Path;

use serde_json::{Map, Value};

pub(crate) use json::{has_trailing_comma, is_strict as is_strict_json};

/// A key of a table, or an index of a list.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Step<'k> {
    Key(&'k str),
    Index(usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Format {
    Json,
    Toml,
    Yaml,
}

#[derive(Clone, Copy)]
enum Edit<'v> {
    /// The last step is a key, and all before it are there.
    Set(&'v Value),
    Push(&'v Value),
    Remove,
}

/// Lines end in LF.
#[derive(Clone)]
pub(crate) struct Document {
    format: Format,
    pub text: String,
    pub value: Value,
}

impl Format {
    pub fn of(path: &Path) -> Self {
        match path.extension().and_then(|it| it.to_str()) {
            Some("toml") => Self::Toml,
            Some("yaml" | "yml") => Self::Yaml,
            _ => Self::Json,
        }
    }

    fn read(self, text: &str) -> Result<Value, String> {
        let value = match self {
            Self::Json => json::read(text),
            Self::Toml => toml::read(text),
            Self::Yaml => yaml::read(text),
        };
        match value.map_err(|it| format!("it does not parse: {it}"))? {
            Value::Null => Ok(Map::new().into()),
            table @ Value::Object(_) => Ok(table),
            _ => Err("it is not a table of settings".to_owned()),
        }
    }
}

pub(crate) fn at<'v>(value: &'v Value, path: &[Step<'_>]) -> Option<&'v Value> {
    path.iter().try_fold(value, |value, step| match *step {
        Step::Key(key) => value.get(key),
        Step::Index(index) => value.get(index),
    })
}

fn at_mut<'v>(value: &'v mut Value, path: &[Step<'_>]) -> Option<&'v mut Value> {
    path.iter().try_fold(value, |value, step| match *step {
        Step::Key(key) => value.get_mut(key),
        Step::Index(index) => value.get_mut(index),
    })
}

pub(crate) fn is_empty(value: &Value) -> bool {
    value.is_null()
        || value.as_object().is_some_and(Map::is_empty)
        || value.as_array().is_some_and(Vec::is_empty)
}

fn spelled(path: &[Step<'_>]) -> String {
    let keys = path.iter().filter_map(|it| {
        if let Step::Key(key) = it {
            Some(*key)
        } else {
            None
        }
    });
    keys.collect::<Vec<_>>().join(".")
}

impl Document {
    pub fn parse(format: Format, text: &str) -> Result<Self, String> {
        Ok(Self {
            format,
            text: text.to_owned(),
            value: format.read(text)?,
        })
    }

    pub fn get(&self, path: &[Step<'_>]) -> Option<&Value> {
        at(&self.value, path)
    }

    /// Makes the tables that lead to it.
    pub fn set(&mut self, path: &[Step<'_>], value: &Value) -> Result<(), String> {
        let Some((Step::Key(key), above)) =
            path.split_last().filter(|_| self.get(path) != Some(value))
        else {
            return Ok(());
        };
        match self.get(above) {
            Some(Value::Object(table))
                if above.is_empty() || !table.is_empty() || self.format != Format::Yaml =>
            {
                self.apply(path, Edit::Set(value))
            }
            Some(other) if !other.is_null() && !other.is_object() => {
                Err(format!("its `{}` is not a table", spelled(above)))
            }
            _ => self.set(
                above,
                &Map::from_iter([((*key).to_owned(), value.clone())]).into(),
            ),
        }
    }

    pub fn push(&mut self, path: &[Step<'_>], value: &Value) -> Result<(), String> {
        match self.get(path) {
            Some(Value::Array(items)) if !items.is_empty() || self.format != Format::Yaml => {
                self.apply(path, Edit::Push(value))
            }
            Some(other) if !other.is_null() && !other.is_array() => {
                Err(format!("its `{}` is not a list", spelled(path)))
            }
            _ => self.set(path, &vec![value.clone()].into()),
        }
    }

    pub fn remove(&mut self, path: &[Step<'_>]) -> Result<(), String> {
        match self.get(path) {
            Some(_) => self.apply(path, Edit::Remove),
            None => Ok(()),
        }
    }

    fn apply(&mut self, path: &[Step<'_>], edit: Edit<'_>) -> Result<(), String> {
        let refusal = || {
            format!(
                "its `{}` is written in a way that cannot be edited safely; `--print` gives what to add by hand",
                spelled(path)
            )
        };
        let text = match self.format {
            Format::Json => json::edit(&self.text, path, edit),
            Format::Toml => toml::edit(&self.text, path, edit),
            Format::Yaml => yaml::edit(&self.text, path, edit),
        };
        let mut text = text.ok_or_else(refusal)?;
        if !self.text.is_empty() && !self.text.ends_with('\n') && text.ends_with('\n') {
            text.pop();
        }
        let (found, meant) = (
            self.format.read(&text).map_err(|_| refusal())?,
            meant(&self.value, path, edit).ok_or_else(refusal)?,
        );
        if without_emptiness(&found) != without_emptiness(&meant) {
            return Err(refusal());
        }
        (self.text, self.value) = (text, found);
        Ok(())
    }
}

fn meant(value: &Value, path: &[Step<'_>], edit: Edit<'_>) -> Option<Value> {
    let (mut value, (last, above)) = (value.clone(), path.split_last()?);
    match (edit, *last) {
        (Edit::Push(item), _) => at_mut(&mut value, path)?.as_array_mut()?.push(item.clone()),
        (Edit::Set(new), Step::Key(key)) => {
            _ = at_mut(&mut value, above)?
                .as_object_mut()?
                .insert(key.to_owned(), new.clone())
        }
        (Edit::Remove, Step::Key(key)) => {
            _ = at_mut(&mut value, above)?
                .as_object_mut()?
                .shift_remove(key)
        }
        (Edit::Remove, Step::Index(index)) => {
            _ = at_mut(&mut value, above)?.as_array_mut()?.remove(index)
        }
        (Edit::Set(_), Step::Index(_)) => return None,
    }
    Some(value)
}

/// A table that loses its last key reads as null in YAML, and may vanish in TOML.
fn without_emptiness(value: &Value) -> Value {
    match value {
        Value::Object(table) => table
            .iter()
            .map(|(key, it)| (key.clone(), without_emptiness(it)))
            .filter(|it| !is_empty(&it.1))
            .collect(),
        other => other.clone(),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::json;

    use super::*;

    const SAMPLES: [(Format, &str); 7] = [
        (
            Format::Json,
            "{\n  // mine\n  \"a\": {\n    \"x\": 1 // one\n  },\n  \"b\": [\n    {\"k\": 1}\n  ]\n}\n",
        ),
        (
            Format::Json,
            "{\n\t\"a\": {\n\t\t\"x\": 1,\n\t},\n\t/* list */\n\t\"b\": [\n\t\t1,\n\t],\n}",
        ),
        (
            Format::Toml,
            "# mine\ntop = 1\n\n[a.x]\nk = 1 # one\n\n[other]\nz = 2\n",
        ),
        (Format::Toml, "[other]\nz = 2\n\n[a]\nx = { k = 1 }"),
        (
            Format::Yaml,
            "# mine\na:\n    x: 1  # one\n\n# about b\nb:\n- k: 1\n  text: |\n    a:\n\n    two\nz: 2\n",
        ),
        (
            Format::Yaml,
            "---\nb:\n  - 1\n\"a\":  # mine\n  x:\n    k: [1,\n      2]",
        ),
        (Format::Yaml, "b:\n  - 1\na:\n  x: 1\n  # y: 2\n"),
    ];

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..Default::default() })]

        #[test]
        fn any_text_stays_text_and_removing_it_gives_the_file_back(sample in 0..SAMPLES.len(), text in "[ -~\n\té]{0,20}") {
            let (format, original) = SAMPLES[sample];
            let (entry, path) = (json!({ "command": text, "args": ["mcp", text] }), [Step::Key("a"), Step::Key("ours")]);
            let mut document = Document::parse(format, original).unwrap();
            document.set(&path, &entry).unwrap();
            prop_assert_eq!(document.get(&path), Some(&entry));
            if format != Format::Toml {
                document.push(&[Step::Key("b")], &entry).unwrap();
                document.remove(&[Step::Key("b"), Step::Index(1)]).unwrap();
            }
            document.remove(&path).unwrap();
            prop_assert_eq!(document.text, original);
        }
    }

    #[test]
    fn what_cannot_be_edited_safely_is_refused() {
        for (format, text) in [
            (Format::Yaml, "a: {x: 1}\n"),
            (Format::Json, r#"{"a": {}, "a": {"x": 1}}"#),
            (Format::Json, r#"{"a": 1}"#),
        ] {
            let mut document = Document::parse(format, text).unwrap();
            assert!(
                document
                    .set(&[Step::Key("a"), Step::Key("ours")], &json!(1))
                    .is_err(),
                "{text}"
            );
            assert_eq!(document.text, text);
        }
    }
}

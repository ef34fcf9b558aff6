//! The library calls with which paths and tables of routes are put together, in any language.

use callweave_facts::{Family, join_path};

use super::values::Thing;
use super::{Call, HOLE, Machine, Value};
use crate::survey::has;

/// These give their receiver, as far as wiring cares.
const SAME: &str = "clone to_string to_owned into as_str as_ref unwrap expect context freeze dup to_s to_sym \
    iter into_iter collect copy slice filter toString String values flat flatten bind sorted sort";
/// These give their argument.
const CONVERSIONS: &str = "str String string Map Set from list tuple sorted reversed freeze Ok Some Box array_values \
    gettext gettext_lazy encodeURIComponent encodeURI quote new";
const LISTS: &str = "listOf arrayOf setOf mutableListOf asList of";
const ENVIRONMENT: &str = "getenv env fetch get";

impl<'w> Machine<'w> {
    /// The calls that have an effect, and so cannot wait.
    pub(super) fn eager_builtin(&mut self, call: &Call<'w>) -> Option<Value<'w>> {
        let name = call.name.as_str();
        match (name, self.family(call.file)?) {
            ("super", Family::Python) if call.is_bare => return Some(call.receiver),
            ("require" | "import", Family::JavaScript) if call.is_bare => {
                let specifier = self.text(call.at(0))?;
                return self.required(&specifier, call.line);
            }
            ("new", Family::Rust) if self.written(call.receiver) == "Vec" => {
                return Some(self.new_list(Vec::new()));
            }
            ("include", Family::Php) if call.is_bare => {
                self.ambient()?;
                let file = self.file_at(call.at(0))?;
                self.include(file, call.receiver);
                return Some(Value::Unknown);
            }
            _ if call.is_bare || call.target.is_some() => return None,
            _ => {}
        }
        if has("append push add Add extend insert unshift", name) {
            let Value::List(id) = self.peek(call.receiver) else {
                return None;
            };
            let spreads = name == "extend"
                || name == "append" && self.family(call.file) == Some(Family::Rust);
            for &item in call.from(usize::from(name == "insert")) {
                let item = if spreads {
                    self.new_object(Thing::Spread(item))
                } else {
                    item
                };
                self.lists[id].push(item);
            }
            return Some(call.receiver);
        }
        let function = call.block().unwrap_or(call.at(0));
        if has("forEach for_each each map ForEach flatMap", name)
            && matches!(function, Value::Code(_))
        {
            let items = self.turns(call.receiver).into_iter();
            let results = items
                .map(|it| self.call_back(function, None, &[it]))
                .collect();
            return Some(self.new_list(results));
        }
        None
    }

    pub(super) fn lazy_builtin(&mut self, call: &Call<'w>) -> Option<Value<'w>> {
        let (name, first) = (call.name.as_str(), call.at(0));
        let owner = if call.is_bare {
            String::new()
        } else {
            self.written(call.receiver)
        };
        let is_free = call.is_bare
            || has(
                "Object Array Arrays List Set String Box Arc Vec fmt path filepath os",
                &owner,
            );
        let subject = if is_free { first } else { call.receiver };
        Some(match name {
            "Sprintf" | "sprintf" | "format" | "Format" if is_free => {
                self.format(first, call.from(1), call)?
            }
            "%" => {
                let values = self.items(first);
                self.format(subject, &values, call)?
            }
            "format" | "formatted" => self.format(subject, &call.arguments, call)?,
            "join" | "Join" | "resolve" if has("path filepath os.path", &owner) => {
                let parts: Vec<String> = call
                    .arguments
                    .iter()
                    .map(|&it| self.path_text(it))
                    .collect();
                let joined = join_path("", parts.join("/").trim_start_matches('/'))?;
                self.new_text(&format!("/{joined}"))
            }
            "base_path" if call.is_bare => {
                let path = self.text(first)?;
                self.new_text(&format!("/{path}"))
            }
            "concat" | "array_merge" | "append" => {
                let mut parts = if call.is_bare {
                    Vec::new()
                } else {
                    vec![subject]
                };
                match name {
                    "concat" if call.arguments.is_empty() => parts = self.items(subject),
                    "append" => parts = vec![first, self.new_list(call.from(1).to_vec())],
                    _ => parts.extend(&call.arguments),
                }
                self.new_object(Thing::Joined(parts.into()))
            }
            "entries" | "items" | "each_pair" | "keys" => {
                let pairs = match self.force(subject) {
                    list @ Value::List(_) => self
                        .items(list)
                        .into_iter()
                        .map(|it| (Value::Unknown, it))
                        .collect(),
                    record if self.is_record(record) => {
                        let fields = self.fields(record).into_iter();
                        fields
                            .map(|it| (self.new_text(&it.0), it.1))
                            .collect::<Vec<_>>()
                    }
                    _ => return None,
                };
                let one = |(key, value)| {
                    if name == "keys" {
                        key
                    } else {
                        self.new_list(vec![key, value])
                    }
                };
                let all = pairs.into_iter().map(one).collect();
                self.new_list(all)
            }
            "lower" | "toLowerCase" | "downcase" | "upper" | "toUpperCase" => {
                let text = self.text(subject)?;
                self.new_text(&if name.contains("pper") {
                    text.to_uppercase()
                } else {
                    text.to_lowercase()
                })
            }
            _ if has(ENVIRONMENT, name)
                && (name.contains("env") || has("ENV os.environ environ", &owner)) =>
            {
                Some(call.get(1, "default")).filter(|&it| it != Value::Nothing)?
            }
            _ if is_free && has(LISTS, name) => self.new_list(call.arguments.clone()),
            _ if is_free && (has(CONVERSIONS, name) || name == "values") => first,
            _ if !is_free && has(SAME, name) => subject,
            _ => return None,
        })
    }

    /// Fills `%s` and `{}` in turn, and `{name}` by keyword or from the scope.
    fn format(
        &mut self,
        template: Value<'w>,
        values: &[Value<'w>],
        call: &Call<'w>,
    ) -> Option<Value<'w>> {
        let template = self.text(template)?;
        let has_percent = call.name == "%"
            || call.name.ends_with("printf")
            || self.family(call.file) == Some(Family::Jvm);
        let (opening, mut values) = (if has_percent { '%' } else { '{' }, values.iter().copied());
        let (mut text, mut rest) = (String::new(), template.as_str());
        while let Some((before, after)) = rest.split_once(opening) {
            text.push_str(before);
            if let Some(after) = after.strip_prefix(opening) {
                text.push(opening);
                rest = after;
                continue;
            }
            let is_end = |it: char| {
                if has_percent {
                    "sdvfqr".contains(it)
                } else {
                    it == '}'
                }
            };
            let (field, after) = after.split_once(is_end)?;
            let is_named = !has_percent && field.starts_with(char::is_alphabetic);
            let value = if is_named {
                call.keyword(field)
            } else {
                values.next()
            };
            text.push_str(
                &value
                    .and_then(|it| self.text(it))
                    .unwrap_or(HOLE.to_string()),
            );
            rest = after;
        }
        Some(self.new_text(&(text + rest).replace("}}", "}")))
    }

    /// The file at a path that was built from a file's own folder or from the project's base.
    pub fn file_at(&mut self, path: Value<'w>) -> Option<callweave_facts::FileId> {
        let path = join_path("", self.text(path)?.trim_start_matches('/'))?;
        let folders =
            callweave_facts::folders_from(callweave_facts::folder_of(self.path(self.frame.file)));
        let mut paths = std::iter::once("")
            .chain(folders)
            .filter_map(|it| join_path(it, &path));
        paths.find_map(|it| self.graph.files().find(&it))
    }
}

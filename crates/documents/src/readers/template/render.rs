//! What a chart's template gives with the chart's default values.
//!
//! The skeleton takes every branch, which suits names and references. A claim about what is deployed needs the branch
//! that is really taken, so this works the template out. What cannot be known leaves a [`HOLE`]. A branch whose
//! condition cannot be known is taken, and its lines are marked as doubtful. Nothing outside the chart's text is read.
//!
//! [`HOLE`]: crate::settings::HOLE

use rustc_hash::FxHashMap;

use super::functions::{call, parsed};
use super::syntax::{Keyword, Part, Pipeline, Template, Term};
use super::value::{MOST_BYTES, Text, Value};

/// In bytes made. A template may loop and call itself, so its work is rationed.
const RATION: usize = 8 * MOST_BYTES;
const BYTES_TO_A_STEP: usize = 32;
/// Real templates include one another up to about 6 deep.
const MOST_INCLUDES: usize = 24;
/// These change the map that they are given.
const CHANGERS: [&str; 6] = [
    "set",
    "unset",
    "merge",
    "mustMerge",
    "mergeOverwrite",
    "mustMergeOverwrite",
];

pub struct Chart {
    top: Value,
    pub defines: FxHashMap<String, Vec<Part>>,
}

impl Chart {
    /// From the texts of `Chart.yaml` and `values.yaml`. `None` if the values do not parse.
    pub fn new(description: &str, values: &str) -> Option<Self> {
        let mut description = parsed(description).unwrap_or_default();
        description.forget_lines();
        let chart = [
            ("Name", "name"),
            ("Version", "version"),
            ("AppVersion", "appVersion"),
        ];
        let release = [
            ("Name", Value::scalar("release")),
            ("Service", Value::scalar("Helm")),
            ("IsInstall", Value::scalar(true)),
            ("Namespace", Value::Unknown),
        ];
        let top = Value::map([
            ("Values", parsed(values)?),
            (
                "Chart",
                Value::map(chart.map(|it| (it.0, description.member(it.1)))),
            ),
            ("Release", Value::map(release)),
            ("Capabilities", Value::Unknown),
            ("Files", Value::Unknown),
            ("Subcharts", Value::Unknown),
            ("Template", Value::Unknown),
        ]);
        let defines = FxHashMap::default();
        Some(Self { top, defines })
    }

    /// `None` if it takes more than its ration.
    pub fn render(&self, parts: &[Part]) -> Option<Text> {
        let mut renderer = Renderer {
            chart: self,
            variables: Vec::new(),
            is_doubtful: false,
            depth: 0,
            ration: RATION,
        };
        let text = renderer.template(parts, &self.top);
        text.filter(|it| renderer.ration > 0 && it.text.len() <= MOST_BYTES)
    }
}

struct Renderer<'c> {
    chart: &'c Chart,
    variables: Vec<(String, Value)>,
    is_doubtful: bool,
    depth: usize,
    ration: usize,
}

impl Renderer<'_> {
    fn spend(&mut self, bytes: usize) -> bool {
        self.ration = self.ration.saturating_sub(BYTES_TO_A_STEP + bytes);
        self.ration > 0
    }

    fn template(&mut self, parts: &[Part], dot: &Value) -> Option<Text> {
        if self.depth == MOST_INCLUDES {
            self.ration = 0;
            return None;
        }
        let outer = std::mem::replace(&mut self.variables, vec![("$".to_owned(), dot.clone())]);
        let was_doubtful = std::mem::take(&mut self.is_doubtful);
        let mut text = Text::new("");
        self.depth += 1;
        self.parts(parts, dot, &mut text);
        self.depth -= 1;
        (self.variables, self.is_doubtful) = (outer, was_doubtful);
        Some(text)
    }

    fn parts(&mut self, parts: &[Part], dot: &Value, made: &mut Text) {
        for part in parts {
            let is_doubtful = self.is_doubtful;
            match part {
                _ if !self.spend(0) => return,
                Part::Literal(text, line) => {
                    self.spend(text.len());
                    made.append(&Text::new(text), |it| (Some(line + it), is_doubtful));
                }
                Part::Print(pipeline, line) => {
                    let value = self.pipeline(pipeline, dot);
                    self.assign(pipeline, std::slice::from_ref(&value));
                    if pipeline.variables.is_empty() {
                        made.append(&value.printed(), |_| (Some(*line), is_doubtful));
                    }
                }
                Part::Branch(keyword, pipeline, body, otherwise) => {
                    let (value, scope) = (self.pipeline(pipeline, dot), self.variables.len());
                    self.is_doubtful |= value.truth().is_none();
                    if value.truth() == Some(false) {
                        self.parts(otherwise, dot, made);
                    } else {
                        for round in rounds(*keyword, value) {
                            self.assign(pipeline, &round);
                            let inner = if *keyword == Keyword::If {
                                dot
                            } else {
                                &round[1]
                            };
                            self.parts(body, inner, made);
                            self.variables.truncate(scope);
                        }
                    }
                    self.variables.truncate(scope);
                    self.is_doubtful = is_doubtful;
                }
            }
        }
    }

    /// The last variable gets the last value.
    fn assign(&mut self, pipeline: &Pipeline, values: &[Value]) {
        for (name, value) in pipeline.variables.iter().rev().zip(values.iter().rev()) {
            match pipeline.declares {
                true => self.variables.push((name.clone(), value.clone())),
                false => self.change(name, value),
            }
        }
    }

    fn change(&mut self, name: &str, value: &Value) {
        if let Some(variable) = self.variables.iter_mut().rfind(|it| it.0 == name) {
            variable.1 = if self.is_doubtful {
                Value::Unknown
            } else {
                value.clone()
            };
        }
    }

    fn pipeline(&mut self, pipeline: &Pipeline, dot: &Value) -> Value {
        let mut piped = None;
        for command in &pipeline.commands {
            piped = Some(match &command[..] {
                [Term::Word(name), terms @ ..] if name.starts_with(char::is_alphabetic) => {
                    let arguments = terms.iter().map(|it| self.term(it, dot));
                    let arguments: Vec<Value> = arguments.chain(piped).collect();
                    let value = self.call(name, &arguments).unwrap_or_default();
                    if let [Term::Word(first), ..] = terms
                        && CHANGERS.contains(&name.as_str())
                    {
                        self.change(first, &value);
                    }
                    value
                }
                [term] => self.term(term, dot),
                _ => Value::Unknown,
            });
        }
        piped.unwrap_or_default()
    }

    fn call(&mut self, name: &str, arguments: &[Value]) -> Option<Value> {
        let value = match (name, arguments) {
            _ if self.ration == 0 => return None,
            ("true" | "false", []) => Value::scalar(name),
            ("nil" | "fail", _) => Value::Nil,
            ("include" | "template" | "block", [name, rest @ ..]) => {
                let parts = self.chart.defines.get(name.sure()?)?;
                self.template(parts, rest.first().unwrap_or(&Value::Nil))?
                    .into()
            }
            ("tpl", [text, _]) if !text.printed().text.contains("{{") => text.clone(),
            ("tpl", [text, dot]) => {
                let template = Template::parse(text.sure()?)?;
                self.template(&template.parts, dot)?.into()
            }
            _ => call(name, arguments)?,
        };
        self.spend(value.size()).then_some(value)
    }

    fn term(&mut self, term: &Term, dot: &Value) -> Value {
        let (root, members) = match term {
            Term::Text(text) => (Text::new(text).into(), ""),
            Term::Group(inner, members) => (self.pipeline(inner, dot), members.as_str()),
            Term::Word(word) if word.starts_with('.') => (dot.clone(), word.as_str()),
            Term::Word(word) if word.starts_with('$') => {
                let (name, members) = word.split_once('.').unwrap_or((word, ""));
                let variable = self.variables.iter().rfind(|it| it.0 == name);
                (variable.map(|it| it.1.clone()).unwrap_or_default(), members)
            }
            Term::Word(word) if word.parse::<f64>().is_ok() => (Value::scalar(word), ""),
            Term::Word(word) => (self.call(word, &[]).unwrap_or_default(), ""),
        };
        let members = members.split('.').filter(|it| !it.is_empty());
        let value = members.fold(root, |value, key| value.member(key));
        // Maps are shared, and cost nothing until something is made of them.
        let size = value.entries().map_or(value.size(), |_| 0);
        if self.spend(size) {
            value
        } else {
            Value::Unknown
        }
    }
}

/// The key and the value for each time that a branch's body runs.
fn rounds(keyword: Keyword, value: Value) -> Vec<[Value; 2]> {
    match (keyword, &value) {
        (Keyword::Range, Value::List(elements)) => {
            let numbered = elements.iter().enumerate();
            Vec::from_iter(numbered.map(|it| [Value::scalar(it.0), it.1.clone()]))
        }
        (Keyword::Range, Value::Map(entries)) => Vec::from_iter(
            entries
                .iter()
                .map(|it| [Text::new(&it.0).into(), it.1.clone()]),
        ),
        (Keyword::Range, _) => vec![[Value::Unknown, Value::Unknown]],
        _ => vec![[Value::Unknown, value]],
    }
}

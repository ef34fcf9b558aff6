//! What a call does with input, and what it gives back.

use callweave_index::Symbol;
use callweave_wiring::sketch::{BLOCK, Expr, Invocation, Takes};

use super::callee::bodies_of;
use super::carriers::{Carrier, carrier, is_asserting, is_cleaning};
use super::flow::Flow;
use super::inputs::Inputs;
use super::value::{HOLE, Taint, Value, bit_of};

pub(super) struct Arguments<'a> {
    pub receiver: Option<Value>,
    pub all: Vec<(Option<&'a str>, Value)>,
}

impl Arguments<'_> {
    pub fn positional(&self) -> impl Iterator<Item = &Value> {
        self.all.iter().filter(|it| it.0.is_none()).map(|it| &it.1)
    }

    /// By position, by keyword, or as a field of a record among them.
    pub fn get(&self, name: &str) -> Option<Value> {
        let keyed = || {
            self.all
                .iter()
                .find(|it| it.0 == Some(name))
                .map(|it| &it.1)
        };
        match name {
            "receiver" => self.receiver.clone(),
            "all" => Some(Value::list(&Vec::from_iter(self.positional().cloned()))),
            _ if let Ok(place) = name.parse() => self.positional().nth(place).cloned(),
            _ => keyed()
                .or_else(|| self.positional().find_map(|it| it.field(name)))
                .cloned(),
        }
    }
}

impl<'a> Flow<'_, 'a> {
    pub fn call(&mut self, call: &'a Invocation) -> Value {
        let (receiver, function) = match &call.callee {
            Expr::Member(of, word) => {
                let holder = self.value(of);
                let member = self.member(of, &holder, word);
                (Some(holder), member)
            }
            other => (None, self.value(other)),
        };
        let handed = receiver.as_ref().and_then(|it| it.taint.clone());
        let mut arguments = Arguments {
            receiver,
            all: Vec::new(),
        };
        for (keyword, expr) in &call.arguments {
            self.analysis.verdicts.line = call.line;
            let value = match expr {
                Expr::Declare(place) => self.declare(*place, handed.clone()),
                other => self.value(other),
            };
            if let Some(keyword) = keyword.as_deref().filter(|&it| it != BLOCK) {
                self.analysis.verdicts.line = call.line;
                self.judge_setting(keyword, &value, None);
            }
            arguments.all.push((keyword.as_deref(), value));
        }
        let is_local = matches!(&call.callee, Expr::Name(word) if self.is_local(&word.text));
        let callee = self.source.sites.callee(&call.callee, &function, is_local);
        self.judge_call(call, &callee.called, &arguments);

        let name = call.callee.word().map_or("", |it| &*it.text);
        let inputs = Inputs::of(self.source.language);
        let given = Value::taint_of(arguments.all.iter().map(|it| &it.1));
        if inputs.fills(&callee.called) || name == "Decode" && function.is_input() {
            self.fill(&call.arguments, self.input(call.line).taint);
        }
        let sanitisers = self
            .source
            .chapter
            .sanitisers
            .iter()
            .filter(|_| given.is_some() || handed.is_some());
        let cleaned = sanitisers
            .filter(|it| it.check.sanitisers.covers(&callee.called))
            .fold(0, |all, it| all | bit_of(it.rule));
        let result = match callee.symbol {
            _ if inputs.is_call(&callee.called) => self.input(call.line),
            _ if cleaned != 0 => Value::tainted(given.or(handed).map(|it| Taint {
                cleaned: it.cleaned | cleaned,
                ..it
            })),
            Some(symbol) if callee.called.own.is_some() || carrier(name).is_none() => {
                self.own_call(call, symbol, &arguments, function.taint.clone())
            }
            _ => self.outside_call(call, name, &arguments, function.taint.clone()),
        };
        if is_asserting(name) {
            for word in call.arguments.iter().filter_map(|it| {
                if let Expr::Name(word) = &it.1 {
                    Some(word)
                } else {
                    None
                }
            }) {
                if cleaned == 0
                    && carrier(name).is_none()
                    && self.variable(&word.text).is_some_and(Value::is_input)
                {
                    self.mark_checked(word.text.clone().into());
                }
            }
        }
        Value {
            path: result.path.clone().or(function.path),
            ..result
        }
    }

    fn fill(&mut self, arguments: &[(Option<Box<str>>, Expr)], taint: Option<Taint>) {
        for (_, expr) in arguments {
            self.amend(expr, |_| Value::tainted(taint.clone()));
        }
    }

    /// `held` is the input in the receiver, which its methods are taken to give out.
    fn own_call(
        &mut self,
        call: &Invocation,
        symbol: Symbol<'a>,
        arguments: &Arguments<'a>,
        held: Option<Taint>,
    ) -> Value {
        let (step, mut result) = (self.step(call.line), Value::tainted(held));
        let has_input = arguments.all.iter().any(|it| it.1.is_input());
        let bodies = if has_input {
            bodies_of(symbol)
        } else {
            vec![symbol]
        };
        for body in bodies
            .into_iter()
            .filter(|it| it.definition().kind.is_function())
        {
            let Some((source, place)) = (has_input || self.analysis.is_root(body.file))
                .then(|| self.analysis.find(body))
                .flatten()
            else {
                continue;
            };
            let own = self.analysis.run(&source, place, None);
            result = result.or(Value {
                taint: own.taint.map(|it| it.through(step.clone())),
                fields: None,
                path: None,
                ..own
            });
            let parameters = &source.sketch.declarations[place as usize].parameters;
            let skipped = usize::from(
                arguments.receiver.is_some()
                    && parameters
                        .first()
                        .is_some_and(|it| it.takes == Takes::Receiver),
            );
            let mut position = skipped;
            for (keyword, value) in &arguments.all {
                let named = |name: &str| {
                    parameters.iter().position(|it| {
                        it.pattern
                            .word()
                            .is_some_and(|it| it.text.trim_start_matches('$') == name)
                    })
                };
                let parameter = match keyword {
                    Some(keyword) => named(keyword),
                    None => Some(position).filter(|&it| {
                        parameters
                            .get(it)
                            .is_some_and(|it| it.takes != Takes::Keywords)
                    }),
                };
                position += usize::from(keyword.is_none());
                let (Some(parameter), Some(taint)) = (parameter, &value.taint) else {
                    continue;
                };
                let passed = Taint {
                    is_passed: true,
                    ..taint.clone().through(step.clone())
                };
                let back = self.analysis.run(
                    &source,
                    place,
                    Some((
                        parameter,
                        Value {
                            taint: Some(passed),
                            ..value.clone()
                        },
                    )),
                );
                // The run may have been made for another caller, whose steps its result has.
                if let Some(Taint {
                    cleaned,
                    is_checked,
                    ..
                }) = back.taint.clone().filter(|it| it.is_passed)
                {
                    let taint = Some(Taint {
                        cleaned,
                        is_checked,
                        ..taint.clone().through(step.clone())
                    });
                    result = result.or(Value {
                        taint,
                        text: back.text,
                        ..Value::default()
                    });
                }
            }
        }
        match () {
            () if is_cleaning(symbol.name()) => Value::default(),
            // What is made of input holds it.
            () if symbol.definition().kind.is_type() => {
                Value::tainted(Value::taint_of(arguments.all.iter().map(|it| &it.1)))
            }
            () => result,
        }
    }

    fn outside_call(
        &mut self,
        call: &'a Invocation,
        name: &str,
        arguments: &Arguments<'a>,
        held: Option<Taint>,
    ) -> Value {
        let values: Vec<Value> = arguments.all.iter().map(|it| it.1.clone()).collect();
        let receiver = arguments
            .receiver
            .clone()
            .filter(|it| it.text.is_some() || it.is_input());
        let together = || Vec::from_iter(receiver.iter().chain(&values).cloned());
        match carrier(name) {
            Some(Carrier::Format) => self.formatted(&together()),
            Some(Carrier::Join) if values.iter().any(|it| it.spelling().starts_with('[')) => {
                Value::tainted(Value::taint_of(&together()))
            }
            Some(Carrier::Join) => Value::joined(
                &together(),
                if name.eq_ignore_ascii_case("concat") {
                    ""
                } else {
                    "/"
                },
            ),
            Some(Carrier::Append) => {
                let whole = Value::joined(&together(), "");
                if let Expr::Member(of, _) = &call.callee {
                    let is_list = receiver
                        .as_ref()
                        .is_some_and(|it| it.spelling().starts_with('['));
                    let kept = Value {
                        is_fixed: whole.is_fixed && !is_list,
                        ..whole.clone()
                    };
                    self.amend(of, |old| Value {
                        path: old.path,
                        ..kept
                    });
                }
                whole
            }
            Some(Carrier::Convert) => match (&receiver, &values[..]) {
                (None, [only]) if only.text.is_some() => Value {
                    path: None,
                    fields: None,
                    ..only.clone()
                },
                (None, [_, _, ..])
                    if name.starts_with(char::is_uppercase)
                        || matches!(name, "listOf" | "arrayOf" | "asList") =>
                {
                    Value {
                        path: None,
                        ..Value::list(&values)
                    }
                }
                _ => Value::tainted(Value::taint_of(&together()).or(held)),
            },
            Some(Carrier::Keep) => {
                receiver.map_or(Value::tainted(Value::taint_of(&values)), |it| Value {
                    path: None,
                    ..it
                })
            }
            Some(Carrier::Fill) => {
                let taint = values.first().and_then(|it| it.taint.clone());
                if taint.is_some() {
                    self.fill(&call.arguments[1..], taint);
                }
                Value::default()
            }
            Some(Carrier::Stop) => Value::default(),
            // `Paths.get` and the like are told from a lookup by their holder.
            None if name == "get"
                && arguments
                    .receiver
                    .as_ref()
                    .is_some_and(|it| it.spelling() == "Paths") =>
            {
                Value::joined(&values, "/")
            }
            None => Value::tainted(held),
        }
    }

    /// A template's `%s`, `{}` and `{name}` are filled in order. `%d` holds no text.
    fn formatted(&self, parts: &[Value]) -> Value {
        let Some(start) = parts.iter().position(|it| it.text.is_some()) else {
            return Value::tainted(Value::taint_of(parts));
        };
        let (template, values) = (&parts[start], &parts[start + 1..]);
        let is_numeric = |it: &str| {
            it.contains("%d")
                && !["%s", "%v", "%r", "%q", "{"]
                    .iter()
                    .any(|hole| it.contains(hole))
        };
        let mut rest = template.spelling();
        if is_numeric(rest) {
            return Value {
                is_fixed: template.is_fixed,
                ..template.clone()
            };
        }
        let (mut pieces, mut given) = (Vec::new(), values.iter());
        let unknown = Value {
            is_fixed: values.iter().all(|it| it.is_fixed) && !values.is_empty(),
            ..Value::default()
        };
        while let Some(at) = rest.find(['%', '{']) {
            let (before, hole) = rest.split_at(at);
            let length = match hole.starts_with('{') {
                true => hole.find('}').map(|it| it + 1),
                false => hole
                    .find(')')
                    .filter(|_| hole.starts_with("%("))
                    .map(|it| it + 2)
                    .or(hole[1..]
                        .starts_with(['s', 'v', 'r', 'q', 'd'])
                        .then_some(2)),
            };
            let Some(hole) = length.and_then(|it| hole.get(..it)) else {
                pieces.push(Value::constant(&rest[..=at]));
                rest = &rest[at + 1..];
                continue;
            };
            let captured = self
                .variable(hole.trim_matches(['{', '}']))
                .filter(|_| hole != HOLE && values.is_empty());
            let value = captured
                .or_else(|| given.next())
                .filter(|it| !it.spelling().starts_with('['));
            pieces.extend([Value::constant(before), value.unwrap_or(&unknown).clone()]);
            rest = &rest[at + hole.len()..];
        }
        pieces.push(Value::constant(rest));
        let whole = Value::joined(&pieces, "");
        Value {
            taint: Value::taint_of(parts.iter().chain([&whole])),
            ..whole
        }
    }
}

//! One run through a function's sketch.

use std::rc::Rc;

use callweave_wiring::sketch::{Expr, Kind, Word};
use rustc_hash::FxHashMap;

use super::carriers::is_testing;
use super::functions::{Analysis, Source};
use super::inputs::{Inputs, is_input_parameter};
use super::value::{Taint, Value};
use crate::Step;

/// By name. A field of the receiver is under `.name`.
pub(super) type Frame = FxHashMap<Rc<str>, Value>;

pub(super) struct Flow<'f, 'a> {
    pub analysis: &'f mut Analysis<'a>,
    pub source: &'f Source<'a>,
    globals: Rc<Frame>,
    locals: Frame,
    /// What each assignment replaced, so that a branch or an inner function can be taken back.
    journal: Vec<(Rc<str>, Option<Value>)>,
    returned: Option<Value>,
    /// At the top of a file, the functions that were met and left for later.
    deferred: Option<Vec<u32>>,
    /// The variables with input that have been read, and on which line.
    reads: Vec<(Rc<str>, u32)>,
    pub function_name: &'a str,
}

impl<'f, 'a> Flow<'f, 'a> {
    pub fn new(analysis: &'f mut Analysis<'a>, source: &'f Source<'a>, globals: Rc<Frame>) -> Self {
        Self {
            analysis,
            source,
            globals,
            locals: Frame::default(),
            journal: Vec::new(),
            returned: None,
            deferred: None,
            reads: Vec::new(),
            function_name: "",
        }
    }

    pub fn top(mut self) -> (Frame, Vec<u32>) {
        self.deferred = Some(Vec::new());
        self.value(&self.source.sketch.top);
        (self.locals, self.deferred.unwrap_or_default())
    }

    pub fn step(&self, line: u32) -> Step {
        Step {
            file: self.source.file,
            line,
        }
    }

    pub fn input(&self, line: u32) -> Value {
        Value::tainted(Some(Taint::from(self.step(line))))
    }

    /// Runs it with the variables around it. `given` is by parameter.
    pub fn function(&mut self, place: u32, given: impl Fn(usize) -> Option<Value>) -> Value {
        let declaration = &self.source.sketch.declarations[place as usize];
        let (mark, outer) = (
            self.journal.len(),
            (self.returned.take(), self.function_name),
        );
        if !declaration.name.text.is_empty() {
            self.function_name = &declaration.name.text;
        }
        let registration = self
            .analysis
            .registration(self.source.file, declaration.name.line)
            .map(str::to_owned);
        for (place, parameter) in declaration.parameters.iter().enumerate() {
            let line = parameter
                .pattern
                .word()
                .map_or(declaration.name.line, |it| it.line);
            let is_input = is_input_parameter(
                self.source.language,
                parameter,
                place,
                registration.as_deref(),
            );
            let value = given(place).unwrap_or_else(|| {
                if is_input {
                    self.input(line)
                } else {
                    Value::default()
                }
            });
            self.bind(&parameter.pattern, value, false);
        }
        let last = self.value(&declaration.body);
        let result = match self.returned.take() {
            Some(returned) if last.is_input() => returned.or(last),
            returned => returned.unwrap_or(last),
        };
        (self.returned, self.function_name) = outer;
        self.take_back(mark);
        result
    }

    pub fn is_local(&self, name: &str) -> bool {
        self.locals.contains_key(name)
    }

    pub fn variable(&self, name: &str) -> Option<&Value> {
        self.locals.get(name).or_else(|| self.globals.get(name))
    }

    fn set(&mut self, name: Rc<str>, value: Value) {
        let old = self.locals.insert(name.clone(), value);
        self.journal.push((name, old));
    }

    /// Gives the last value of each variable that was set since a mark.
    fn take_back(&mut self, mark: usize) -> Frame {
        let mut changed = Frame::default();
        for (name, old) in self.journal.drain(mark..).rev() {
            let new = match old {
                Some(old) => self.locals.insert(name.clone(), old),
                None => self.locals.remove(&name),
            };
            changed.entry(name).or_insert(new.unwrap_or_default());
        }
        changed
    }

    pub fn value(&mut self, expr: &'a Expr) -> Value {
        match expr {
            Expr::Unknown => Value::default(),
            Expr::This => Value::named(None, "this"),
            Expr::Nothing => Value::constant("null"),
            Expr::Flag(flag) => Value::constant(if *flag { "true" } else { "false" }),
            Expr::Text(text) | Expr::Pattern(text) => Value::constant(text),
            Expr::Name(word) => self.name(word),
            Expr::Member(of, word) => {
                let holder = self.value(of);
                self.member(of, &holder, word)
            }
            Expr::Index(of, key) => {
                let (holder, key) = (self.value(of), self.value(key));
                let field = key.text.as_ref().and_then(|it| holder.field(it)).cloned();
                field.unwrap_or(Value {
                    text: None,
                    fields: None,
                    ..holder
                })
            }
            Expr::Join(parts) => Value::joined(&self.values(parts), ""),
            Expr::List(items) => Value::list(&self.values(items)),
            Expr::Record(pairs) => self.record(pairs),
            Expr::Call(call) => self.call(call),
            Expr::Spread(inner) => Value {
                text: None,
                ..self.value(inner)
            },
            Expr::Declare(place) => self.declare(*place, None),
            Expr::Assign { target, value, .. } => {
                let value = self.value(value);
                self.bind(target, value.clone(), true);
                value
            }
            Expr::Return(inner) => {
                let value = self.value(inner);
                self.returned = Some(
                    self.returned
                        .take()
                        .map_or(value.clone(), |it| it.or(value)),
                );
                Value::default()
            }
            Expr::Loop {
                pattern,
                over,
                body,
            } => {
                let over = self.value(over);
                self.bind(
                    pattern,
                    Value {
                        is_fixed: over.is_fixed,
                        ..Value::tainted(over.taint)
                    },
                    false,
                );
                Value::tainted(self.branches(std::slice::from_ref(body)).taint)
            }
            Expr::Steps(steps) | Expr::Scope(steps) => self.steps(steps),
            Expr::Either(branches) => self.branches(branches),
        }
    }

    fn values(&mut self, all: &'a [Expr]) -> Vec<Value> {
        all.iter().map(|it| self.value(it)).collect()
    }

    fn name(&mut self, word: &Word) -> Value {
        let known = self.variable(&word.text).cloned();
        if !self.is_local(&word.text)
            && Inputs::of(self.source.language).is_read(None, &word.text, self.source.serves)
        {
            return self.input(word.line);
        }
        let named = Value::named(None, &word.text);
        let Some(known) = known else { return named };
        if known.is_input() {
            self.reads.push((word.text.clone().into(), word.line));
        }
        Value {
            path: known.path.clone().or(named.path),
            is_fixed: known.is_fixed || named.is_fixed && !known.is_input(),
            ..known
        }
    }

    pub fn member(&mut self, of: &Expr, holder: &Value, word: &Word) -> Value {
        let (inputs, name) = (Inputs::of(self.source.language), &*word.text);
        let holders = [
            of.word().map(|it| &*it.text),
            holder.path.as_deref().map(super::names::leaf),
        ];
        if !holder.is_input()
            && holders
                .iter()
                .any(|it| it.is_some() && inputs.is_read(*it, name, self.source.serves))
        {
            return self.input(word.line);
        }
        let own = is_receiver(of)
            .then(|| self.variable(&format!(".{name}")))
            .flatten();
        let named = Value::named(holder.path.as_deref(), name);
        match own.or(holder.field(name)) {
            Some(known) => Value {
                path: known.path.clone().or(named.path),
                ..known.clone()
            },
            None if super::carriers::carrier(name) == Some(super::carriers::Carrier::Stop) => named,
            None => Value {
                taint: holder.taint.clone(),
                is_fixed: named.is_fixed && !holder.is_input(),
                ..named
            },
        }
    }

    fn record(&mut self, pairs: &'a [(Expr, Expr)]) -> Value {
        let mut fields = Vec::new();
        for (key, expr) in pairs {
            let (name, value) = (self.value(key), self.value(expr));
            let name: Rc<str> = name.spelling().into();
            let line = key.word().or(expr.word()).map(|it| it.line);
            self.judge_setting(&name, &value, line);
            fields.push((name, value));
        }
        let values = || fields.iter().map(|it| &it.1);
        Value {
            taint: Value::taint_of(values()),
            is_fixed: values().all(|it| it.is_fixed),
            fields: Some(fields.into()),
            ..Value::default()
        }
    }

    /// `handed` is what a function that is written as an argument is called with.
    pub fn declare(&mut self, place: u32, handed: Option<Taint>) -> Value {
        let declaration = &self.source.sketch.declarations[place as usize];
        self.analysis.verdicts.line = declaration.first_line;
        self.values(&declaration.decorators);
        match (declaration.kind, &mut self.deferred) {
            (Kind::Function, Some(deferred)) if handed.is_none() && !is_flag(&declaration.body) => {
                deferred.push(place)
            }
            (Kind::Function, _) => {
                let deferred = self.deferred.take();
                let result =
                    self.function(place, |_| handed.clone().map(|it| Value::tainted(Some(it))));
                self.deferred = deferred;
                return result;
            }
            (Kind::Class, _) => _ = self.value(&declaration.body),
            (Kind::Field, _) => {
                let value = self.value(&declaration.body);
                self.judge_setting(&declaration.name.text, &value, Some(declaration.name.line));
                // A field that is not a constant by its name may be set anywhere.
                let is_kept = Value::named(None, &declaration.name.text).is_fixed
                    || value
                        .text
                        .as_ref()
                        .is_none_or(|it| it.len() > "false".len());
                let value = if is_kept { value } else { Value::default() };
                self.set(format!(".{}", declaration.name.text).into(), value.clone());
                self.set(declaration.name.text.clone().into(), value);
            }
        }
        Value::default()
    }

    pub fn bind(&mut self, target: &'a Expr, mut value: Value, is_assigned: bool) {
        if let Some(word) = target.word() {
            self.analysis.verdicts.line = word.line;
            value.taint = value.taint.map(|it| it.through(self.step(word.line)));
        }
        match target {
            Expr::Name(word) | Expr::Member(_, word) if is_assigned => {
                self.judge_setting(&word.text, &value, Some(word.line))
            }
            // Ruby's setter.
            Expr::Call(call) if let Some(word) = call.callee.word() => {
                self.judge_setting(&word.text, &value, Some(word.line))
            }
            Expr::Index(_, key) if let Expr::Text(key) = &**key => {
                self.judge_setting(key, &value, None)
            }
            _ => {}
        }
        let part = Value::tainted(value.taint.clone());
        match target {
            Expr::Name(word) => self.set(word.text.clone().into(), value),
            Expr::Member(of, word) if is_receiver(of) => {
                self.set(format!(".{}", word.text).into(), value)
            }
            Expr::Index(of, _) if value.is_input() => self.amend(of, |it| Value {
                fields: None,
                ..it.or(part)
            }),
            Expr::List(targets) | Expr::Steps(targets) => targets
                .iter()
                .for_each(|it| self.bind(it, part.clone(), false)),
            Expr::Spread(inner) => self.bind(inner, part, false),
            Expr::Record(pairs) => {
                for (key, target) in pairs {
                    let word = match key {
                        Expr::Text(text) => Word {
                            text: text.as_str().into(),
                            line: target.word().map_or(0, |it| it.line),
                            offset: 0,
                        },
                        _ => Word::default(),
                    };
                    let member = self.member(&Expr::Unknown, &value, &word);
                    self.bind(target, member, false);
                }
            }
            _ => {}
        }
    }

    /// Changes a variable in place, if the expression is one.
    pub fn amend(&mut self, expr: &Expr, change: impl FnOnce(Value) -> Value) {
        match expr {
            Expr::Name(word) => {
                let old = self.variable(&word.text).cloned().unwrap_or_default();
                self.set(word.text.clone().into(), change(old));
            }
            // `text.append(a).append(b)`
            Expr::Call(call) if let Expr::Member(of, _) = &call.callee => self.amend(of, change),
            _ => {}
        }
    }

    /// What stands before branches is their condition.
    fn steps(&mut self, steps: &'a [Expr]) -> Value {
        let (mark, mut last) = (self.reads.len(), Value::default());
        for step in steps {
            if matches!(step, Expr::Either(_)) && steps.len() <= 3 {
                let tested = self.reads.split_off(mark.min(self.reads.len()));
                for (name, _) in tested
                    .into_iter()
                    .filter(|it| is_testing(self.source.text.line(it.1)))
                {
                    self.mark_checked(name);
                }
            }
            last = self.value(step);
        }
        last
    }

    pub fn mark_checked(&mut self, name: Rc<str>) {
        let mut value = self.variable(&name).cloned().unwrap_or_default();
        value.taint.iter_mut().for_each(|it| it.is_checked = true);
        self.set(name, value);
    }

    /// A single branch may not be taken.
    fn branches(&mut self, branches: &'a [Expr]) -> Value {
        let (mut result, mut changes) = (
            None::<Value>,
            FxHashMap::<Rc<str>, (Value, usize)>::default(),
        );
        for branch in branches {
            let mark = self.journal.len();
            let value = self.value(branch);
            result = Some(result.map_or(value.clone(), |it| it.or(value)));
            for (name, new) in self.take_back(mark) {
                let merged = changes
                    .remove(&name)
                    .map_or((new.clone(), 1), |it| (it.0.or(new), it.1 + 1));
                changes.insert(name, merged);
            }
        }
        for (name, (new, count)) in changes {
            let old = self
                .variable(&name)
                .filter(|_| count < branches.len().max(2))
                .cloned();
            self.set(name, old.map_or(new.clone(), |it| it.or(new)));
        }
        result.unwrap_or_default()
    }
}

fn is_receiver(expr: &Expr) -> bool {
    matches!(expr, Expr::This) || matches!(expr, Expr::Name(word) if *word.text == *"self")
}

/// A callback that only says yes or no is a setting.
fn is_flag(body: &Expr) -> bool {
    match body {
        Expr::Flag(_) => true,
        Expr::Return(inner) => is_flag(inner),
        Expr::Steps(steps) | Expr::Scope(steps) => matches!(&steps[..], [only] if is_flag(only)),
        _ => false,
    }
}

//! Declarations: their members, ancestors, decorators and objects.

use std::rc::Rc;

use callweave_facts::{Family, FileId};

use super::values::{Code, ScopeId, Thing, is_variable};
use super::{Call, CodeId, Frame, Machine, Value};
use crate::sketch::{Declaration, Expr, Kind};

const MOST_ANCESTORS: usize = 40;
const CONSTRUCTORS: [&str; 4] = ["__init__", "constructor", "__construct", "initialize"];

impl<'w> Machine<'w> {
    pub fn declaration(&self, id: CodeId) -> &'w Declaration {
        self.codes[id.0].declaration
    }

    pub fn name_of(&self, id: CodeId) -> &'w str {
        &self.declaration(id).name.text
    }

    pub fn file_of(&self, id: CodeId) -> FileId {
        self.codes[id.0].frame.file
    }

    /// The class that a value is, or is an object of.
    pub fn class_of(&mut self, value: Value<'w>) -> Option<CodeId> {
        let value = self.force(value);
        match (value, self.thing(value)) {
            (Value::Code(id), _) => (self.declaration(id).kind == Kind::Class).then_some(id),
            (_, Some(&Thing::Instance(class))) => Some(class),
            (_, Some(&Thing::Indexed(generic, _))) => self.class_of(generic),
            _ => None,
        }
    }

    /// One with a name is the same each time that it is met in one scope.
    fn code(&mut self, index: u32, frame: Frame<'w>) -> CodeId {
        let declaration = &self.sketches.of(frame.file).declarations[index as usize];
        let (key, next) = (((frame.file, index), frame.scope), CodeId(self.codes.len()));
        if !declaration.name.text.is_empty() {
            let known = *self.named_codes.entry(key).or_insert(next);
            if known != next {
                return known;
            }
        }
        self.codes.push(Code {
            index,
            declaration,
            frame,
            holder: None,
            scope: None,
            members: Vec::new(),
            value: None,
        });
        next
    }

    pub(super) fn code_at(&mut self, file: FileId, index: u32) -> CodeId {
        let frame = self.top_frame(file);
        self.code(index, frame)
    }

    pub(super) fn declare(&mut self, index: u32) -> Value<'w> {
        let (here, class) = (self.frame.scope, self.scopes[self.frame.scope.0].class);
        let declaration = &self.sketches.of(self.frame.file).declarations[index as usize];
        let is_named = !declaration.name.text.is_empty();
        let mut frame = self.frame;
        // A method does not see its class's names, but those around the class.
        if let Some(class) = class.filter(|_| is_named) {
            frame.scope = self.codes[class.0].frame.scope;
        }
        let id = self.code(index, frame);
        if let Some(class) = class.filter(|_| is_named) {
            self.codes[id.0].holder = Some(class);
            self.codes[class.0].members.push(id);
        }
        let mut value = Value::Code(id);
        if is_named {
            self.bind(here, &declaration.name.text, value);
        }
        let is_in_marked_file = !self.survey.marks(frame.file).is_empty();
        if !is_in_marked_file && !self.seeks_requests {
            return value;
        }
        match declaration.kind {
            Kind::Function if self.seeks_requests || self.is_code_marked(id) => {
                self.runs.waiting.push_back(id);
                let survey = self.survey;
                (survey.frameworks_of(frame.file)).for_each(|it| (it.function)(self, id));
            }
            Kind::Field if self.is_code_marked(id) => _ = self.field_value(id),
            Kind::Class => {
                self.members(id);
                let survey = self.survey;
                (survey.frameworks_of(frame.file)).for_each(|it| (it.class)(self, id));
            }
            _ => {}
        }
        if self.family(frame.file) == Some(Family::Python) {
            for decorator in declaration.decorators.iter().rev() {
                let mut call = self.call_of(decorator, declaration.first_line);
                call.line = decorator.word().map_or(call.line, |it| it.line);
                call.arguments.push(value);
                value = self.dispatch(call);
            }
            if is_named && matches!(value, Value::Router(_)) {
                self.bind(here, &declaration.name.text, value);
            }
        }
        value
    }

    pub(super) fn field_value(&mut self, id: CodeId) -> Option<Value<'w>> {
        if self.codes[id.0].value.is_none() {
            self.codes[id.0].value = Some(Value::Code(id));
            let (frame, body) = (self.codes[id.0].frame, &self.declaration(id).body);
            let value = self.within(frame, |m| m.evaluate(body));
            if value != Value::Unknown {
                self.codes[id.0].value = Some(value);
            }
        }
        self.codes[id.0].value
    }

    fn class_scope(&mut self, class: CodeId) -> ScopeId {
        if let Some(scope) = self.codes[class.0].scope {
            return scope;
        }
        let (outer, declaration) = (self.codes[class.0].frame, self.declaration(class));
        let frame = Frame {
            scope: self.new_scope(Some(outer.scope)),
            this: Value::Code(class),
            ..outer
        };
        self.scopes[frame.scope.0].class = Some(class);
        self.codes[class.0].scope = Some(frame.scope);
        if declaration.kind == Kind::Class {
            self.within(frame, |m| m.evaluate(&declaration.body));
        }
        frame.scope
    }

    /// The functions, fields and classes that a class itself declares.
    pub fn members(&mut self, class: CodeId) -> Vec<CodeId> {
        self.class_scope(class);
        self.codes[class.0].members.clone()
    }

    /// With the inherited ones that it does not hide.
    pub fn methods(&mut self, class: CodeId) -> Vec<CodeId> {
        let mut all: Vec<CodeId> = Vec::new();
        for ancestor in self.lineage(class) {
            let mut own = self.members(ancestor);
            own.retain(|&one| {
                self.declaration(one).kind == Kind::Function
                    && all.iter().all(|&it| self.name_of(it) != self.name_of(one))
            });
            all.extend(own);
        }
        all
    }

    /// A class's bases; a field's type.
    pub fn types(&mut self, id: CodeId) -> Vec<Value<'w>> {
        let all = self.declaration(id).types.iter();
        all.map(|it| self.evaluate_in(id, it)).collect()
    }

    /// An expression of a declaration's header.
    pub fn evaluate_in(&mut self, id: CodeId, expr: &'w Expr) -> Value<'w> {
        self.within(self.codes[id.0].frame, |m| m.evaluate(expr))
    }

    /// A class and all that it derives from, depth first: the project's classes, and outside names.
    pub fn ancestry(&mut self, class: CodeId) -> Vec<Value<'w>> {
        let (mut all, mut pending) = (Vec::new(), vec![Value::Code(class)]);
        while let Some(base) = pending.pop().filter(|_| all.len() < MOST_ANCESTORS) {
            match self.class_of(base) {
                Some(class) if all.contains(&Value::Code(class)) => {}
                Some(class) => {
                    all.push(Value::Code(class));
                    pending.extend(self.types(class).into_iter().rev());
                }
                None => all.push(base),
            }
        }
        all
    }

    /// The project's classes among those.
    pub fn lineage(&mut self, class: CodeId) -> Vec<CodeId> {
        let own = |it| match it {
            Value::Code(id) => Some(id),
            _ => None,
        };
        self.ancestry(class).into_iter().filter_map(own).collect()
    }

    pub(super) fn inherited(&mut self, class: CodeId, name: &str) -> Option<Value<'w>> {
        let own = self.class_scope(class);
        self.local(own, name).or_else(|| {
            self.lineage(class).into_iter().find_map(|it| {
                let scope = self.class_scope(it);
                self.local(scope, name)
            })
        })
    }

    /// Its decorators, annotations or attributes, each as a call that has not been made.
    pub fn annotations(&mut self, id: CodeId) -> Vec<Rc<Call<'w>>> {
        self.calls_in(id, &self.declaration(id).decorators)
    }

    pub fn calls_in(
        &mut self,
        id: CodeId,
        all: impl IntoIterator<Item = &'w Expr>,
    ) -> Vec<Rc<Call<'w>>> {
        let one = |m: &mut Self, expr: &'w Expr| match expr {
            Expr::Call(invocation) => m.prepare(invocation),
            bare => m.call_of(bare, bare.word().map_or(0, |it| it.line)),
        };
        self.within(self.codes[id.0].frame, |m| {
            all.into_iter().map(|it| one(m, it).into()).collect()
        })
    }

    /// The calls that stand directly in a class's body, as Ruby's declarations do.
    pub fn declarations_in(&mut self, class: CodeId) -> Vec<Rc<Call<'w>>> {
        let steps = match &self.declaration(class).body {
            Expr::Steps(steps) => &steps[..],
            _ => &[],
        };
        self.calls_in(class, steps.iter().filter(|it| matches!(it, Expr::Call(_))))
    }

    /// A struct that Go or Rust makes from its fields.
    pub(super) fn literal(&mut self, call: &Call<'w>) -> Option<Value<'w>> {
        let is_literal = matches!(self.family(call.file), Some(Family::Go | Family::Rust));
        let class = call.target.or_else(|| self.symbol_of(call.callee));
        let class = class
            .filter(|it| is_literal && !it.definition().kind.is_function() && !is_variable(*it))?;
        let fields: Vec<_> = class
            .members()
            .into_iter()
            .filter(|&it| is_variable(it))
            .collect();
        let Value::List(id) = call.at(0) else {
            return Some(call.at(0));
        };
        if fields.is_empty() {
            return Some(call.at(0));
        }
        let record = self.new_object(Thing::Record);
        for (field, value) in fields.into_iter().zip(self.lists[id].clone()) {
            self.set_field(record, field.name().into(), value);
        }
        Some(record)
    }

    pub(super) fn construct(&mut self, class: CodeId, call: &Call<'w>) -> Value<'w> {
        let this = self.new_object(Thing::Instance(class));
        self.codes[class.0].value = Some(this);
        for ancestor in self.lineage(class).into_iter().rev() {
            let frame = Frame {
                this,
                run: self.frame.run,
                ..self.codes[ancestor.0].frame
            };
            for initialiser in &self.declaration(ancestor).initialisers {
                self.within(frame, |m| m.evaluate(initialiser));
            }
        }
        let mut names = CONSTRUCTORS.into_iter().chain([self.name_of(class)]);
        match names.find_map(|it| self.inherited(class, it)) {
            Some(Value::Code(constructor)) => _ = self.enter(constructor, call, Some(this)),
            _ => (call.keywords.iter()).for_each(|it| self.set_field(this, it.0.clone(), it.1)),
        }
        this
    }
}

//! What the machine knows of a value. Values point into the machine's own tables.

use std::rc::Rc;

use callweave_facts::FileId;
use callweave_index::Symbol;

use super::{Call, Frame, HOLE, Machine, RunId};
use crate::routers::{EntryId, RouterId};
use crate::sketch::Declaration;
use crate::survey::Origin;

/// No path or name is longer, and no table of routes.
const MOST_TEXT_BYTES: usize = 2_000;
const MOST_ITEMS: usize = 10_000;

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Value<'w> {
    #[default]
    Unknown,
    Nothing,
    Flag(bool),
    Text(usize),
    List(usize),
    Object(usize),
    Code(CodeId),
    /// A definition whose file has not been read.
    Symbol(Symbol<'w>),
    Module(FileId),
    Router(RouterId),
    Entry(EntryId),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct CodeId(pub(super) usize);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct ScopeId(pub usize);

#[derive(Clone)]
pub(super) enum Thing<'w> {
    Record,
    /// A parameter, or a name that leads nowhere.
    Opaque(&'w str),
    Outside(Origin),
    Member {
        of: Value<'w>,
        name: Rc<str>,
        target: Option<Symbol<'w>>,
    },
    Indexed(Value<'w>, Value<'w>),
    Called(Rc<Call<'w>>),
    Instance(CodeId),
    Joined(Rc<[Value<'w>]>),
    Either(Rc<[Value<'w>]>),
    Spread(Value<'w>),
}

pub(super) struct Object<'w> {
    pub thing: Thing<'w>,
    pub fields: Vec<(Rc<str>, Value<'w>)>,
    /// What it turned out to be.
    pub result: Option<Value<'w>>,
    pub run: RunId,
}

#[derive(Default)]
pub(super) struct Scope<'w> {
    pub parent: Option<ScopeId>,
    pub names: Vec<(&'w str, Value<'w>)>,
    /// The class whose body this is.
    pub class: Option<CodeId>,
}

/// A function, a class or a field, with what was around it when it was declared.
pub(super) struct Code<'w> {
    pub index: u32,
    pub declaration: &'w Declaration,
    pub frame: Frame<'w>,
    pub holder: Option<CodeId>,
    /// A class's own names, once its body has been run.
    pub scope: Option<ScopeId>,
    pub members: Vec<CodeId>,
    /// A field's value; a class's latest object.
    pub value: Option<Value<'w>>,
}

impl<'w> Machine<'w> {
    pub fn new_text(&mut self, text: &str) -> Value<'w> {
        if text.len() > MOST_TEXT_BYTES {
            return Value::Unknown;
        }
        self.texts.push(text.into());
        Value::Text(self.texts.len() - 1)
    }

    pub fn new_list(&mut self, mut items: Vec<Value<'w>>) -> Value<'w> {
        items.truncate(MOST_ITEMS);
        self.lists.push(items);
        Value::List(self.lists.len() - 1)
    }

    pub(super) fn new_object(&mut self, thing: Thing<'w>) -> Value<'w> {
        self.objects.push(Object {
            thing,
            fields: Vec::new(),
            result: None,
            run: self.frame.run,
        });
        Value::Object(self.objects.len() - 1)
    }

    pub(super) fn new_scope(&mut self, parent: Option<ScopeId>) -> ScopeId {
        self.scopes.push(Scope {
            parent,
            ..Scope::default()
        });
        ScopeId(self.scopes.len() - 1)
    }

    pub(super) fn thing(&self, value: Value<'w>) -> Option<&Thing<'w>> {
        match value {
            Value::Object(id) => Some(&self.objects[id].thing),
            _ => None,
        }
    }

    pub(super) fn own_field(&self, value: Value<'w>, name: &str) -> Option<Value<'w>> {
        let Value::Object(id) = value else {
            return None;
        };
        let mut fields = self.objects[id].fields.iter();
        fields.rfind(|it| *it.0 == *name).map(|it| it.1)
    }

    pub(super) fn set_field(&mut self, of: Value<'w>, name: Rc<str>, value: Value<'w>) {
        if let Value::Object(id) = of {
            self.objects[id].fields.push((name, value));
        }
    }

    /// The call that made a value, without working it out.
    pub fn call_behind(&self, value: Value<'w>) -> Option<Rc<Call<'w>>> {
        match self.thing(value)? {
            Thing::Called(call) => Some(call.clone()),
            _ => None,
        }
    }

    /// What stands before the dot, without working it out.
    pub fn owner_behind(&self, value: Value<'w>) -> Option<Value<'w>> {
        match *self.thing(value)? {
            Thing::Member { of, .. } => Some(of),
            _ => None,
        }
    }

    /// `of[key]`, without working it out.
    pub fn index_behind(&self, value: Value<'w>) -> Option<(Value<'w>, Value<'w>)> {
        match *self.thing(value)? {
            Thing::Indexed(of, key) => Some((of, key)),
            _ => None,
        }
    }

    /// `None` if it is not a string, even in part.
    pub fn text(&mut self, value: Value<'w>) -> Option<String> {
        match self.force(value) {
            Value::Text(id) => Some(self.texts[id].to_string()),
            _ => None,
        }
    }

    /// Empty for what is left out, and a hole for what is not known.
    pub fn path_text(&mut self, value: Value<'w>) -> String {
        match self.force(value) {
            Value::Text(id) => self.texts[id].to_string(),
            Value::Nothing => String::new(),
            _ => HOLE.to_string(),
        }
    }

    /// A list's items. Anything else is a list of itself, and what is left out an empty one.
    pub fn items(&mut self, value: Value<'w>) -> Vec<Value<'w>> {
        self.step(|m| match m.force(value) {
            Value::Nothing => Vec::new(),
            Value::List(id) => {
                let mut items = Vec::new();
                for item in m.lists[id].clone() {
                    match m.thing(item) {
                        _ if items.len() >= MOST_ITEMS => break,
                        Some(&Thing::Spread(inner)) => items.extend(m.items(inner)),
                        _ => items.push(item),
                    }
                }
                items
            }
            _ => vec![value],
        })
    }

    /// The items of lists within lists. It reads no file to learn that something is not a list.
    pub fn flat(&mut self, values: &[Value<'w>]) -> Vec<Value<'w>> {
        let mut all = Vec::new();
        for &value in values {
            let list = match self.thing(value) {
                _ if all.len() >= MOST_ITEMS => break,
                Some(&Thing::Spread(inner)) => self.force(inner),
                _ if self.symbol_of(value).is_some_and(is_variable) => self.force(value),
                _ => self.peek(value),
            };
            match list {
                Value::Nothing => {}
                Value::List(_) => {
                    let items = self.items(list);
                    all.extend(self.step(|m| m.flat(&items)));
                }
                _ => all.push(value),
            }
        }
        all
    }

    pub fn texts(&mut self, value: Value<'w>) -> Vec<String> {
        let items = self.items(value).into_iter();
        items.filter_map(|it| self.text(it)).collect()
    }

    /// A record's fields, in the order written.
    pub fn fields(&mut self, value: Value<'w>) -> Vec<(Rc<str>, Value<'w>)> {
        match self.force(value) {
            Value::Object(id) => self.objects[id].fields.clone(),
            _ => Vec::new(),
        }
    }

    pub fn is_record(&mut self, value: Value<'w>) -> bool {
        let value = self.peek(value);
        matches!(self.thing(value), Some(Thing::Record))
    }
}

pub(super) fn is_variable(symbol: Symbol<'_>) -> bool {
    symbol.definition().kind.is_variable()
}

//! Tests that are blocks: RSpec's, Minitest's specs, and Rails's `test "…" do`.
//!
//! A group is a class, as it is at run time. It inherits from the group around it, `let` gives it a method, and an
//! example runs on an instance of it.

use callweave_facts::{
    BaseKind, Bind, BindingFlags, DefinitionFlags, DefinitionId, DefinitionKind, ScopeId, Space,
    TermId, Timing, Visibility,
};

use super::literals::{arguments, spelling};
use super::{Context, Extractor, Side, lists, model};
use crate::syntax::Node;

const GROUPS: &str = "describe context feature xdescribe xcontext fdescribe fcontext";
const SHARED: &str = "shared_examples shared_examples_for shared_context";
const EXAMPLES: &str = "it its specify example scenario xit fit test should";
const HOOKS: &str = "before after around setup teardown background";

/// Of a title, or of an example's code where it has none.
const MOST_TITLE_BYTES: usize = 200;

#[derive(Clone, Copy)]
pub(super) struct Group {
    described: Option<TermId>,
}

fn title_of(call: Node<'_>, word: &str) -> String {
    let text = match arguments(call).next() {
        Some(it) if it.kind() == "string" => {
            let inner = it.children().next().zip(it.children().next_back());
            let inner = inner.and_then(|(first, last)| {
                it.file_text().get(first.bytes().start..last.bytes().end)
            });
            inner.unwrap_or(word)
        }
        Some(it) => spelling(it).unwrap_or(it.text()),
        None => call
            .field("block")
            .and_then(|it| it.field("body"))
            .map_or(word, Node::text),
    };
    let words: Vec<&str> = text[..text.floor_char_boundary(MOST_TITLE_BYTES)]
        .split_whitespace()
        .collect();
    words.join(" ")
}

fn shared_name(title: &str) -> String {
    format!("<shared {title}>")
}

impl<'t> Extractor<'t> {
    /// Says whether the call is one of a suite's, whose arguments and block it has walked.
    pub(super) fn suite(&mut self, name: &'t str, call: Node<'t>) -> bool {
        let receiver = call
            .field("receiver")
            .map(|it| it.text().trim_start_matches("::"));
        let is_inside = self.here.is_body && receiver.is_none();
        let may_open = receiver == Some("RSpec")
            || (receiver.is_none() && (is_inside || self.here.this_side.is_none()));
        if !self.is_test && receiver != Some("RSpec") && self.here.group.is_none() {
            return false;
        }
        if is_inside && lists("include_context include_examples", name) {
            self.include_shared(call);
        }
        let Some(block) = call.field("block") else {
            return false;
        };
        let is_sharing = lists(
            "it_behaves_like it_should_behave_like include_context include_examples",
            name,
        );
        if (may_open && (lists(GROUPS, name) || lists(SHARED, name))) || (is_inside && is_sharing) {
            self.group(name, call, block);
        } else if is_inside && lists(EXAMPLES, name) {
            let id = self.test_case(call, name);
            self.out.enter_definition(id);
            self.arguments(arguments(call));
            self.block(Some(block), self.here.running_on(Side::Instance), false);
            self.out.leave_definition();
        } else if is_inside && lists(HOOKS, name) {
            self.arguments(arguments(call));
            let id = self.declare_method(name, call, call);
            self.out[id].kind = DefinitionKind::Function;
            self.function(
                id,
                None,
                block.field("parameters"),
                block.field("body"),
                true,
            );
        } else if is_inside && lists("let let! subject subject! given", name) {
            return self.memoised(name, call, block);
        } else {
            return false;
        }
        true
    }

    fn test_case(&mut self, call: Node<'t>, word: &str) -> DefinitionId {
        let id = self.out.define(
            &title_of(call, word),
            DefinitionKind::TestCase,
            call.span(),
            call.start(),
        );
        self.out[id].header.end = call.field("block").map_or(call.span().end, Node::start);
        self.out[id].flags |= DefinitionFlags::TEST | DefinitionFlags::LOCAL;
        id
    }

    fn group(&mut self, word: &str, call: Node<'t>, block: Node<'t>) {
        let (id, around) = (self.test_case(call, word), self.here);
        self.out.enter_definition(id);
        let given = self.arguments(arguments(call));
        let names_class = arguments(call)
            .next()
            .is_some_and(|it| matches!(it.kind(), "constant" | "scope_resolution"));
        let described = given.first().copied().filter(|_| names_class);
        let described = described.or(around.group.and_then(|it| it.described));
        let holder = self.holder(id, None);
        if around.is_body
            && around
                .holder
                .definition
                .is_some_and(|it| self.out[it].kind != DefinitionKind::Trait)
        {
            self.add_base(holder, around.holder.instance, BaseKind::Extends);
        } else {
            let base = self.out.builtin(model::GROUP, &[]);
            self.add_base(holder, base, BaseKind::Extends);
        }
        if lists(SHARED, word) {
            self.out[id].flags.remove(DefinitionFlags::TEST);
            self.out[id].flags |= DefinitionFlags::TEST_SUPPORT;
            let bind = Bind::variable(Timing::Hoisted, None, Some(holder.instance));
            let bind = Bind {
                space: Space::TYPE,
                flags: BindingFlags::SHARED,
                ..bind
            };
            self.out
                .bind_in(ScopeId::ROOT, &shared_name(&title_of(call, word)), bind);
        }
        let context = Context {
            group: Some(Group { described }),
            ..Context::of_body(holder)
        };
        self.block(Some(block), context, false);
        self.out.leave_definition();
    }

    fn include_shared(&mut self, call: Node<'t>) {
        let shared = self.free(
            &shared_name(&title_of(call, "")),
            ScopeId::ROOT,
            Space::TYPE,
        );
        let shared = self.out.likely(shared);
        self.add_base(self.here.holder, shared, BaseKind::Mixin);
    }

    fn memoised(&mut self, word: &'t str, call: Node<'t>, block: Node<'t>) -> bool {
        let is_subject = word.starts_with("subject");
        let (name, at) = match arguments(call).next().map(|it| (spelling(it), it)) {
            Some((Some(name), at)) => (name, at),
            None if is_subject => ("subject", call),
            _ => return false,
        };
        let id = self.block_method(name, at, call, block);
        self.out[id].visibility = Visibility::Private;
        if is_subject && name != "subject" {
            self.out.bind_in(
                self.here.holder.members,
                "subject",
                Bind::item(id, Space::VALUE),
            );
        }
        true
    }

    /// The value of a call with no receiver, given what the group around it describes.
    pub(super) fn in_example(&mut self, name: &str, call: TermId) -> TermId {
        match (name, self.here.group.and_then(|it| it.described)) {
            ("described_class", Some(class)) => class,
            ("subject", Some(class)) => {
                let instance = self.instance_of(class, &[]);
                let instance = self.out.likely(instance);
                self.out.first(&[call, instance])
            }
            _ => call,
        }
    }
}

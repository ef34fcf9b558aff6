//! Reading `library.stub`. Ruby cannot declare types, so the model's classes call macros that name them as YARD does:
//!
//! - `generic "T"` gives the class type parameters, and `inherits "Type"` a base;
//! - `gives "Result", %i[names]` defines methods;
//! - `yields "Passed", "Result", %i[names]` defines methods that take a block, whose result is `U`.

use callweave_facts::{
    BaseKind, Bind, DefinitionKind, Language, ParameterKind, ScopeId, ScopeKind, Space, TermId,
};

use super::literals::{items, names_given};
use super::{Context, Extractor};
use crate::library::Library;
use crate::lowering::Lowering;
use crate::syntax::Node;

pub(super) static LIBRARY: Library = Library::new(Language::Ruby, include_str!("library.stub"));

/// The name of the model's one module.
pub(super) const PACKAGE: &str = "ruby";
pub(super) const CLASS: &str = "Module";
/// What every group of examples inherits from.
pub(super) const GROUP: &str = "RSpec_ExampleGroup";

/// Whether a class of this name is one of Ruby's own, which a repository can only reopen.
pub(super) fn defines(name: &str) -> bool {
    let prelude = LIBRARY.prelude();
    name == "Kernel" || !prelude.members_named(ScopeId::ROOT, name).is_empty()
}

impl<'t> Extractor<'t> {
    pub(super) fn model(&mut self, root: Node<'t>) {
        for class in items(root) {
            let Some(name) = class.field("name") else {
                continue;
            };
            let kind = if class.kind() == "module" {
                DefinitionKind::Trait
            } else {
                DefinitionKind::Class
            };
            let id = self
                .out
                .define(name.text(), kind, class.span(), name.start());
            self.bind_constant(id, None);
            self.out.enter_definition(id);
            let context = Context::of_body(self.holder(id, None));
            self.within(context, ScopeKind::Block, false, |this| {
                items(class.field("body")).for_each(|it| this.model_macro(it));
            });
            self.out.leave_definition();
        }
    }

    fn model_macro(&mut self, call: Node<'t>) {
        let (given, holder) = (names_given(call), self.here.holder);
        match (call.field("method").map_or("", Node::text), &given[..]) {
            ("generic", names) => {
                let parameters: Vec<TermId> = names
                    .iter()
                    .map(|it| self.model_parameter(it.0, it.1))
                    .collect();
                let run = self.out.run(&parameters);
                holder
                    .definition
                    .into_iter()
                    .for_each(|it| self.out[it].type_parameters = run);
            }
            ("inherits", [base]) => {
                for base in self.types(base.0) {
                    self.add_base(holder, base, BaseKind::Extends);
                }
            }
            ("gives", [result, names @ ..]) => self.model_methods("", result.0, names, call),
            ("yields", [passed, result, names @ ..]) => {
                self.model_methods(passed.0, result.0, names, call)
            }
            _ => {}
        }
    }

    fn model_parameter(&mut self, name: &str, at: Node<'t>) -> TermId {
        let id = self
            .out
            .define(name, DefinitionKind::TypeParameter, at.span(), at.start());
        self.out.bind(name, Bind::item(id, Space::TYPE));
        let path = self.out.silent_name(name, Space::TYPE);
        self.instance_of(path, &[])
    }

    fn model_methods(
        &mut self,
        passed: &str,
        result: &str,
        names: &[(&str, Node<'t>)],
        call: Node<'t>,
    ) {
        let signature = self.out.signature();
        self.out.open_scope(ScopeKind::Block);
        let of_block = self.model_parameter("U", call);
        self.out[signature].type_parameters = self.out.run(&[of_block]);
        let (passed, result) = (self.types(passed), self.types(result));
        self.out[signature].returns = Some(self.out.union(&result));
        let block = self.out.function_type(&passed, Some(of_block));
        self.out
            .parameter(signature, "*", ParameterKind::Rest, true, None);
        self.close_signature(signature, Some(block));
        self.out.close_scope();
        for &(name, at) in names {
            let id = self.declare_method(name, at, call);
            self.out[id].signature = Some(signature);
            self.bind_method(id);
        }
    }
}

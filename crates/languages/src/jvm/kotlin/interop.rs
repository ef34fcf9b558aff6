//! The other names under which Java sees Kotlin's declarations, and Kotlin sees Java's.

use callweave_facts::{
    Bind, BindingFlags, Builder, DefinitionId, Parameter, ParameterKind, ScopeKind, SignatureId,
    Space, StrId, Term, TermId, Timing, file_name,
};

use super::Extractor;
use super::types::{annotation_in, has_modifier, head};
use crate::jvm::CALL;
use crate::lowering::Lowering;
use crate::syntax::Node;

/// Where Java's getters and setters stand as properties. Java does not look there, and neither language has macros.
pub(super) const ACCESSOR: Space = Space::MACRO;

/// The name in [`ACCESSOR`] of a property's setter.
pub(super) fn setter_name(property: &str) -> String {
    format!("{property}=")
}

fn capitalised(name: &str) -> String {
    let mut letters = name.chars();
    let first = letters.next().into_iter().flat_map(char::to_uppercase);
    first.chain(letters).collect()
}

/// What follows a prefix such as `get`, if it starts with a capital.
fn after<'n>(name: &'n str, prefix: &str) -> Option<&'n str> {
    name.strip_prefix(prefix)
        .filter(|it| it.starts_with(char::is_uppercase))
}

/// `Name` gives `name`, `URL` gives `url`, and `URLPath` gives `urlPath`.
fn decapitalised(name: &str) -> String {
    let capitals = name.bytes().take_while(u8::is_ascii_uppercase).count();
    let starts_word = capitals > 1 && name[capitals..].starts_with(char::is_lowercase);
    let (first, rest) = name.split_at(capitals - usize::from(starts_word));
    first.to_ascii_lowercase() + rest
}

/// Binds a Java method as a property too, if it is a getter or a setter.
pub(in crate::jvm) fn java_accessor(
    out: &mut Builder,
    id: DefinitionId,
    name: &str,
    signature: SignatureId,
) {
    let (names, declared) = match (&out[signature].parameters[..], after(name, "set")) {
        ([], _) if after(name, "is").is_some() => (vec![name.to_owned()], out[signature].returns),
        ([], _) => (
            Vec::from_iter(after(name, "get").map(decapitalised)),
            out[signature].returns,
        ),
        ([only], Some(rest)) => {
            let names = [decapitalised(rest), format!("is{rest}")];
            (names.map(|it| setter_name(&it)).to_vec(), only.declared)
        }
        _ => return,
    };
    for name in names.iter().filter(|_| declared.is_some()) {
        out.bind(
            name,
            Bind {
                declared,
                ..Bind::item(id, ACCESSOR)
            },
        );
    }
}

/// Lets a lambda implement an interface's one abstract method, also as in `Listener { … }`. Call it among its members.
pub(in crate::jvm) fn functional_interface(
    out: &mut Builder,
    id: DefinitionId,
    method: DefinitionId,
) {
    out.bind(CALL, Bind::item(method, Space::VALUE));
    let Some(called) = out[method].signature else {
        return;
    };
    let (signature, lambda) = (out.signature(), out.term(Term::Function(called)));
    out.parameter(
        signature,
        "",
        ParameterKind::Positional,
        false,
        Some(lambda),
    );
    out[id].signature = Some(signature);
}

/// The name in `@JvmName("name")`.
fn jvm_name(annotation: Node<'_>) -> Option<&str> {
    annotation.text().split('"').nth(1)
}

impl<'t> Extractor<'t> {
    /// `Tools.kt` is the class `ToolsKt`.
    pub(super) fn open_facade(&mut self, path: &str, root: Node<'t>) {
        self.facade = self.out.new_scope(ScopeKind::Members);
        let Some(stem) = file_name(path).strip_suffix(".kt") else {
            return;
        };
        let renamed = root
            .children()
            .find(|&it| it.kind() == "file_annotation" && head(it) == "JvmName");
        let name = match renamed.and_then(jvm_name) {
            Some(name) => name.to_owned(),
            None => capitalised(&stem.replace(['.', '-'], "_")) + "Kt",
        };
        let is_held =
            |it: Node<'_>| matches!(it.kind(), "function_declaration" | "property_declaration");
        if root.children().any(is_held) {
            let class = self.out.term(Term::Record(self.facade));
            let (space, flags) = (Space::TYPE, BindingFlags::SHARED);
            self.out.bind(
                &name,
                Bind {
                    space,
                    flags,
                    ..Bind::alias(class)
                },
            );
        }
    }

    fn show_to_java(&mut self, name: &str, bind: Bind) {
        if self.holder().is_some() {
            self.bind_member(name, bind);
        } else if self.out[self.out.scope()].kind.is_outward() {
            self.out.bind_in(self.facade, name, bind);
        }
    }

    /// An extension takes its receiver first.
    pub(super) fn show_function_to_java(
        &mut self,
        name: &str,
        node: Node<'t>,
        mut bind: Bind,
        target: Option<TermId>,
    ) {
        let renamed = annotation_in(node, &["JvmName"]).and_then(jvm_name);
        let is_same = self.holder().is_some() && (renamed.is_none() || target.is_some());
        if is_same || has_modifier(node, "private") {
            return;
        }
        if let Some(own) = target
            .and(bind.definition)
            .and_then(|it| self.out[it].signature)
        {
            let signature = self.out.signature();
            self.out[signature] = self.out[own].clone();
            self.out[signature]
                .parameters
                .insert(0, Parameter::new(StrId::EMPTY, target));
            bind.declared = Some(self.out.term(Term::Function(signature)));
        }
        self.show_to_java(
            renamed.unwrap_or(name),
            Bind {
                space: Space::VALUE,
                ..bind
            },
        );
    }

    pub(super) fn show_property_to_java(&mut self, name: &str, node: Node<'t>, bind: Bind) {
        let (is_member, is_extension) = (self.holder().is_some(), node.has("receiver_type"));
        if has_modifier(node, "private") || (is_member && is_extension) {
            return;
        }
        if has_modifier(node, "const") || annotation_in(node, &["JvmField"]).is_some() {
            if !is_member {
                self.show_to_java(name, bind);
            }
            return;
        }
        let held = bind.declared.unwrap_or(TermId::UNKNOWN);
        let (getter, setter) = match after(name, "is") {
            Some(rest) => (name.to_owned(), format!("set{rest}")),
            None => (
                format!("get{}", capitalised(name)),
                format!("set{}", capitalised(name)),
            ),
        };
        let renamed = annotation_in(node, &["JvmName"]).filter(|it| it.text().starts_with("@get"));
        let parameters = &[TermId::UNKNOWN, held][usize::from(!is_extension)..];
        let mut accessors = vec![(
            renamed.and_then(jvm_name).unwrap_or(&getter),
            parameters.len() - 1,
            Some(held),
        )];
        if node
            .part("binding_pattern_kind")
            .is_some_and(|it| it.has("var"))
        {
            accessors.push((&setter, parameters.len(), None));
        }
        for (name, count, returns) in accessors {
            let declared = Some(self.out.function_type(&parameters[..count], returns));
            let (definition, flags) = (bind.definition, bind.flags);
            self.show_to_java(
                name,
                Bind {
                    definition,
                    flags,
                    ..Bind::variable(Timing::Hoisted, declared, None)
                },
            );
        }
    }
}

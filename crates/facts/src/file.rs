use std::ops::{Index, Range};

use serde::{Deserialize, Serialize};

use crate::{
    Binding, BindingId, Definition, DefinitionId, DefinitionKey, Extension, ExtensionId, Key,
    Language, Owner, Reference, ReferenceId, Run, Scope, ScopeId, Signature, SignatureId, StrId,
    Term, TermId,
};

/// All that one file says. Made by a [`Builder`](crate::Builder).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileFacts {
    pub path: String,
    pub language: Language,
    /// The first sentence of the file's own doc comment.
    pub summary: StrId,
    /// The first syntax error. The facts are then what could be recovered.
    pub fault: Option<SyntaxFault>,
    /// The scope in which importers look names up.
    pub exports: ScopeId,
    /// The scopes whose definitions are shared with other files, each with its namespace's name: packages,
    /// namespaces, and the members of partial or reopened classes. By scope.
    pub shared: Vec<(ScopeId, StrId)>,
    /// The first term of each stretch that is written in one namespace, with that namespace. Only a dialect with
    /// uniform calls needs it, and no other file reads a call of one.
    pub term_namespaces: Vec<(TermId, ScopeId)>,
    /// Whether the names of its outward scopes are left to the resolver, as they must be where an inherited
    /// member may hide one or another file may overload it.
    pub binds_late: bool,
    /// Keys by which the family's rules find this file, with a note that they can read.
    pub offers: Vec<(Key, StrId)>,
    /// Whether the whole file is compiled only under conditions other than the usual ones.
    pub dormant: bool,
    /// Holders come before what they hold.
    pub definitions: Vec<Definition>,
    /// By line.
    pub references: Vec<Reference>,
    pub scopes: Vec<Scope>,
    pub bindings: Vec<Binding>,
    pub signatures: Vec<Signature>,
    pub extensions: Vec<Extension>,
    pub terms: Vec<Term>,
    pub(crate) term_pool: Vec<TermId>,
    pub(crate) binding_pool: Vec<BindingId>,
    pub(crate) text: String,
    pub(crate) text_ends: Vec<u32>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SyntaxFault {
    pub line: u32,
    /// Never quotes a literal, which could be a secret.
    pub message: String,
}

/// What a file is for, as its path and its first lines tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FileRole {
    Production,
    Example,
    Generated,
    Vendored,
    Test,
    Document,
}

impl FileFacts {
    pub fn terms_in(&self, run: Run) -> &[TermId] {
        &self.term_pool[run.range()]
    }

    /// The bindings of a [`Term::Bound`].
    pub fn bindings_in(&self, run: Run) -> &[BindingId] {
        &self.binding_pool[run.range()]
    }

    /// An outward scope's bindings, ordered by name and then as written.
    pub fn members(&self, scope: ScopeId) -> &[BindingId] {
        self.bindings_in(self[scope].members)
    }

    pub fn members_named(&self, scope: ScopeId, name: &str) -> &[BindingId] {
        let members = self.members(scope);
        let spelling = |id: &BindingId| self.bytes(self[*id].name);
        let rest = &members[members.partition_point(|id| spelling(id) < name.as_bytes())..];
        &rest[..rest
            .iter()
            .take_while(|id| spelling(id) == name.as_bytes())
            .count()]
    }

    /// Whether a string is this one. It reads the text only if their lengths agree.
    #[inline]
    pub fn spells(&self, id: StrId, text: &str) -> bool {
        self.bytes(id) == text.as_bytes()
    }

    #[inline]
    fn bytes(&self, id: StrId) -> &[u8] {
        &self.text.as_bytes()[self.range(id)]
    }

    #[inline]
    fn range(&self, id: StrId) -> Range<usize> {
        let start = id
            .index()
            .checked_sub(1)
            .map_or(0, |before| self.text_ends[before]);
        start as usize..self.text_ends[id.index()] as usize
    }

    /// The definitions that people search for, with their ids.
    pub fn symbols(&self) -> impl Iterator<Item = (DefinitionId, &Definition)> {
        let all = self.definitions.iter().enumerate();
        all.filter(|(_, it)| it.kind.is_symbol())
            .map(|(index, it)| (DefinitionId::new(index), it))
    }

    pub fn definition_by_key(&self, key: DefinitionKey) -> Option<DefinitionId> {
        self.definitions
            .iter()
            .position(|it| it.key == key)
            .map(DefinitionId::new)
    }

    /// The innermost symbol whose lines include `line`.
    pub fn definition_at(&self, line: u32) -> Option<DefinitionId> {
        let around = self
            .symbols()
            .filter(|(_, it)| (it.first_line..=it.last_line).contains(&line));
        around
            .min_by_key(|(_, it)| it.last_line - it.first_line)
            .map(|(id, _)| id)
    }

    /// The names that lead to a definition within its file, outermost first. A member of an extension
    /// stands under the extended type's name.
    pub fn name_path(&self, id: DefinitionId) -> Vec<&str> {
        let mut names = Vec::new();
        for id in std::iter::successors(Some(id), |&id| self[id].parent) {
            names.push(&self[self[id].name]);
            if let Owner::Extension(extension) = self[self[id].scope].owner {
                names.extend(Some(&self[self[extension].target_name]).filter(|it| !it.is_empty()));
            }
        }
        names.reverse();
        names
    }

    /// [`name_path`](Self::name_path), joined as the language writes it.
    pub fn qualified_name(&self, id: DefinitionId) -> String {
        self.name_path(id).join(self.language.separator())
    }

    /// The name of the namespace that a scope shares.
    pub fn namespace(&self, scope: ScopeId) -> Option<&str> {
        let found = self
            .shared
            .get(self.shared.partition_point(|it| it.0 < scope));
        found.filter(|it| it.0 == scope).map(|it| &self[it.1])
    }

    /// The innermost namespace around a definition.
    pub fn namespace_around(&self, id: DefinitionId) -> Option<&str> {
        std::iter::successors(Some(self[id].scope), |&it| self[it].parent)
            .find_map(|it| self.namespace(it))
    }

    /// The specifier of every [`Term::Module`].
    pub fn specifiers(&self) -> impl Iterator<Item = &str> {
        self.terms.iter().filter_map(|term| match term {
            Term::Module(specifier) => Some(&self[*specifier]),
            _ => None,
        })
    }
}

impl Index<StrId> for FileFacts {
    type Output = str;

    #[inline]
    fn index(&self, id: StrId) -> &str {
        &self.text[self.range(id)]
    }
}

macro_rules! tables {
    ($($id:ty => $field:ident: $item:ty,)*) => {$(
        impl Index<$id> for FileFacts {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$field[id.index()]
            }
        }

        impl std::ops::IndexMut<$id> for FileFacts {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$field[id.index()]
            }
        }
    )*};
}

tables! {
    TermId => terms: Term,
    ScopeId => scopes: Scope,
    BindingId => bindings: Binding,
    DefinitionId => definitions: Definition,
    SignatureId => signatures: Signature,
    ExtensionId => extensions: Extension,
    ReferenceId => references: Reference,
}

use serde::{Deserialize, Serialize};

use crate::{Run, ScopeId, SignatureId, Space, Span, StrId, TermId};

/// An expression or a type, lowered to what decides the type of its value.
///
/// Types and expressions share the one form: a type's term stands for *some value of that type*. So a
/// cast is its type's term, and `typeof x` is `x`'s. Operators and statements that a language defines
/// through methods (`with`, `?`, `await`) are lowered to calls of those methods in its library model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Term {
    Unknown,
    /// `None`, `null`, `undefined`, `nil`, `!`: adds nothing to a union.
    Nothing,
    /// A string literal. Its text stays in the source.
    Text(Span),
    /// A small whole number, which may pick a tuple's part.
    Integer(u32),
    /// A value of the library prelude's type `name`, whatever else that name means here. Serves
    /// literals (`[a, b]` is `list` of the union of `a` and `b`) and built-in type syntax (`[]T`).
    Builtin {
        name: StrId,
        arguments: Run,
    },
    /// A name that the file does not bind: it comes from a glob, the rules or the prelude.
    Free {
        name: StrId,
        scope: ScopeId,
        space: Space,
    },
    /// A name that the file binds, with the bindings that can reach this use.
    Bound {
        bindings: Run,
        space: Space,
    },
    /// `of.name` or `of::name`. In [`Space::ANY`], the space is that in which an import is used.
    Member {
        of: TermId,
        name: StrId,
        space: Space,
    },
    /// What the family's rules find for a specifier. Its syntax is the family's own.
    Module(StrId),
    /// A value whose members are a scope's bindings: an object literal, a structural type, an inline
    /// module.
    Record(ScopeId),
    /// `self`, `this` or `Self` within a scope of members: a value of its owner's type.
    This(ScopeId),
    /// The same value, with lookups starting after the owner of the scope.
    Super(ScopeId),
    /// A call or a construction. Arguments may be [`Term::Keyword`] or [`Term::Spread`].
    Call {
        callee: TermId,
        arguments: Run,
    },
    Keyword {
        name: StrId,
        value: TermId,
    },
    Spread(TermId),
    /// A lambda, a function expression or a function type.
    Function(SignatureId),
    /// A parameter's value: as declared, else as the function's context expects, else as is likely.
    Parameter {
        signature: SignatureId,
        index: u16,
    },
    /// A value of the type that `path` names. Arguments bind type parameters by position or, as
    /// [`Term::Keyword`], by name.
    Type {
        path: TermId,
        arguments: Run,
    },
    /// A generic function or class with its type arguments written out: `parse::<T>`, `new Box<T>`.
    Specialise {
        of: TermId,
        arguments: Run,
    },
    /// The class of a value: `type[T]`, `cls`, `this` in a static method.
    ClassOf(TermId),
    Tuple(Run),
    /// The part that destructuring puts at `index`: a tuple's part, else an element.
    Part {
        of: TermId,
        index: u16,
    },
    /// What iterating gives.
    Element(TermId),
    /// `of[key]`.
    Index {
        of: TermId,
        key: TermId,
    },
    /// Any one of these: a union type, the arms of a conditional, a function's returns.
    Union(Run),
    /// All of these at once: `A & B`, `dyn A + B`.
    Intersection(Run),
    /// The first of these of which something is known.
    First(Run),
    /// `value`, known to be of the type or the enum variant `to`.
    Narrow {
        value: TermId,
        to: TermId,
    },
    /// A type, with only the members that it has through one trait: `<T as Trait>`. It stands before a
    /// [`Term::Member`].
    Qualified {
        of: TermId,
        by: TermId,
    },
    /// `of`, with the extensions that the name `by` finds in [`Space::EXTENSION`]. It stands before a
    /// [`Term::Member`] of that name.
    Extended {
        of: TermId,
        by: TermId,
    },
    /// `value`, known not to be of the type `not`.
    Exclude {
        value: TermId,
        not: TermId,
    },
    /// A value that convention suggests and the language does not prove. Edges through it are inferred.
    Likely(TermId),
}

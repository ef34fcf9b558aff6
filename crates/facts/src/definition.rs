use bitflags::bitflags;
use serde::{Deserialize, Serialize};

use crate::{DefinitionId, Run, ScopeId, SignatureId, Span, StrId, TermId};

/// Identifies a definition within its file through edits: a hash of its qualified name, and of its
/// place among the definitions that share that name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct DefinitionKey(pub u32);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Definition {
    pub name: StrId,
    pub kind: DefinitionKind,
    pub key: DefinitionKey,
    pub flags: DefinitionFlags,
    pub visibility: Visibility,
    /// The definition that holds this one.
    pub parent: Option<DefinitionId>,
    /// The scope in which it was defined; a method's is that of its class or extension.
    pub scope: ScopeId,
    /// From its first decorator or attribute to its end, without the comments above.
    pub span: Span,
    /// Its signature as written: from the first keyword up to the body. For a variable, without the
    /// initialiser.
    pub header: Span,
    /// Its doc comment or docstring; empty if it has none.
    pub doc: Span,
    /// The first sentence of that.
    pub summary: StrId,
    pub first_line: u32,
    /// The line of its name.
    pub line: u32,
    pub last_line: u32,
    /// Cyclomatic complexity; 0 for what is not a function.
    pub complexity: u16,
    /// How it is called. A type has one if it is constructed from its fields, like a tuple struct.
    pub signature: Option<SignatureId>,
    pub members: Option<ScopeId>,
    /// A type's supertypes; a type parameter's bounds.
    pub bases: Vec<Base>,
    /// For a type or an alias, a [`Term::Type`](crate::Term::Type) for each of its type parameters.
    /// If there are none, those that its bases or its value mention serve, in order.
    pub type_parameters: Run,
    /// What an alias stands for; a type parameter's default.
    pub value: Option<TermId>,
    pub decorators: Run,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DefinitionKind {
    Module,
    Class,
    Struct,
    Enum,
    Interface,
    Trait,
    /// A member of an enum. It may have fields, and takes the enum's type arguments.
    Variant,
    TypeAlias,
    TypeParameter,
    Function,
    Method,
    Constructor,
    /// A method that reading the member calls.
    Property,
    Field,
    Variable,
    Constant,
    Macro,
    /// A test, or a group of tests, that is a callback with a title rather than a named function.
    TestCase,
}

impl DefinitionKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Module => "module",
            Self::Class => "class",
            Self::Struct => "struct",
            Self::Enum => "enum",
            Self::Interface => "interface",
            Self::Trait => "trait",
            Self::Variant => "variant",
            Self::TypeAlias => "type_alias",
            Self::TypeParameter => "type_parameter",
            Self::Function => "function",
            Self::Method => "method",
            Self::Constructor => "constructor",
            Self::Property => "property",
            Self::Field => "field",
            Self::Variable => "variable",
            Self::Constant => "constant",
            Self::Macro => "macro",
            Self::TestCase => "test_case",
        }
    }

    /// Whether it is a type that has values and members of its own.
    pub fn is_type(self) -> bool {
        matches!(
            self,
            Self::Class | Self::Struct | Self::Enum | Self::Interface | Self::Trait
        )
    }

    pub fn is_function(self) -> bool {
        matches!(
            self,
            Self::Function | Self::Method | Self::Constructor | Self::Property
        )
    }

    /// Whether its binding, rather than the definition, says what its value is.
    pub fn is_variable(self) -> bool {
        matches!(self, Self::Field | Self::Variable | Self::Constant)
    }

    /// Whether people search for it and see it in outlines.
    pub fn is_symbol(self) -> bool {
        self != Self::TypeParameter
    }
}

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
    pub struct DefinitionFlags: u8 {
        /// A test runner runs it.
        const TEST = 1;
        /// It exists for tests alone, even in a production file. What it holds inherits this.
        const TEST_SUPPORT = 2;
        const ASYNC = 4;
        /// A signature of a function whose body is elsewhere: an overload's, or a prototype.
        const OVERLOAD = 8;
        /// Declared without a body, for subtypes to supply.
        const ABSTRACT = 16;
        /// An interface that any type with its methods satisfies, without saying so.
        const STRUCTURAL = 32;
        /// Defined inside a function.
        const LOCAL = 64;
        /// A subtype's member of the same name hides it, and does not override it.
        const FINAL = 128;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Visibility {
    Private,
    /// Seen by its package, crate or subclasses.
    Internal,
    Public,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Base {
    /// A type's term.
    pub term: TermId,
    pub kind: BaseKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum BaseKind {
    /// Members are inherited, and redefining one overrides it.
    Extends,
    /// The same, but searched after every extended type.
    Implements,
    /// Members are promoted, and redefining one only hides it.
    Embeds,
    /// Fields, elements and calls are those of the base, but not the methods of its extensions.
    Underlying,
    /// Members are inherited, and searched before those of every extended type.
    Mixin,
    /// A mixin that is searched before the type itself.
    Precedes,
    /// A mixin of the class rather than of its instances.
    OfClass,
    /// A mixin of each class that mixes this type in.
    OfHeirs,
}

/// Members given to a type from outside its body: an `impl` block, methods with a receiver, assignments
/// to a prototype.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Extension {
    /// The type's term. Type parameters in it are bound by matching it with the receiver.
    pub target: TermId,
    /// The type's own name, by which lookups find the extension. Empty if it extends every type that
    /// meets a type parameter's bounds.
    pub target_name: StrId,
    /// The trait that it implements.
    pub interface: Option<TermId>,
    /// What `interface` is to the type, where extensions add bases.
    pub base_kind: BaseKind,
    pub members: ScopeId,
    pub dormant: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Signature {
    /// Without the receiver.
    pub parameters: Vec<Parameter>,
    /// Whether a call through the type, as in `Base.save(self)`, passes the receiver first.
    pub takes_receiver: bool,
    /// A [`Term::Type`](crate::Term::Type) for each type parameter, in the order written.
    pub type_parameters: Run,
    /// The declared type, else the union of what the body returns. `None` if it returns nothing.
    pub returns: Option<TermId>,
    /// What gives types to the parameters that declare none.
    pub context: Option<Context>,
    /// In a function type, the receiver that a lambda of that type has.
    pub receiver: Option<TermId>,
}

impl Signature {
    /// The index with which a [`Term::Parameter`](crate::Term::Parameter) means a lambda's receiver.
    pub const RECEIVER: u16 = u16::MAX;
    /// The index with which it means a value of the type that the signature's context expects. Such a signature
    /// serves an argument that takes its type from its parameter.
    pub const EXPECTED: u16 = u16::MAX - 1;
    /// The keyword of a lambda that is written after a call's brackets, and so is for the last parameter.
    pub const TRAILING: &str = "<trailing>";
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Context {
    /// The function is written as this argument of this call.
    Argument { call: TermId, index: u16 },
    /// The function stands where a value of this type is expected.
    Expected(TermId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Parameter {
    /// Empty for a pattern.
    pub name: StrId,
    pub kind: ParameterKind,
    pub optional: bool,
    /// For a rest parameter, the type of each argument that it takes.
    pub declared: Option<TermId>,
    /// A value that it probably has, such as its default.
    pub likely: Option<TermId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ParameterKind {
    /// Taken by position or, where the language allows, by name.
    Positional,
    KeywordOnly,
    Rest,
    KeywordRest,
}

impl Parameter {
    pub fn new(name: StrId, declared: Option<TermId>) -> Self {
        Self {
            name,
            kind: ParameterKind::Positional,
            optional: false,
            declared,
            likely: None,
        }
    }
}

//! What differs between languages, once their syntax has been lowered to terms.

use callweave_facts::{Definition, Family, FileFacts, FileId, Space, Visibility};

use crate::Project;

/// Makes a family's rules. A resolver makes each once and keeps it for one state of the repository, so
/// rules may cache what they parse.
pub type Rulebook = fn(Family) -> Box<dyn Rules>;

/// Where an import leads.
#[derive(Clone, Debug)]
pub enum Module {
    /// A file's exports.
    File(FileId),
    /// A module nested in a file: the names are followed from its exports.
    Inner(FileId, Vec<String>),
    /// The definitions of every scope that [shares](FileFacts::shared) this name.
    Namespace(String),
    /// All of these at once.
    Several(Vec<Module>),
    /// A folder that has submodules and nothing else.
    Folder(String),
    /// A library model. What it lacks is external.
    Library(&'static FileFacts),
    /// Outside the repository; `path` is the module's place in the package, joined by dots.
    External { package: String, path: String },
    /// What the rules do not prove: edges through it are inferred.
    Likely(Box<Module>),
    /// It should be in the repository, and is not.
    Missing,
}

/// The order in which a type's bases are searched.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Linearisation {
    DepthFirst,
    /// The shallowest member wins.
    BreadthFirst,
    /// Depth first, but a shared base comes after all that derive from it.
    C3,
}

/// When an assigned value's type replaces a variable's declared type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Narrowing {
    Never,
    /// Only to pick among the members of a declared union.
    Unions,
    /// For a local, whenever the value's type is known.
    Locals,
}

/// What several functions of one name are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overloading {
    /// Signatures of one function, or twins.
    None,
    /// Functions of their own, among which a call's arguments choose. A type's own hide its bases'.
    Hiding,
    /// The same, but a base's stand beside the type's own unless one of those overrides it.
    Inherited,
}

/// A family's semantics, as data. Names are those of its library prelude.
#[derive(Clone, Copy, Debug)]
pub struct Dialect {
    pub linearisation: Linearisation,
    pub narrowing: Narrowing,
    /// Whether a call with more or fewer arguments than there are parameters is an error.
    pub checks_arity: bool,
    /// Whether objects may have members that their type does not declare.
    pub dynamic: bool,
    /// The type of [`Term::Text`](callweave_facts::Term::Text).
    pub text: &'static str,
    /// The type of [`Term::Integer`](callweave_facts::Term::Integer).
    pub integer: &'static str,
    /// The type, with the union of the parts as its argument, whose members a tuple has.
    pub tuple: Option<&'static str>,
    /// The type whose members every function has.
    pub function: Option<&'static str>,
    /// The type whose members every value has, searched last. `Self` in it is the receiver.
    pub root: Option<&'static str>,
    /// The methods that are called, each on the last one's result, to get an element.
    pub iteration: &'static [&'static str],
    /// The method that `of[key]` calls.
    pub index: &'static str,
    /// The member that calling a class runs. Its parameters bind the class's type arguments.
    pub constructor: Option<&'static str>,
    /// The member that calling an instance or a record runs.
    pub call: Option<&'static str>,
    /// The same, as a call that has tiers sees it. [`call`](Self::call) may also name what only a lambda stands for.
    pub invocation: Option<&'static str>,
    /// The method whose result is searched when a type lacks a member.
    pub deref: Option<&'static str>,
    /// The method that reading a field calls on the field's value, if it has one.
    pub descriptor: Option<&'static str>,
    /// The function of a class or a module that supplies the members that it lacks.
    pub fallback: Option<&'static str>,
    /// The field of a class that holds the object for which the class's name stands, as a receiver.
    pub companion: Option<&'static str>,
    /// The export that stands for its whole module, as what is assigned to `module.exports` does.
    pub whole_export: Option<&'static str>,
    /// Whether a type has an interface by having its methods.
    pub structural: bool,
    pub overloading: Overloading,
    /// Whether an argument converts to any type that has a constructor for it, and a number to any other.
    pub converts: bool,
    /// Whether a function that is not in sight is looked for in the namespaces of its arguments' types.
    pub follows_arguments: bool,
    /// Whether another package gives back a repository's types only if it was given them. In a file that
    /// [binds late](FileFacts::binds_late), a name that is found nowhere is then another package's.
    pub closed: bool,
    /// Whether namespaces have dotted names, and nest. Otherwise each is named by its folder.
    pub nested_namespaces: bool,
    /// Whether the interface of an extension is a base of the extended type, as if its body said so.
    pub extensions_add_bases: bool,
    /// The method of every class that makes an instance. With one, classes are objects: their own members live
    /// in [`Space::CLASS`](callweave_facts::Space), and only a bare name finds a private method.
    pub instantiation: Option<&'static str>,
    /// Where classes are objects, the type whose members each has.
    pub class: Option<&'static str>,
    /// Whether an extension applies only in the files that [see it](Rules::sees_member).
    pub scoped_extensions: bool,
    /// Whether any name in scope, even an imported one, hides a member that is merely inherited.
    pub inherited_last: bool,
    /// Whether an extension has the type parameters of its type. Its target's keyword arguments constrain them.
    pub extensions_share_parameters: bool,
    /// Whether labels are part of a function's name. Arguments then keep their parameters' order, constructors are
    /// inherited, functions may differ in their results alone, and a lambda may take a tuple apart.
    pub labels: bool,
    /// Whether lookups pass over what [`Rules::may_name`] refuses.
    pub checks_access: bool,
    /// The space of the functions that may be called as methods of their first argument, wherever they are in scope.
    pub uniform_calls: Option<Space>,
    /// Whether type arguments count in overloading: a function's type parameter fits any argument exactly, and
    /// overloads may differ in type arguments alone. Another package's generic type is then surely that type.
    pub reified: bool,
    /// Whether [`Rules::builds_with`] is asked even of a name's only definition.
    pub separate_builds: bool,
    /// Whether a glob of a namespace leaves out the namespaces within it.
    pub shallow_globs: bool,
    /// The type that a rest parameter takes whole in preference to taking it as one element.
    pub array: Option<&'static str>,
    /// The static method by which a type converts to or from another unasked.
    pub conversion: Option<&'static str>,
}

impl Dialect {
    /// With every feature off, for struct update syntax.
    pub const PLAIN: Self = Self {
        linearisation: Linearisation::DepthFirst,
        narrowing: Narrowing::Never,
        checks_arity: true,
        dynamic: false,
        text: "",
        integer: "",
        tuple: None,
        function: None,
        root: None,
        iteration: &[],
        index: "",
        constructor: None,
        call: None,
        invocation: None,
        deref: None,
        descriptor: None,
        fallback: None,
        companion: None,
        whole_export: None,
        structural: false,
        overloading: Overloading::None,
        converts: false,
        follows_arguments: false,
        closed: false,
        nested_namespaces: false,
        extensions_add_bases: false,
        instantiation: None,
        class: None,
        scoped_extensions: false,
        inherited_last: false,
        extensions_share_parameters: false,
        labels: false,
        checks_access: false,
        uniform_calls: None,
        reified: false,
        separate_builds: false,
        shallow_globs: false,
        array: None,
        conversion: None,
    };
}

/// A family's lookup rules. Each answer must depend only on the arguments and on what it asks of the
/// [`Project`].
pub trait Rules {
    fn dialect(&self) -> &'static Dialect;

    /// The library model whose names every file sees. Models are stubs in the family's own language, with
    /// the package's name as their path, and pass through the same extractor as any source.
    fn prelude(&self) -> &'static FileFacts;

    /// Where a specifier written in a library model leads. A [`Module::Library`] for the name of a nested
    /// namespace adds its names to that namespace.
    fn library_module(&self, specifier: &str) -> Module;

    /// The models whose members a receiver of unknown type may well have, besides the prelude.
    fn common_libraries(&self) -> Vec<&'static FileFacts> {
        Vec::new()
    }

    /// The models, besides the prelude, whose extensions are for types that they do not define themselves.
    fn extending_libraries(&self) -> Vec<&'static FileFacts> {
        Vec::new()
    }

    /// Where a specifier written in `from` leads.
    fn module(&self, project: &Project<'_>, from: FileId, specifier: &str) -> Module;

    /// A module that a member of another names without being bound in it. `parent` is a
    /// [`Module::File`] or a [`Module::Folder`].
    fn submodule(&self, _project: &Project<'_>, _parent: &Module, _name: &str) -> Option<Module> {
        None
    }

    /// A module that a name means although nothing binds it. Asked after globs, and before the prelude.
    fn unbound(&self, _project: &Project<'_>, _from: FileId, _name: &str) -> Option<Module> {
        None
    }

    /// Whether a glob written in `from` brings in the unlisted names of `module`.
    fn sees_unlisted(&self, _project: &Project<'_>, _from: FileId, _module: FileId) -> bool {
        false
    }

    /// Whether `other` can be part of a build of `from`.
    fn builds_with(&self, _project: &Project<'_>, _from: FileId, _other: FileId) -> bool {
        true
    }

    /// Whether code in `from` may name a definition of another file, going by its visibility and its holder.
    fn may_name(
        &self,
        _project: &Project<'_>,
        _from: FileId,
        _home: FileId,
        _definition: &Definition,
    ) -> bool {
        true
    }

    /// Ranks the files that define one name in a namespace. 0 says that `from` surely sees `other`. The nearest
    /// hide the rest, in doubt unless they are at 0.
    fn distance(&self, _project: &Project<'_>, _from: FileId, _other: FileId) -> u32 {
        0
    }

    /// Whether the usual build leaves out `file`, or the code in it that stands behind a
    /// [gate](callweave_facts::Binding::gate). It picks among twins.
    fn is_left_out(&self, _project: &Project<'_>, _file: FileId, _gate: &str) -> bool {
        false
    }

    /// Whether an extension in the file at `extension` can apply to a type defined at `target`. Asked
    /// before the file's facts are loaded.
    fn may_extend(&self, _extension: &str, _target: &str) -> bool {
        true
    }

    /// Whether code in `from` sees a member of this visibility that `home` defines. Asked of a
    /// [scoped](Dialect::scoped_extensions) extension's members, and of a private one that might be overridden.
    fn sees_member(&self, _: &Project<'_>, _from: FileId, _home: FileId, _: Visibility) -> bool {
        true
    }

    /// Whether code in `from` can ever use a member of this name that is defined at the path `other`. It
    /// bounds the candidates for an unknown receiver, and the interfaces that a type is checked against.
    fn may_reach(&self, _project: &Project<'_>, _from: FileId, _other: &str, _name: &str) -> bool {
        true
    }
}

//! What terms evaluate to, interned so that equal types are equal numbers.

use std::rc::Rc;

use bitflags::bitflags;
use callweave_facts::{BindingId, DefinitionId, ExtensionId, FileId, ScopeId, SignatureId};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// Types that people write stay far below this. It ends the growth of `Wrap<Wrap<…>>` in recursive code.
const MOST_NODES: u16 = 256;

/// A union wider than this says too little to be worth searching.
const MOST_ALTERNATIVES: usize = 48;

/// A file's facts, or a library model's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Unit(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Def {
    pub unit: Unit,
    pub id: DefinitionId,
}

/// An interned [`Shape`], and whether it is in doubt. A union's doubt lies on its alternatives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Ty(u32);

const DOUBT: u32 = 1 << 31;

impl Ty {
    pub const UNKNOWN: Self = Self(0);
    pub const NOTHING: Self = Self(1);
    /// What a lookup gives when it finds no such name.
    pub const ABSENT: Self = Self(2);
    /// In an environment, the key of the receiver.
    pub const RECEIVER: Self = Self(3);

    pub fn is_doubted(self) -> bool {
        self.0 & DOUBT != 0
    }

    pub fn sure(self) -> Self {
        Self(self.0 & !DOUBT)
    }

    pub fn is_known(self) -> bool {
        self.0 > Self::RECEIVER.0
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct List(u32);

impl List {
    pub const EMPTY: Self = Self(0);
}

/// Type parameters and what they stand for, as a list of alternating keys and values.
pub(crate) type Env = List;

pub(crate) type Tys = SmallVec<[Ty; 6]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Text(u32);

/// How a binding was reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Access {
    Name,
    Instance,
    Class,
}

/// A binding that a name or a member refers to. Its value is worked out only when it is needed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Place {
    pub unit: Unit,
    pub binding: BindingId,
    pub env: Env,
    pub access: Access,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Function {
    pub unit: Unit,
    pub signature: SignatureId,
    pub definition: Option<DefinitionId>,
    pub env: Env,
    /// Its first argument is the receiver.
    pub unbound: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Shape<'t> {
    /// One of the constants of [`Ty`].
    Marker(u8),
    /// A module, type or value that is neither in the repository nor in a model.
    Outside {
        package: Text,
        path: Text,
        /// A tuple of the repository's own values that went into it, and may come out again.
        held: Ty,
    },
    File(FileId),
    Folder(Text),
    Namespace {
        name: Text,
        /// The file that names it, where that decides among rival definitions.
        from: Option<Unit>,
    },
    /// The scope of an object, a structural type or a module.
    Record(Unit, ScopeId, Env),
    /// Arguments stand by position, and then any [`Shape::Keyword`].
    Instance(Def, List),
    /// The class of the given instance.
    Class(Ty),
    Function(Function),
    /// Functions among which a call's arguments choose.
    Overloads(List),
    Tuple(List),
    Union(List),
    Intersection(List),
    /// A type parameter, seen from within its function or type.
    Parameter(Def),
    /// A type parameter that a call's arguments have yet to settle.
    Open(Def),
    /// The receiver, which is at least the given instance.
    This(Ty),
    /// The receiver, without the members of its own type.
    Super(Ty),
    /// An associated type of something not yet known.
    Projection(Ty, &'t str),
    Keyword(&'t str, Ty),
    Place(Place),
    /// In an ancestry: an ancestor whose extensions do not apply.
    Underlying(Ty),
    Extension(Unit, ExtensionId),
}

bitflags! {
    /// What a type holds at any depth, so that substitution can pass over most types.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct Holds: u8 {
        const PARAMETER = 1;
        const OPEN = 2;
    }
}

#[derive(Clone, Copy, Default)]
struct Measure {
    holds: Holds,
    nodes: u16,
}

impl Measure {
    fn and(self, other: Self) -> Self {
        Self {
            holds: self.holds | other.holds,
            nodes: self.nodes.saturating_add(other.nodes),
        }
    }
}

pub(crate) struct Types<'t> {
    shapes: Vec<(Shape<'t>, Measure)>,
    by_shape: FxHashMap<Shape<'t>, Ty>,
    lists: Vec<(Rc<[Ty]>, Measure)>,
    by_items: FxHashMap<Rc<[Ty]>, List>,
    texts: Vec<Rc<str>>,
    by_text: FxHashMap<Rc<str>, Text>,
}

impl<'t> Types<'t> {
    pub fn new() -> Self {
        Self {
            shapes: (0..4)
                .map(|it| (Shape::Marker(it), Measure::default()))
                .collect(),
            by_shape: FxHashMap::default(),
            lists: vec![(Rc::from([]), Measure::default())],
            by_items: FxHashMap::default(),
            texts: Vec::new(),
            by_text: FxHashMap::default(),
        }
    }

    pub fn shape(&self, ty: Ty) -> Shape<'t> {
        self.shapes[ty.sure().0 as usize].0
    }

    fn measure(&self, ty: Ty) -> Measure {
        self.shapes[ty.sure().0 as usize].1
    }

    pub fn holds(&self, ty: Ty, what: Holds) -> bool {
        self.measure(ty).holds.intersects(what)
    }

    pub fn make(&mut self, shape: Shape<'t>) -> Ty {
        if let Some(&ty) = self.by_shape.get(&shape) {
            return ty;
        }
        let of_list = |list: List| self.lists[list.0 as usize].1;
        let own = |holds| Measure { holds, nodes: 1 };
        let measure = match shape {
            Shape::Instance(def, list) if of_list(list).nodes > MOST_NODES => {
                return self.make(Shape::Instance(def, List::EMPTY));
            }
            Shape::Instance(_, list) | Shape::Tuple(list) => of_list(list).and(own(Holds::empty())),
            Shape::Union(list) | Shape::Intersection(list) | Shape::Overloads(list) => {
                of_list(list)
            }
            // What a signature or a scope mentions is not known until it is evaluated.
            Shape::Function(Function { env, .. }) | Shape::Record(_, _, env) => {
                if of_list(env).nodes > 4 * MOST_NODES {
                    return Ty::UNKNOWN;
                }
                of_list(env).and(own(Holds::PARAMETER))
            }
            Shape::Class(inner) | Shape::Keyword(_, inner) | Shape::Underlying(inner) => {
                self.measure(inner)
            }
            Shape::This(inner) | Shape::Super(inner) | Shape::Projection(inner, _) => {
                if self.measure(inner).nodes > MOST_NODES {
                    return Ty::UNKNOWN;
                }
                self.measure(inner).and(own(Holds::PARAMETER))
            }
            Shape::Outside { held, .. } => self.measure(held).and(own(Holds::empty())),
            Shape::Parameter(_) => own(Holds::PARAMETER),
            Shape::Open(_) => own(Holds::OPEN),
            _ => own(Holds::empty()),
        };
        let ty = Ty(self.shapes.len() as u32);
        self.shapes.push((shape, measure));
        self.by_shape.insert(shape, ty);
        ty
    }

    pub fn list(&mut self, items: &[Ty]) -> List {
        if items.is_empty() {
            return List::EMPTY;
        }
        if let Some(&list) = self.by_items.get(items) {
            return list;
        }
        let measure = items
            .iter()
            .fold(Measure::default(), |sum, &it| sum.and(self.measure(it)));
        let (list, items) = (List(self.lists.len() as u32), Rc::<[Ty]>::from(items));
        self.lists.push((items.clone(), measure));
        self.by_items.insert(items, list);
        list
    }

    pub fn slice(&self, list: List) -> &[Ty] {
        &self.lists[list.0 as usize].0
    }

    /// A list that can be walked while other types are made.
    pub fn items(&self, list: List) -> Rc<[Ty]> {
        self.lists[list.0 as usize].0.clone()
    }

    pub fn instance(&mut self, def: Def, arguments: &[Ty]) -> Ty {
        let arguments = self.list(arguments);
        self.make(Shape::Instance(def, arguments))
    }

    pub fn tuple(&mut self, parts: &[Ty]) -> Ty {
        let parts = self.list(parts);
        self.make(Shape::Tuple(parts))
    }

    /// The parts of a tuple, which is also how a query answers with a list.
    pub fn parts(&self, ty: Ty) -> Rc<[Ty]> {
        match self.shape(ty) {
            Shape::Tuple(list) => self.items(list),
            _ => self.items(List::EMPTY),
        }
    }

    pub fn text(&mut self, text: &str) -> Text {
        if let Some(&id) = self.by_text.get(text) {
            return id;
        }
        let (id, text) = (Text(self.texts.len() as u32), Rc::<str>::from(text));
        self.texts.push(text.clone());
        self.by_text.insert(text, id);
        id
    }

    pub fn spell(&self, text: Text) -> &str {
        &self.texts[text.0 as usize]
    }

    /// A text that can be read while other types are made.
    pub fn shared_text(&self, text: Text) -> Rc<str> {
        self.texts[text.0 as usize].clone()
    }

    pub fn outside(&mut self, package: &str, path: &str) -> Ty {
        let (package, path) = (self.text(package), self.text(path));
        self.make(Shape::Outside {
            package,
            path,
            held: Ty::NOTHING,
        })
    }

    pub fn alternatives(&self, ty: Ty) -> Tys {
        match self.shape(ty) {
            Shape::Union(list) => Tys::from_slice(self.slice(list)),
            _ => Tys::from_slice(&[ty]),
        }
    }

    pub fn doubted(&mut self, ty: Ty) -> Ty {
        match self.shape(ty) {
            Shape::Marker(_) => ty,
            Shape::Union(list) => {
                let all: Tys = self.slice(list).iter().map(|it| Ty(it.0 | DOUBT)).collect();
                self.union(&all)
            }
            _ => Ty(ty.0 | DOUBT),
        }
    }

    /// `ty`, in doubt if what it was derived from is.
    pub fn as_sure_as(&mut self, ty: Ty, source: Ty) -> Ty {
        if source.is_doubted() {
            self.doubted(ty)
        } else {
            ty
        }
    }

    /// Alternatives keep the order in which they first occur. An unknown one puts the rest in doubt.
    pub fn union(&mut self, all: &[Ty]) -> Ty {
        if let &[only] = all {
            return only;
        }
        let mut kept = Tys::new();
        for &ty in all.iter().filter(|it| it.is_known()) {
            for ty in self.alternatives(ty) {
                match kept.iter_mut().find(|it| it.sure() == ty.sure()) {
                    Some(same) => same.0 &= ty.0,
                    None => kept.push(ty),
                }
            }
        }
        let unknown = all.contains(&Ty::UNKNOWN);
        if unknown {
            kept.iter_mut().for_each(|it| it.0 |= DOUBT);
        }
        match kept[..] {
            [] if unknown => Ty::UNKNOWN,
            [] if all.contains(&Ty::ABSENT) => Ty::ABSENT,
            [] => Ty::NOTHING,
            [only] => only,
            _ if kept.len() > MOST_ALTERNATIVES => Ty::UNKNOWN,
            _ => {
                let list = self.list(&kept);
                self.make(Shape::Union(list))
            }
        }
    }

    pub fn intersection(&mut self, all: &[Ty]) -> Ty {
        let known: Tys = all.iter().copied().filter(|it| it.is_known()).collect();
        match known[..] {
            [] => Ty::UNKNOWN,
            [only] => only,
            _ => {
                let list = self.list(&known);
                self.make(Shape::Intersection(list))
            }
        }
    }

    pub fn get(&self, env: Env, key: Ty) -> Option<Ty> {
        let mut pairs = self.slice(env).chunks_exact(2);
        pairs.find(|pair| pair[0] == key).map(|pair| pair[1])
    }

    /// `env`, and those of `pairs` whose keys it lacks.
    pub fn extended(&mut self, env: Env, pairs: &[Ty]) -> Env {
        let mut all: SmallVec<[Ty; 16]> = SmallVec::from_slice(self.slice(env));
        for pair in pairs.chunks_exact(2) {
            if !all.iter().step_by(2).any(|&key| key == pair[0]) {
                all.extend_from_slice(pair);
            }
        }
        self.list(&all)
    }
}

//! Routers within routers, and their laying out as routes with whole paths.

use std::ops::{Index, IndexMut};

use callweave_facts::FileId;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::frameworks::Framework;
use crate::guards::Guard;
use crate::machine::RunId;
use crate::paths::{self, Joining};
use crate::route::{ANY, Handler, Route};

/// Routers that are mounted several times within one another multiply.
pub const MOST_ROUTES: usize = 50_000;
const MOST_VISITS: usize = 10 * MOST_ROUTES;
const MOST_MOUNTS: usize = 30;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct RouterId(usize);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct EntryId(usize);

pub(crate) struct Router {
    pub framework: &'static Framework,
    pub prefix: String,
    /// What stands before the names of its routes.
    pub name_prefix: String,
    pub is_app: bool,
    /// What its framework must remember of it. A group starts with its parent's.
    pub notes: FxHashMap<&'static str, String>,
    pub entries: Vec<EntryId>,
}

#[derive(Clone)]
pub(crate) struct Entry {
    pub router: RouterId,
    pub kind: EntryKind,
    /// Of a guard, the paths that it covers.
    pub path: String,
    /// Empty for any.
    pub methods: Vec<String>,
    pub guards: Vec<Guard>,
    pub name: Option<String>,
    pub file: FileId,
    pub line: u32,
    pub run: RunId,
}

#[derive(Clone)]
pub(crate) enum EntryKind {
    /// A route that has no handler so far.
    Open,
    Route(Handler),
    Mount(RouterId),
    Guard(Reach),
}

/// Which of its router's entries a guard stands before.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reach {
    All,
    Later,
    Earlier,
    /// Those that no earlier guard of this reach covers.
    Unclaimed,
}

#[derive(Default)]
pub(crate) struct Routers {
    routers: Vec<Router>,
    entries: Vec<Entry>,
    apps: FxHashMap<(&'static str, String), RouterId>,
}

impl Routers {
    pub fn add(&mut self, framework: &'static Framework) -> RouterId {
        self.routers.push(Router {
            framework,
            prefix: String::new(),
            name_prefix: String::new(),
            is_app: false,
            notes: FxHashMap::default(),
            entries: Vec::new(),
        });
        RouterId(self.routers.len() - 1)
    }

    pub fn app(&mut self, framework: &'static Framework, folder: &str) -> RouterId {
        let key = (framework.name, folder.to_owned());
        self.apps.get(&key).copied().unwrap_or_else(|| {
            let id = self.add(framework);
            self[id].is_app = true;
            *self.apps.entry(key).or_insert(id)
        })
    }

    pub fn push(&mut self, entry: Entry) -> EntryId {
        let (id, router) = (EntryId(self.entries.len()), entry.router);
        self.entries.push(entry);
        self[router].entries.push(id);
        id
    }

    pub fn framework_of(&self, entry: EntryId) -> &'static Framework {
        self[self[entry].router].framework
    }

    /// Empty if there is none.
    pub fn note(&self, router: RouterId, key: &str) -> &str {
        self[router].notes.get(key).map_or("", String::as_str)
    }

    /// By path and method, with whether a limit was met.
    pub fn lay_out(&self, stands: impl Fn(RunId) -> bool) -> (Vec<Route>, bool) {
        let mut layout = Layout {
            routers: self,
            is_live: self.entries.iter().map(|it| stands(it.run)).collect(),
            routes: Vec::new(),
            visits: 0,
            around: Vec::new(),
        };
        let live = self.entries.iter().zip(&layout.is_live).filter(|it| *it.1);
        let mounted: FxHashSet<RouterId> = live
            .filter_map(|(it, _)| match it.kind {
                EntryKind::Mount(child) if child != it.router => Some(child),
                _ => None,
            })
            .collect();
        for root in (0..self.routers.len())
            .map(RouterId)
            .filter(|it| !mounted.contains(it))
        {
            layout.visit(root, &Trail::default());
        }
        let is_cut = layout.is_full();
        (distinct(layout.routes), is_cut)
    }
}

/// Code that is entered twice registers its routes twice, and a prefix that is a setting may be empty.
fn distinct(mut routes: Vec<Route>) -> Vec<Route> {
    let place = |it: &Route| (it.file, it.line, it.method.clone(), it.handler.name.clone());
    let sure: FxHashSet<_> = (routes.iter())
        .filter(|it| it.is_mounted && !it.path.starts_with(paths::UNKNOWN_PREFIX))
        .map(place)
        .collect();
    routes.retain(|it| {
        it.is_mounted && !it.path.starts_with(paths::UNKNOWN_PREFIX) || !sure.contains(&place(it))
    });
    let mut seen = FxHashSet::default();
    routes.retain(|it| {
        seen.insert((
            it.title(),
            it.handler.file,
            it.handler.line,
            it.handler.name.clone(),
        ))
    });
    routes.sort_by(|a, b| {
        (!a.is_http(), &a.path, &a.method).cmp(&(!b.is_http(), &b.path, &b.method))
    });
    routes
}

/// The way down to a router.
#[derive(Clone, Default)]
struct Trail<'r> {
    path: String,
    name: String,
    /// Each with the paths that it covers.
    guards: Vec<(String, &'r Entry)>,
}

struct Layout<'r> {
    routers: &'r Routers,
    is_live: Vec<bool>,
    routes: Vec<Route>,
    visits: usize,
    around: Vec<RouterId>,
}

impl<'r> Layout<'r> {
    fn is_full(&self) -> bool {
        self.routes.len() >= MOST_ROUTES || self.visits >= MOST_VISITS
    }

    fn visit(&mut self, id: RouterId, outer: &Trail<'r>) {
        if self.around.contains(&id) || self.around.len() >= MOST_MOUNTS {
            return;
        }
        let (routers, router) = (self.routers, &self.routers[id]);
        let joining = router.framework.joining;
        let base = joining.join(&outer.path, &router.prefix);
        let live = router.entries.iter().filter(|it| self.is_live[it.0]);
        let entries: Vec<(usize, &Entry)> = live.map(|&it| &routers[it]).enumerate().collect();
        let guards: Vec<_> = entries
            .iter()
            .filter(|it| matches!(it.1.kind, EntryKind::Guard(_)))
            .collect();
        self.around.push(id);
        for &(place, entry) in &entries {
            self.visits += 1;
            if self.is_full() || matches!(entry.kind, EntryKind::Open | EntryKind::Guard(_)) {
                continue;
            }
            let mut trail = Trail {
                path: joining.join(&base, &entry.path),
                name: format!(
                    "{}{}{}",
                    outer.name,
                    router.name_prefix,
                    entry.name.as_deref().unwrap_or("")
                ),
                guards: outer.guards.clone(),
            };
            let covering = guards.iter().filter(|it| match it.1.kind {
                EntryKind::Guard(Reach::Later) => it.0 < place,
                EntryKind::Guard(Reach::Earlier) => it.0 > place,
                _ => true,
            });
            let pattern = |it: &Entry| match it.path.as_str() {
                paths::ANYTHING => it.path.clone(),
                own => paths::tidy(&Joining::Trimmed.join(&base, own)),
            };
            trail
                .guards
                .extend(covering.map(|it| (pattern(it.1), it.1)));
            trail.guards.push((paths::ANYTHING.to_owned(), entry));
            match &entry.kind {
                EntryKind::Mount(child) => self.visit(*child, &trail),
                EntryKind::Route(handler) => self.add(entry, handler, &trail),
                _ => {}
            }
        }
        self.around.pop();
    }

    fn add(&mut self, entry: &Entry, handler: &Handler, trail: &Trail<'r>) {
        let framework = self.routers[entry.router].framework;
        let path = framework.joining.finish(&trail.path);
        let any = [ANY.to_owned()];
        for method in if entry.methods.is_empty() {
            &any[..]
        } else {
            &entry.methods
        } {
            let (mut guards, mut is_claimed) = (Vec::<Guard>::new(), false);
            for (pattern, guard) in &trail.guards {
                let claims = matches!(guard.kind, EntryKind::Guard(Reach::Unclaimed));
                let takes_method = guard.methods.is_empty() || guard.methods.contains(method);
                if takes_method && paths::covers(pattern, &path) && !(claims && is_claimed) {
                    is_claimed |= claims;
                    let new: Vec<_> = guard
                        .guards
                        .iter()
                        .filter(|it| !guards.contains(it))
                        .cloned()
                        .collect();
                    guards.extend(new);
                }
            }
            self.routes.push(Route {
                method: method.clone(),
                path: path.clone(),
                name: entry.name.as_ref().map(|_| trail.name.clone()),
                framework: framework.name,
                handler: handler.clone(),
                guards,
                file: entry.file,
                line: entry.line,
                is_mounted: self.routers[self.around[0]].is_app,
            });
        }
    }
}

macro_rules! tables {
    ($($id:ty => $field:ident: $item:ty,)*) => {$(
        impl Index<$id> for Routers {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$field[id.0]
            }
        }

        impl IndexMut<$id> for Routers {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$field[id.0]
            }
        }
    )*};
}

tables! {
    RouterId => routers: Router,
    EntryId => entries: Entry,
}

//! An entry point, as the rest of the program sees it.

use callweave_facts::FileId;
use callweave_resolve::SymbolId;

use crate::guards::{Access, Guard};

/// The method of a route that takes every one.
pub const ANY: &str = "ANY";
/// The method of a command, whose path is its words.
pub const COMMAND: &str = "COMMAND";
/// The method of an MCP tool, whose path is its name.
pub const TOOL: &str = "TOOL";
/// The name of a handler or a guard that has none.
pub const ANONYMOUS: &str = "(anonymous)";

#[derive(Clone, Debug, PartialEq)]
pub struct Route {
    pub method: String,
    /// A parameter is `{name}`, one that takes the rest is `{*name}`, and a part that is not known is `{?}`.
    pub path: String,
    /// The name by which the framework builds its URL.
    pub name: Option<String>,
    pub framework: &'static str,
    pub handler: Handler,
    /// Outermost first.
    pub guards: Vec<Guard>,
    /// Where it is registered.
    pub file: FileId,
    pub line: u32,
    /// False if its router was not seen to be mounted on an application, so that its path may have a prefix.
    pub is_mounted: bool,
}

/// Code that a framework calls.
#[derive(Clone, Debug, PartialEq)]
pub struct Handler {
    pub name: String,
    pub file: FileId,
    pub line: u32,
    /// `None` for code outside the project, which is placed where it is named.
    pub last_line: Option<u32>,
    pub symbol: Option<SymbolId>,
    /// A class's methods, with those that it inherits.
    pub parts: Vec<SymbolId>,
}

impl Handler {
    /// Whether it is the project's own, and yet no symbol.
    pub fn is_anonymous(&self) -> bool {
        self.symbol.is_none() && self.last_line.is_some()
    }

    pub fn lines(&self) -> std::ops::RangeInclusive<u32> {
        self.line..=self.last_line.unwrap_or(self.line)
    }

    pub(crate) fn outside(name: String, file: FileId, line: u32) -> Self {
        Self {
            name: if name.is_empty() {
                ANONYMOUS.to_owned()
            } else {
                name
            },
            file,
            line,
            last_line: None,
            symbol: None,
            parts: Vec::new(),
        }
    }
}

impl Route {
    pub fn is_http(&self) -> bool {
        self.method != COMMAND && self.method != TOOL
    }

    /// Whether the innermost guard that concerns access checks it.
    pub fn is_guarded(&self) -> bool {
        let mut concerned = self.guards.iter().filter(|it| it.access != Access::Other);
        concerned
            .next_back()
            .is_some_and(|it| it.access == Access::Checks)
    }

    /// `None` stands for a method that is not known.
    pub fn takes(&self, method: Option<&str>) -> bool {
        method.is_none_or(|it| {
            self.method == it || self.method == ANY || it == "HEAD" && self.method == "GET"
        })
    }

    /// Its guards that are the project's own, and then its handler.
    pub fn code(&self) -> impl Iterator<Item = &Handler> {
        let guards = self.guards.iter().filter_map(|it| it.code.as_ref());
        guards.chain([&self.handler])
    }

    pub fn title(&self) -> String {
        format!("{} {}", self.method, self.path)
    }
}

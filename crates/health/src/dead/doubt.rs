//! The ways in which code may be used although the graph shows no use.

use super::web::Hold;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Doubt {
    Ambiguous,
    Mentioned,
    /// A use of its name leads elsewhere, and might lead here for another value or in another build.
    Namesake,
    Composed,
    Unsearchable,
    OutsideBase,
    OutsideInterface,
    Reflected,
    Imported,
    Unloaded,
    DeepImport,
    Lookup,
    Subtype,
    Protocol,
    Visible,
    Contract,
    Effects,
    Counted,
}

impl Doubt {
    pub fn hold(self) -> Hold {
        match self {
            Self::Ambiguous
            | Self::Mentioned
            | Self::Namesake
            | Self::Composed
            | Self::Unsearchable
            | Self::OutsideBase
            | Self::OutsideInterface
            | Self::Reflected => Hold::Likely,
            _ => Hold::Maybe,
        }
    }

    /// Any place follows it.
    pub fn phrase(self) -> &'static str {
        match self {
            Self::Ambiguous => "an ambiguous use may mean it",
            Self::Mentioned => "its name is spelled",
            Self::Namesake => "a use of its name may mean it",
            Self::Composed => "its name may be put together",
            Self::Unsearchable => "its name is too short to search for",
            Self::OutsideBase => "a framework may find it by its base or decorator",
            Self::OutsideInterface => "it may satisfy another package's interface",
            Self::Reflected => "reflection or a linker may find it",
            Self::Imported => "it is only imported",
            Self::Unloaded => "its file may be loaded by name",
            Self::DeepImport => "other packages can import its file",
            Self::Lookup => "names are looked up at run time",
            Self::Subtype => "its base may keep a register of subtypes",
            Self::Protocol => "outside code that is given the object may call it",
            Self::Visible => "a framework may find it by name",
            Self::Contract => "it is declared for others to implement",
            Self::Effects => "its initialiser runs code",
            Self::Counted => "it is one of a numbered series",
        }
    }
}

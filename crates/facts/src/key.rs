use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::{Family, file_name, folder_of};

/// Something that resolution can look up, as a hash.
///
/// A file *publishes* keys so that others can find it ([`FileFacts::published`]). Resolving a file
/// records the keys that it *looked up*, found or not. An edit *changes* keys
/// ([`FileFacts::changes`], [`Key::of_layout`], [`Key::content`]), and the files that looked those up
/// are resolved again.
///
/// [`FileFacts::published`]: crate::FileFacts::published
/// [`FileFacts::changes`]: crate::FileFacts::changes
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Key(pub u64);

#[derive(Clone, Copy)]
enum Domain {
    Path = 1,
    Content,
    Listing,
    FileName,
    Outward,
    Extensions,
    Member,
    Requirement,
    Custom,
    Namespace,
}

impl Key {
    fn new(domain: Domain, text: &str) -> Self {
        Self(domain as u64).with(text)
    }

    fn in_family(domain: Domain, family: Family, text: &str) -> Self {
        Self(domain as u64 | (family as u64 + 1) << 8).with(text)
    }

    /// A key below this one: a name in a namespace, or in a file's [`Key::outward`].
    pub fn with(self, text: &str) -> Self {
        Self(xxh3_64_with_seed(text.as_bytes(), self.0))
    }

    /// Whether a file or folder exists at `path`.
    pub fn path(path: &str) -> Self {
        Self::new(Domain::Path, path)
    }

    /// A file's bytes.
    pub fn content(path: &str) -> Self {
        Self::new(Domain::Content, path)
    }

    /// Which files stand directly in a folder.
    pub fn listing(folder: &str) -> Self {
        Self::new(Domain::Listing, folder)
    }

    /// Which files, anywhere, have this name.
    pub fn file_name(name: &str) -> Self {
        Self::new(Domain::FileName, name)
    }

    /// The root of the keys of a file's outward facts: `Key::outward(path).with(name)`.
    pub fn outward(path: &str) -> Self {
        Self::new(Domain::Outward, path)
    }

    /// The extensions whose target is written with this name.
    pub fn extensions(family: Family, target: &str) -> Self {
        Self::in_family(Domain::Extensions, family, target)
    }

    /// The callable members of any type that have this name.
    pub fn member(family: Family, name: &str) -> Self {
        Self::in_family(Domain::Member, family, name)
    }

    /// The methods of this name that a structural interface requires.
    pub fn requirement(family: Family, name: &str) -> Self {
        Self::in_family(Domain::Requirement, family, name)
    }

    /// Whether any file shares this namespace, or one within it. A name in it is a key [below](Self::with).
    pub fn namespace(family: Family, name: &str) -> Self {
        Self::in_family(Domain::Namespace, family, name)
    }

    /// A key whose meaning is agreed between a family's extractor and its rules.
    pub fn custom(family: Family, text: &str) -> Self {
        Self::in_family(Domain::Custom, family, text)
    }

    /// What changes when the file at `path` appears or goes. So does [`Key::path`] of each folder that
    /// appears or goes with it.
    pub fn of_layout(path: &str) -> [Self; 4] {
        [
            Self::path(path),
            Self::content(path),
            Self::listing(folder_of(path)),
            Self::file_name(file_name(path)),
        ]
    }
}

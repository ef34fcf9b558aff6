//! Who wrote a commit.

use callweave_facts::decode;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::addresses::{alias, fingerprint, masked_name};

/// Bots whose names do not end in the word.
const BOTS: &[&str] = &[
    "bors",
    "dependabot",
    "github action",
    "github actions",
    "github-actions",
    "gitlab ci",
    "greenkeeper",
    "hosted weblate",
    "jenkins",
    "pre-commit-ci",
    "renovate",
    "semantic-release",
    "travis ci",
    "weblate",
];

/// An author as a commit names them, without the address.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Signature {
    name: String,
    address: u64,
    has_bot_address: bool,
}

impl Signature {
    pub fn new(name: &[u8], address: &[u8]) -> Self {
        let address_text = decode(address);
        Self {
            name: match masked_name(decode(name).trim()) {
                name if name.is_empty() => alias(&address_text),
                name => name,
            },
            address: fingerprint(address),
            has_bot_address: address_text.contains("[bot]@"),
        }
    }
}

/// The names that `.mailmap` gives, by the fingerprints of an address and perhaps of the name that came with it.
#[derive(Default)]
pub(crate) struct Mailmap(FxHashMap<(u64, Option<u64>), String>);

impl Mailmap {
    pub fn parse(text: &str) -> Self {
        let name = |bytes: &[u8]| masked_name(&decode(bytes));
        let entries = gix::mailmap::parse_ignore_errors(text.as_bytes());
        let names = entries.filter_map(|entry| {
            let old_name = entry.old_name().map(|it| fingerprint(name(it).as_bytes()));
            let key = (fingerprint(entry.old_email()), old_name);
            Some((key, name(entry.new_name()?)))
        });
        Self(names.collect())
    }

    /// One name is one person, as in `git shortlog`.
    pub fn name_of<'a>(&'a self, signature: &'a Signature) -> &'a str {
        let own = fingerprint(signature.name.as_bytes());
        let mapped = |name| self.0.get(&(signature.address, name));
        (mapped(Some(own)).or_else(|| mapped(None))).unwrap_or(&signature.name)
    }

    pub fn is_bot(&self, signature: &Signature) -> bool {
        let name = self.name_of(signature).to_ascii_lowercase();
        let last_word = name.rsplit([' ', '-', '_', '[']).next().unwrap_or_default();
        signature.has_bot_address
            || ["bot", "bot]", "robot"].contains(&last_word)
            || BOTS.contains(&name.as_str())
    }
}

//! The names by which people call licences.
//!
//! A name is known only if all its words are: `MIT, except for resale` is not MIT.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::expression::Name;

/// Each identifier or loose name, with the spellings that SPDX's own two names for it do not cover.
const SPELLINGS: &[(&str, &str)] = &[
    (
        "proprietary",
        "UNLICENSED|Other/Proprietary|commercial|LicenseRef-Proprietary|All rights reserved",
    ),
    (
        "non-commercial",
        "Free for non-commercial use|Free For Home Use|Free For Educational Use|Aladdin Free Public License",
    ),
    ("public domain", "LicenseRef-Public-Domain"),
    ("Commons-Clause", ""),
    ("BSD", "BSDL"),
    ("SSPL-1.0", "SSPL"),
    ("Apache", "ASL"),
    ("GPL", "GPL+"),
    ("LGPL", "GNU Library or Lesser General Public License"),
    ("AGPL", ""),
    ("MPL", "Mozilla Public License"),
    ("EPL", "Eclipse Public License"),
    ("CDDL", "Common Development and Distribution License"),
    ("Artistic", ""),
    ("ZPL", "Zope Public License"),
    ("AFL", "Academic Free License"),
    ("0BSD", "Zero-Clause BSD"),
    ("Apache-2.0", "ASL 2|ASF 2"),
    ("BSD-2-Clause", "Simplified BSD|BSD-2|FreeBSD"),
    (
        "BSD-3-Clause",
        "New BSD|Modified BSD|Revised BSD|BSD-3|Eclipse Distribution License 1.0|EDL 1.0",
    ),
    ("BSL-1.0", "Boost"),
    (
        "CC0-1.0",
        "CC0|CC0 1.0 Universal|CC0 1.0 Universal (CC0 1.0) Public Domain Dedication",
    ),
    ("ISC", "ISCL"),
    ("MIT", "Expat|Bouncy Castle Licence"),
    ("PSF-2.0", "PSF|PSFL|Python Software Foundation License"),
    ("Zlib", "zlib/libpng"),
];

const PHRASES: &[(&str, &str)] = &[
    (" library or lesser ", " lesser "),
    (" lesser general public ", " lgpl "),
    (" library general public ", " lgpl "),
    (" affero general public ", " agpl "),
    (" general public ", " gpl "),
    (" lesser gpl ", " lgpl "),
    (" affero gpl ", " agpl "),
    (" or later ", " + "),
    (" or any later ", " + "),
    (" or greater ", " + "),
    (" or newer ", " + "),
];
const FILLERS: &str = "the license licence licensed version v software gnu only";

/// Addresses at which the rest of the path names a licence.
const SITES: &[(&str, &str)] = &[
    ("apache.org/licenses/", "apache "),
    ("opensource.org/licenses/", ""),
    ("opensource.org/license/", ""),
    ("spdx.org/licenses/", ""),
    ("licenses.nuget.org/", ""),
    ("gnu.org/licenses/old-licenses/", ""),
    ("gnu.org/licenses/", ""),
    ("eclipse.org/legal/", ""),
    ("mozilla.org/", ""),
];

static BY_KEY: LazyLock<FxHashMap<String, Name>> = LazyLock::new(|| {
    let mut names = FxHashMap::default();
    let all = spdx::identifiers::LICENSES.iter();
    for id in all.filter_map(|it| spdx::license_id(it.name)) {
        for name in [id.name, id.full_name]
            .iter()
            .filter(|_| !id.is_deprecated())
        {
            names.entry(key(name)).or_insert(Name::Spdx(id));
        }
    }
    for &(name, others) in SPELLINGS {
        let spellings = others.split('|').chain([name]).filter(|it| !it.is_empty());
        names.extend(spellings.map(|it| (key(it), known(name))));
    }
    names
});

/// An identifier or a loose name that this crate itself wrote.
pub(super) fn known(name: &'static str) -> Name {
    spdx::license_id(name).map_or(Name::Loose(name), Name::Spdx)
}

pub(super) fn recognise(text: &str) -> Option<Name> {
    let text = text.trim();
    let listed = spdx::license_id(text).filter(|it| it.name == text);
    if let Some(id) = listed.filter(|it| !it.is_deprecated()) {
        return Some(Name::Spdx(id));
    }
    (by_key(text).or(listed.map(Name::Spdx)))
        .or_else(|| by_address(text))
        .or_else(|| with_short_name(text))
}

fn by_key(text: &str) -> Option<Name> {
    BY_KEY.get(&key(text)).cloned()
}

/// `Mozilla Public License 1.0 (MPL)`. Both must name one licence, since brackets may also hold a condition.
fn with_short_name(text: &str) -> Option<Name> {
    let (long, short) = text.strip_suffix(')')?.rsplit_once('(')?;
    let (long, short) = (by_key(long)?, by_key(short)?);
    [(&long, &short), (&short, &long)]
        .into_iter()
        .find(|(exact, loose)| match loose {
            Name::Loose(family) => exact.as_str().starts_with(family),
            _ => exact == loose,
        })
        .map(|it| it.0.clone())
}

fn by_address(text: &str) -> Option<Name> {
    let address = text.split_once("://")?.1.trim_start_matches("www.");
    SITES.iter().find_map(|(site, family)| {
        let path = address.strip_prefix(site)?;
        let endings = [".txt", ".html", ".php"];
        let path = endings
            .iter()
            .fold(path, |it, end| it.trim_end_matches(end));
        by_key(&format!("{family}{path}"))
    })
}

/// The words that matter, in order of the alphabet. `GPLv2+` and `GNU GPL 2.0 or later` have one key.
fn key(text: &str) -> String {
    let (mut spaced, mut was_digit) = (String::from(" "), false);
    for letter in text
        .to_lowercase()
        .replace("gplv", "gpl ")
        .replace(">=", "+")
        .chars()
    {
        let is_digit = letter.is_ascii_digit() || (letter == '.' && was_digit);
        if is_digit != was_digit {
            spaced.push(' ');
        }
        was_digit = is_digit;
        match letter {
            '+' => spaced.push_str(" + "),
            // Each changes what is meant, so no known name has one.
            '<' | '>' | '!' | '?' | '*' => spaced.push(letter),
            _ if is_digit || letter.is_alphabetic() => spaced.push(letter),
            _ => spaced.push(' '),
        }
    }
    let words = (spaced.split_whitespace())
        .filter(|word| !FILLERS.split(' ').any(|it| it == *word))
        .map(|it| it.trim_end_matches('.').trim_end_matches(".0"));
    let line = format!(" {} ", Vec::from_iter(words).join(" "));
    let line = (PHRASES.iter()).fold(line, |line, (old, new)| line.replace(old, new));
    let mut words = Vec::from_iter(line.split_whitespace());
    words.sort_unstable();
    words.join(" ")
}

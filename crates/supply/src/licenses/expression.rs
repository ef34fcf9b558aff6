//! What a package says of its licences, as a tree.

use std::fmt;

use spdx::expression::{ExprNode, Operator};
use spdx::{LicenseId, LicenseItem, LicenseReq, ParseMode};

use super::names::recognise;

/// The longest real expressions have a third of this. It also bounds the depth of a tree.
pub(super) const MOST_BYTES: usize = 1_000;
const MOST_NAME_CHARACTERS: usize = 80;

/// The crate's guesses at loose names are left off: they take `GPL` and `BSD` for one version.
const LENIENT: ParseMode = ParseMode {
    allow_imprecise_license_names: false,
    allow_unknown: true,
    ..ParseMode::LAX
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Expression {
    One(License),
    Joined(Joint, Vec<Expression>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Joint {
    Or,
    And,
    /// A list that does not say which of those it means.
    Unstated,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct License {
    pub name: Name,
    /// The `+` of a licence that has no `-or-later` identifier.
    pub or_later: bool,
    pub exception: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Name {
    Spdx(LicenseId),
    /// Known, but not as one entry of SPDX's list: `BSD`, `GPL`, `proprietary`.
    Loose(&'static str),
    Unrecognised(String),
}

impl Name {
    pub fn as_str(&self) -> &str {
        match self {
            Self::Spdx(id) => id.name,
            Self::Loose(name) => name,
            Self::Unrecognised(text) => text,
        }
    }

    fn of(text: &str) -> Self {
        recognise(text).unwrap_or_else(|| Self::unrecognised(text))
    }

    pub(super) fn unrecognised(text: &str) -> Self {
        let words = Vec::from_iter(text.split_whitespace().take(MOST_NAME_CHARACTERS)).join(" ");
        Self::Unrecognised(words.chars().take(MOST_NAME_CHARACTERS).collect())
    }
}

impl From<Name> for Expression {
    fn from(name: Name) -> Self {
        Self::One(License {
            name,
            or_later: false,
            exception: None,
        })
    }
}

impl Expression {
    /// `None` if the text says nothing. What is not understood is kept as it is written.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        let is_blank = |it: &&str| text.eq_ignore_ascii_case(it);
        if ["", "unknown", "noassertion", "none"].iter().any(is_blank) {
            return None;
        }
        if text.len() > MOST_BYTES {
            return Some(Name::unrecognised(text).into());
        }
        let parsed = (recognise(text).map(Self::from))
            .filter(|_| !text.ends_with('+'))
            .or_else(|| Self::from_spdx(text))
            .or_else(|| Self::from_words(text));
        Some(parsed.unwrap_or_else(|| Name::of(text).into()))
    }

    fn from_spdx(text: &str) -> Option<Self> {
        // The slashes of an address or a path are no operators.
        if text.contains("://") || text.starts_with(['.', '/']) {
            return None;
        }
        let mut stack = Vec::new();
        for node in spdx::Expression::parse_mode(text, LENIENT).ok()?.iter() {
            let next = match node {
                ExprNode::Req(it) => Self::One(License::of(&it.req, text)),
                ExprNode::Op(operator) => {
                    let (right, left) = (stack.pop()?, stack.pop()?);
                    let joint = match operator {
                        Operator::And => Joint::And,
                        Operator::Or => Joint::Or,
                    };
                    Self::join(joint, [left, right])?
                }
            };
            stack.push(next);
        }
        stack.pop()
    }

    /// `MIT or Apache License 2.0`, where every part is known.
    fn from_words(text: &str) -> Option<Self> {
        let lower = text.to_lowercase();
        let words = [
            (" or ", Joint::Or),
            (" and ", Joint::And),
            (" + ", Joint::And),
            ("/", Joint::Or),
            (",", Joint::Unstated),
        ];
        let bare = lower.strip_prefix('(').and_then(|it| it.strip_suffix(')'));
        words.into_iter().find_map(|(word, joint)| {
            let parts = bare.unwrap_or(&lower).split(word);
            let parts: Option<Vec<_>> = parts.map(Self::from_name).collect();
            Self::join(joint, parts?)
        })
    }

    /// Java's packages spell one exception in words.
    fn from_name(lower: &str) -> Option<Self> {
        let endings = [
            " with the classpath exception",
            " with classpath exception",
            " w/ cpe",
        ];
        let bare = endings.iter().find_map(|it| lower.strip_suffix(it));
        Some(Self::One(License {
            name: recognise(bare.unwrap_or(lower))?,
            or_later: false,
            exception: bare.map(|_| "Classpath-exception-2.0".to_owned()),
        }))
    }

    /// Flat, and with each part once.
    pub(super) fn join(joint: Joint, parts: impl IntoIterator<Item = Self>) -> Option<Self> {
        let mut all = Vec::new();
        for part in parts {
            let members = match part {
                Self::Joined(inner, members) if inner == joint => members,
                other => vec![other],
            };
            for member in members {
                if !all.contains(&member) {
                    all.push(member);
                }
            }
        }
        match all.len() {
            0 | 1 => all.pop(),
            _ => Some(Self::Joined(joint, all)),
        }
    }

    pub(super) fn list<'t>(joint: Joint, texts: impl IntoIterator<Item = &'t str>) -> Option<Self> {
        let texts = texts.into_iter().take(MOST_BYTES);
        Self::join(joint, texts.filter_map(Self::parse))
    }

    pub(super) fn licenses(&self) -> Vec<&License> {
        match self {
            Self::One(license) => vec![license],
            Self::Joined(_, parts) => parts.iter().flat_map(Self::licenses).collect(),
        }
    }

    pub fn is_understood(&self) -> bool {
        let is_known = |it: &&License| !matches!(it.name, Name::Unrecognised(_));
        self.licenses().iter().all(is_known)
    }

    /// Whether it is written as a valid SPDX expression.
    pub fn is_spdx(&self) -> bool {
        spdx::Expression::parse_mode(
            &self.to_string(),
            ParseMode {
                allow_deprecated: true,
                ..ParseMode::STRICT
            },
        )
        .is_ok()
    }
}

impl License {
    fn of(requirement: &LicenseReq, text: &str) -> Self {
        let (name, or_later) = match &requirement.license {
            LicenseItem::Spdx { id, or_later } => (Name::of(id.name), *or_later),
            // The parser gives `LicenseRef-Acme` and a bare `Acme` alike.
            LicenseItem::Other(it) => match format!("LicenseRef-{}", it.lic_ref) {
                own if text.contains(&own) => (Name::of(&own), false),
                _ => (Name::of(&it.lic_ref), false),
            },
        };
        let exception = requirement.addition.as_ref().map(ToString::to_string);
        Self {
            name,
            or_later,
            exception: exception.map(|it| it.trim_start_matches("AdditionRef-").to_owned()),
        }
    }
}

impl fmt::Display for License {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let plus = if self.or_later { "+" } else { "" };
        write!(out, "{}{plus}", self.name.as_str())?;
        (self.exception.iter()).try_for_each(|it| write!(out, " WITH {it}"))
    }
}

impl fmt::Display for Expression {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (joint, parts) = match self {
            Self::One(license) => return license.fmt(out),
            Self::Joined(Joint::Or, parts) => (" OR ", parts),
            Self::Joined(Joint::And, parts) => (" AND ", parts),
            Self::Joined(Joint::Unstated, parts) => (", ", parts),
        };
        let parts = parts.iter().map(|it| match it {
            Self::One(license) => license.to_string(),
            Self::Joined(..) => format!("({it})"),
        });
        out.write_str(&Vec::from_iter(parts).join(joint))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn loose_spellings_are_read_and_never_made_more_exact_than_they_are() {
        for (written, read) in [
            ("MIT/Apache-2.0", "MIT OR Apache-2.0"),
            ("(mit or Apache2)", "MIT OR Apache-2.0"),
            ("MIT or Apache License 2.0", "MIT OR Apache-2.0"),
            ("MIT OR ISC AND Zlib", "MIT OR (ISC AND Zlib)"),
            ("GPL-2.0", "GPL-2.0-only"),
            ("GPL-2.0+", "GPL-2.0-or-later"),
            ("GPLv3+", "GPL-3.0-or-later"),
            ("GPL >= 2", "GPL-2.0-or-later"),
            ("GPL2 w/ CPE", "GPL-2.0-only WITH Classpath-exception-2.0"),
            ("MPL-1.1+", "MPL-1.1+"),
            ("GNU GPL v2", "GPL-2.0-only"),
            ("GPL", "GPL"),
            ("BSD License", "BSD"),
            ("New BSD License", "BSD-3-Clause"),
            ("2-Clause BSD", "BSD-2-Clause"),
            ("The MIT License (MIT)", "MIT"),
            ("The Apache Software License, Version 2.0", "Apache-2.0"),
            ("Eclipse Public License - v 2.0", "EPL-2.0"),
            ("Mozilla Public License 1.0 (MPL)", "MPL-1.0"),
            (
                "GNU Lesser General Public License v2 or later (LGPLv2+)",
                "LGPL-2.0-or-later",
            ),
            ("GNU Affero General Public License v3", "AGPL-3.0-only"),
            (
                "GNU Library or Lesser General Public License (LGPL)",
                "LGPL",
            ),
            (
                "http://www.apache.org/licenses/LICENSE-2.0.txt",
                "Apache-2.0",
            ),
            ("UNLICENSED", "proprietary"),
            ("The Unlicense", "Unlicense"),
            (
                "Apache-2.0 WITH LLVM-exception",
                "Apache-2.0 WITH LLVM-exception",
            ),
        ] {
            let expression = Expression::parse(written).unwrap();
            assert_eq!(expression.to_string(), read, "{written}");
            assert!(expression.is_understood(), "{written}");
        }
    }

    #[test]
    fn a_known_name_among_other_words_is_not_understood() {
        for written in [
            "MIT (non-commercial use)",
            "MIT (NONCOMMERCIAL)",
            "MIT, except for resale",
            "not MIT",
            "GPL < 3",
            "https://example.invalid/MIT",
            "SEE LICENSE IN MIT",
            "LicenseRef-Acme",
        ] {
            let expression = Expression::parse(written).unwrap();
            assert!(!expression.is_understood(), "{written}: {expression}");
        }
    }

    #[test]
    fn every_current_identifier_is_itself() {
        let all = spdx::identifiers::LICENSES.iter();
        let current = all.filter(|it| !spdx::license_id(it.name).unwrap().is_deprecated());
        for it in current.filter(|it| it.name != "NOASSERTION") {
            assert_eq!(Expression::parse(it.name).unwrap().to_string(), it.name);
        }
    }

    #[test]
    fn no_text_breaks_the_reader() {
        let pieces =
            "MIT|GPL-2.0|+|(|)| OR | AND | WITH |/|,|é| |LicenseRef-|DocumentRef-x:|v2|.|:";
        let pieces = Vec::from_iter(pieces.split('|'));
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..5_000 {
            let text: String = (0..random.usize(1..8))
                .map(|_| pieces[random.usize(..pieces.len())])
                .collect();
            if let Some(read) = Expression::parse(&text).filter(Expression::is_spdx) {
                let again = Expression::parse(&read.to_string()).unwrap();
                assert_eq!(again.is_understood(), read.is_understood(), "{text}");
            }
        }
    }
}

//! Telling a licence from its text, by phrases that only it has.

use super::expression::{Expression, Joint, Name};
use super::names::known;

/// A text holds a licence if it has all its phrases. Within a family, the first that it holds is the one.
const FAMILIES: &[&[(&str, &[&str])]] = &[
    &[
        ("JSON", &["shall be used for good not evil"]),
        ("MIT", &[MIT_GRANT, "shall be included in all"]),
        ("MIT-0", &[MIT_GRANT, "mit no attribution"]),
    ],
    &[
        (
            "BSD-4-Clause",
            &[BSD_GRANT, "all advertising materials mentioning"],
        ),
        (
            "BSD-3-Clause",
            &[BSD_GRANT, "to endorse or promote products"],
        ),
        (
            "BSD-2-Clause",
            &[BSD_GRANT, "in binary form must reproduce"],
        ),
    ],
    &[
        (
            "ISC",
            &[
                ISC_GRANT,
                "granted provided that the above copyright notice",
            ],
        ),
        (
            "0BSD",
            &[ISC_GRANT, "is hereby granted the software is provided"],
        ),
    ],
    &[
        ("Apache-2.0", &["apache license version 2 0 january 2004"]),
        (
            "Apache-2.0",
            &["licensed under the apache license version 2 0"],
        ),
    ],
    // A GPL text cannot say whether later versions will do.
    &[(
        "AGPL-3.0-only",
        &["affero general public license version 3 19 november 2007"],
    )],
    &[
        (
            "LGPL-3.0-only",
            &["lesser general public license version 3 29 june 2007"],
        ),
        (
            "GPL-3.0-only",
            &["gnu general public license version 3 29 june 2007"],
        ),
    ],
    &[(
        "LGPL-2.1-only",
        &["lesser general public license version 2 1 february 1999"],
    )],
    &[(
        "LGPL-2.0-only",
        &["library general public license version 2 june 1991"],
    )],
    &[(
        "GPL-2.0-only",
        &["gnu general public license version 2 june 1991"],
    )],
    &[
        ("MPL-2.0", &["mozilla public license version 2 0"]),
        ("MPL-2.0", &["terms of the mozilla public license v 2 0"]),
    ],
    &[
        ("CPAL-1.0", &["common public attribution license"]),
        ("MPL-1.1", &["mozilla public license version 1 1"]),
    ],
    &[(
        "EPL-1.0",
        &["eclipse public license v 1 0", "the accompanying program"],
    )],
    &[("EPL-2.0", &["eclipse public license v 2 0"])],
    &[("CDDL", &["common development and distribution license"])],
    &[
        ("EUPL-1.2", &["european union public licence v 1 2"]),
        ("EUPL-1.1", &["european union public licence v 1 1"]),
    ],
    &[("Unicode-3.0", &["unicode license v3"])],
    &[("Artistic-2.0", &["the artistic license 2 0"])],
    &[("SSPL-1.0", &["server side public license version 1"])],
    &[("BUSL-1.1", &["business source license 1 1"])],
    &[("Elastic-2.0", &["elastic license 2 0"])],
    &[("FSL", &["functional source license version"])],
    &[(
        "PolyForm-Noncommercial-1.0.0",
        &["polyform noncommercial license"],
    )],
    &[("Commons-Clause", &["commons clause"])],
    &[(
        "Unlicense",
        &["free and unencumbered software released into the public domain"],
    )],
    &[("CC0-1.0", &["cc0 1 0 universal"])],
    &[("BSL-1.0", &["boost software license version 1 0"])],
    &[("BlueOak-1.0.0", &["blue oak model license version 1 0 0"])],
    &[("PSF-2.0", &["python software foundation license version 2"])],
    &[(
        "Zlib",
        &[
            "the origin of this software must not be misrepresented",
            "altered source versions",
        ],
    )],
];
const MIT_GRANT: &str = "to deal in the software without restriction";
const BSD_GRANT: &str = "redistribution and use in source and binary forms with or without";
const ISC_GRANT: &str = "distribute this software for any purpose with or without fee";

/// Words that no permissive text has. Beside one, they show that somebody has added to it.
const RIDERS: &[&str] = &[
    "noncommercial",
    "non commercial use",
    "non commercial purposes only",
    "commercial license",
    "enterprise license",
    "enterprise edition",
    "not be sold",
    "not be used for",
    "is prohibited",
    "military",
    "nuclear",
    "general public license",
];
/// Texts that have such words of their own.
const WORDY: &[&str] = &[
    "GPL", "LGPL", "AGPL", "MPL", "EPL", "EUPL", "SSPL", "BUSL", "PolyForm", "CDDL",
];

/// The short licences are often copied with a clause more, which no phrase foretells. But a clause needs one of
/// these, and each of those licences has a known number of them.
const OBLIGATIONS: &[&str] = &[
    " must ",
    " shall ",
    " may not ",
    " agree ",
    " not permitted ",
];
const SHORT_NAMES: &[&str] = &["MIT", "BSD", "ISC", "0BSD", "Zlib"];
const SHORT: &[(&str, usize)] = &[
    (MIT_GRANT, 2),
    (BSD_GRANT, 3),
    ("may not be used to endorse", 1),
    ("all advertising materials mentioning", 1),
    (ISC_GRANT, 1),
    ("must not be misrepresented you must not claim", 5),
];

/// Every licence in a text applies, for all that it tells.
pub(super) fn recognise(text: &str) -> Option<Expression> {
    let lower = text.to_lowercase();
    let words = lower.split(|it: char| !it.is_alphanumeric());
    let words = Vec::from_iter(words.filter(|it| !it.is_empty())).join(" ");
    let found = FAMILIES.iter().filter_map(|family| {
        let mut members = family.iter();
        members.find(|it| it.1.iter().all(|phrase| words.contains(phrase)))
    });
    let mut names = Vec::from_iter(found.map(|it| known(it.0)));
    let is_wordy = |name: &Name| WORDY.iter().any(|it| name.as_str().starts_with(it));
    if !names.is_empty() && !names.iter().any(is_wordy) {
        let rider = RIDERS.iter().find(|it| words.contains(*it));
        names.extend(rider.map(|it| Name::Unrecognised(format!("terms that say \"{it}\""))));
    }
    let is_short = |name: &Name| SHORT_NAMES.iter().any(|it| name.as_str().starts_with(it));
    if !names.is_empty() && names.iter().all(is_short) {
        let count = |phrase: &&str| words.matches(phrase).count();
        let usual: usize = SHORT.iter().map(|it| count(&it.0) * it.1).sum();
        if OBLIGATIONS.iter().map(count).sum::<usize>() > usual {
            names.push(Name::unrecognised("added conditions"));
        }
    }
    Expression::join(Joint::And, names.into_iter().map(Expression::from))
}

/// `LICENSE`, `LICENSE-MIT`, `COPYING.txt`, `MIT-LICENSE`; not `license.go`.
pub(super) fn is_license_file(name: &str) -> bool {
    let name = name.to_lowercase();
    let (stem, ending) = name.rsplit_once('.').unwrap_or((&name, ""));
    let words = ["license", "licence", "copying", "unlicense"];
    let endings = "|txt|md|rst|markdown|lesser|lib|mit|bsd|apache|apache2|gpl|lgpl|0|1";
    stem.split(['-', '_', '.']).any(|it| words.contains(&it))
        && endings.split('|').any(|it| it == ending)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_is_told_however_it_is_laid_out_and_additions_show() {
        let mit =
            "to deal\r\n * in the Software without restriction ... shall be included in all copies";
        let read = |text: &str| recognise(text).map(|it| it.to_string());
        assert_eq!(read(mit).unwrap(), "MIT");
        assert_eq!(
            read(&format!("\"Commons Clause\" condition\n{mit}")).unwrap(),
            "MIT AND Commons-Clause"
        );
        for clause in [
            "It may not be sold.",
            "You must send your source, and must say so.",
        ] {
            assert!(
                !recognise(&format!("{mit}. {clause}"))
                    .unwrap()
                    .is_understood()
            );
        }
        assert_eq!(read("Ask us before you use it."), None);
    }
}

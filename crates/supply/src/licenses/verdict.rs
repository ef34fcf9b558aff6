//! Holding a package's licence against the project's.

use serde::Serialize;

use super::expression::{Expression, Joint, License, Name};
use super::terms::Terms;

/// From the best. What is unknown may be a conflict, so it is worse than what needs a review.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Fine,
    Review,
    Unknown,
    Conflict,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Self::Fine => "fine",
            Self::Review => "review",
            Self::Unknown => "unknown",
            Self::Conflict => "conflict",
        }
    }
}

pub struct Judgement {
    pub verdict: Verdict,
    pub reason: String,
}

/// A project with no licence is proprietary. One that offers a choice must be able to keep each offer.
pub fn judge(
    package: &Expression,
    project: Option<&Expression>,
    is_development: bool,
) -> Judgement {
    let offers = project.map_or(vec![None], |it| offers(it).into_iter().map(Some).collect());
    let judgements = (offers.into_iter()).map(|own| under(package, Own(own), is_development));
    worst(judgements)
}

/// Where several licences apply at once, the strictest governs the whole.
fn offers(project: &Expression) -> Vec<&License> {
    match project {
        Expression::Joined(Joint::And, _) => {
            Vec::from_iter(project.licenses().into_iter().max_by_key(|it| it.terms()))
        }
        Expression::Joined(_, parts) => parts.iter().flat_map(offers).collect(),
        Expression::One(license) => vec![license],
    }
}

fn worst(judgements: impl DoubleEndedIterator<Item = Judgement>) -> Judgement {
    let first_of_worst = judgements.rev().max_by_key(|it| it.verdict);
    first_of_worst.expect("an expression has a licence")
}

fn under(package: &Expression, own: Own<'_>, is_development: bool) -> Judgement {
    let (joint, parts) = match package {
        Expression::One(license) => return one(license, own, is_development),
        Expression::Joined(joint, parts) => (joint, parts),
    };
    let mut all = Vec::from_iter(parts.iter().map(|it| under(it, own, is_development)));
    let best = (0..all.len()).min_by_key(|&it| all[it].verdict);
    let best = best.expect("an expression has a licence");
    if *joint == Joint::Or {
        let mut best = all.swap_remove(best);
        best.reason.insert_str(0, "at best, ");
        return best;
    }
    let best = all[best].verdict;
    let mut worst = worst(all.into_iter());
    if *joint == Joint::Unstated && best < worst.verdict && worst.verdict != Verdict::Unknown {
        worst.reason += "; it lists several licences, and does not say whether you may choose";
        if best <= Verdict::Review && worst.verdict == Verdict::Conflict {
            worst.verdict = Verdict::Review;
        }
    }
    worst
}

#[derive(Clone, Copy)]
struct Own<'l>(Option<&'l License>);

impl Own<'_> {
    fn name(self) -> String {
        (self.0).map_or("no stated licence".to_owned(), ToString::to_string)
    }

    fn is(self, patterns: &str) -> bool {
        self.0.is_some_and(|it| it.is(patterns))
    }

    fn is_gpl(self) -> bool {
        self.is("GPL GPL-* AGPL AGPL-*")
    }
}

fn one(license: &License, own: Own<'_>, is_development: bool) -> Judgement {
    let terms = license.terms();
    let (verdict, reason) = match (shipped(license, own), terms) {
        ((Verdict::Fine, reason), _) => (Verdict::Fine, reason),
        // An exception that is not SPDX's may as well take rights away.
        (judged, _) if !is_development || has_rider(license) => judged,
        (_, Terms::Permissive | Terms::Weak | Terms::Lesser | Terms::Strong | Terms::Network) => (
            Verdict::Fine,
            "sets conditions on what is shipped or served, and only development needs the package"
                .into(),
        ),
        (_, Terms::NonCommercial | Terms::SourceAvailable | Terms::Proprietary) => (
            Verdict::Review,
            "limits use, even where only development needs the package".into(),
        ),
        (judged, Terms::Unusual | Terms::Unrecognised) => judged,
    };
    Judgement {
        verdict,
        reason: format!("{license} {reason}"),
    }
}

fn has_rider(license: &License) -> bool {
    (license.exception.as_deref()).is_some_and(|it| spdx::exception_id(it).is_none())
}

/// The reason follows the licence's name.
fn shipped(license: &License, own: Own<'_>) -> (Verdict, String) {
    let (verdict, reason) = by_terms(license, own);
    match verdict {
        Verdict::Fine if has_rider(license) => (
            Verdict::Review,
            "has an addition that is not known: read it".into(),
        ),
        Verdict::Conflict if license.exception.is_some() && license.is("GPL* LGPL* AGPL*") => (
            Verdict::Review,
            format!("{reason}, unless its exception covers this use"),
        ),
        _ => (verdict, reason),
    }
}

fn by_terms(license: &License, own: Own<'_>) -> (Verdict, String) {
    use Verdict::{Conflict, Fine, Review, Unknown};
    let (terms, project) = (license.terms(), own.name());
    let is_own =
        own.0.is_some_and(|it| it.name == license.name) && matches!(license.name, Name::Spdx(_));
    let (verdict, reason) = match terms {
        Terms::Unrecognised => (Unknown, "is not a known licence: read it"),
        Terms::Unusual => (Review, "is an uncommon licence: read it"),
        _ if own.is_gpl() && (license.is_against_gpl() || terms >= Terms::SourceAvailable) => {
            return (
                Conflict,
                format!("sets conditions that the project's {project} forbids"),
            );
        }
        Terms::Proprietary => (
            Review,
            "terms grant nothing by themselves: check your agreement",
        ),
        Terms::SourceAvailable => (
            Review,
            "is not open source, and forbids some uses: check that yours is allowed",
        ),
        Terms::NonCommercial if own.0.is_some_and(|it| it.terms() == terms) => (
            Review,
            "forbids commercial use, as the project does: check that the terms agree",
        ),
        Terms::NonCommercial => (Conflict, "forbids commercial use"),
        Terms::Permissive if own.is_gpl() && license.is("Apache Apache-2.0") => {
            // LLVM's exception waives the clauses that version 2 cannot take.
            let is_waived = license.exception.as_deref() == Some("LLVM-exception");
            return gpl_versions(Some((if is_waived { 2 } else { 3 }, 3)), own);
        }
        Terms::Permissive => (Fine, "is permissive"),
        _ if is_own => (Fine, "is the project's own licence"),
        Terms::Network if license.is("AGPL AGPL-3*") && own.is("GPL GPL-*") => {
            match gpl_versions(Some((3, 3)), own) {
                conflict @ (Conflict, _) => return conflict,
                _ => (
                    Review,
                    "can join version 3 of the GPL, but users over a network must then be offered the source",
                ),
            }
        }
        _ if own.is_gpl() && license.is("GPL* LGPL* AGPL AGPL-3*") && !license.allows_linking() => {
            return gpl_versions(license.gpl_versions(), own);
        }
        Terms::Weak if own.is_gpl() && license.is("MPL-2.0") => {
            (Fine, "lets a work under the GPL hold it")
        }
        Terms::Weak => (
            Review,
            "is weak copyleft: its own source, with any changes, must stay available under it",
        ),
        Terms::Strong | Terms::Lesser if license.allows_linking() => (
            Review,
            "lets other code link to it, but its own source, with any changes, must stay available",
        ),
        Terms::Lesser if own.is("LGPL-*") => return gpl_versions(license.gpl_versions(), own),
        Terms::Lesser => (
            Review,
            "is weak copyleft: its source must stay available, and users must be able to replace the library",
        ),
        _ if license.is("EUPL-*")
            || own.is("EUPL-*")
            || (own.is_gpl() && terms == Terms::Strong) =>
        {
            return (
                Review,
                format!(
                    "is copyleft, and whether it can join the project's {project} depends on how they are combined"
                ),
            );
        }
        Terms::Strong | Terms::Network => {
            let work = if terms == Terms::Strong {
                "shipped"
            } else {
                "shipped or served"
            };
            let reason = format!(
                "requires a work that is {work} with it to take the same terms, and the project has {project}"
            );
            return (Conflict, reason);
        }
    };
    (verdict, reason.to_owned())
}

/// `allowed` are the versions that the package can stand under.
fn gpl_versions(allowed: Option<(u8, u8)>, own: Own<'_>) -> (Verdict, String) {
    let project = own.name();
    match allowed.zip(own.0.and_then(License::gpl_versions)) {
        None => (
            Verdict::Review,
            format!(
                "can join the project's {project} only if their versions agree, and one is not stated"
            ),
        ),
        Some((package, own)) if package.0 > own.1 || package.1 < own.0 => (
            Verdict::Conflict,
            format!("has no version of the GPL in common with the project's {project}"),
        ),
        Some((package, own)) if package.0 > own.0 => (
            Verdict::Review,
            format!(
                "can join the project's {project} only if the whole is shipped under version {}",
                package.0
            ),
        ),
        Some(_) => (Verdict::Fine, format!("can join the project's {project}")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn verdict(package: &str, project: &str, is_development: bool) -> Verdict {
        let project = Expression::parse(project);
        judge(
            &Expression::parse(package).unwrap(),
            project.as_ref(),
            is_development,
        )
        .verdict
    }

    #[test]
    fn verdicts() {
        // The package, the project, the verdict, and the verdict if only development needs it.
        let table = "
            MIT                                         |                      | fine     | fine
            GPL-3.0-only                                |                      | conflict | fine
            GPL-3.0-only                                | MIT                  | conflict | fine
            GPL-3.0-only OR MIT                         | MIT                  | fine     | fine
            GPL-3.0-only AND MIT                        | MIT                  | conflict | fine
            (GPL-3.0-only OR MPL-2.0) AND MIT           | MIT                  | review   | fine
            GPL-3.0-only, MIT                           | MIT                  | review   | fine
            GPL-3.0-only OR Acme                        | MIT                  | unknown  | fine
            MIT AND Acme                                | MIT                  | unknown  | unknown
            Acme                                        | Acme                 | unknown  | unknown
            GPL-3.0-only                                | MIT OR GPL-3.0-only  | conflict | fine
            GPL-3.0-only                                | MIT AND GPL-3.0-only | fine     | fine
            GPL-2.0-only                                | Apache-2.0           | conflict | fine
            Apache-2.0                                  | GPL-2.0-only         | conflict | fine
            Apache-2.0                                  | GPL-2.0-or-later     | review   | fine
            Apache-2.0                                  | GPL-3.0-only         | fine     | fine
            Apache-2.0 WITH LLVM-exception              | GPL-2.0-only         | fine     | fine
            Apache-2.0 WITH Commons-Clause              | MIT                  | review   | review
            GPL-2.0-only                                | GPL-3.0-only         | conflict | fine
            GPL-2.0-or-later                            | GPL-3.0-only         | fine     | fine
            GPL-2.0-only                                | GPL-2.0-or-later     | fine     | fine
            GPL-3.0-only                                | GPL-2.0-or-later     | review   | fine
            GPL-3.0-or-later                            | GPL-2.0-only         | conflict | fine
            GPL                                         | GPL-3.0-only         | review   | fine
            GPL                                         | GPL                  | review   | fine
            GPL-3.0-only                                | AGPL-3.0-only        | fine     | fine
            GPL-3.0-only                                | LGPL-3.0-only        | conflict | fine
            GPL-2.0-only WITH Classpath-exception-2.0   | MIT                  | review   | fine
            LGPL-2.1-only                               | MIT                  | review   | fine
            LGPL-2.1-only                               | GPL-3.0-only         | fine     | fine
            LGPL-3.0-only                               | GPL-2.0-only         | conflict | fine
            MPL-2.0                                     | MPL-2.0              | fine     | fine
            MPL-2.0                                     | GPL-2.0-only         | fine     | fine
            EPL-1.0                                     | GPL-3.0-only         | conflict | fine
            BSD-4-Clause                                | GPL-3.0-only         | conflict | fine
            AGPL-3.0-only                               | MIT                  | conflict | fine
            AGPL-3.0-only                               | GPL-3.0-only         | review   | fine
            AGPL-3.0-only                               | GPL-2.0-only         | conflict | fine
            AGPL-3.0-or-later                           | AGPL-3.0-only        | fine     | fine
            SSPL-1.0                                    | AGPL-3.0-only        | conflict | fine
            BUSL-1.1                                    | MIT                  | review   | review
            BUSL-1.1                                    | GPL-3.0-only         | conflict | review
            CC-BY-NC-4.0                                | MIT                  | conflict | review
            CC-BY-4.0                                   | MIT                  | fine     | fine
            UNLICENSED                                  | UNLICENSED           | review   | review
            Glide                                       | MIT                  | review   | review";
        for row in table.trim().lines() {
            let cells = Vec::from_iter(row.split('|').map(str::trim));
            let found = [false, true].map(|it| verdict(cells[0], cells[1], it).name());
            assert_eq!(found, cells[2..], "{row}");
        }
    }

    #[test]
    fn a_choice_never_harms_and_a_further_licence_never_helps() {
        let all = "MIT Apache-2.0 GPL-2.0-only GPL-3.0-or-later LGPL-2.1-only MPL-2.0 AGPL-3.0-only BUSL-1.1 Acme";
        for project in all.split(' ') {
            for (a, b) in all
                .split(' ')
                .flat_map(|a| all.split(' ').map(move |b| (a, b)))
            {
                let of = |package: &str| verdict(package, project, false);
                assert_eq!(of(&format!("{a} OR {b}")), of(a).min(of(b)));
                assert_eq!(of(&format!("{a} AND {b}")), of(a).max(of(b)));
            }
        }
    }
}

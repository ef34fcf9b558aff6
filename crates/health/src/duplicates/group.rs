//! A set of copies, with what is to be said of it.

use callweave_index::Symbol;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::clusters::Alike;
use super::functions::Function;
use super::purpose::Purpose;
use crate::Level;

/// How functions are alike, closest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// Their bodies differ at most in comments and layout.
    Identical,
    /// They also differ in names or constants.
    Renamed,
    Near,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Identical => "identical",
            Self::Renamed => "renamed",
            Self::Near => "near",
        }
    }
}

pub struct Group<'g> {
    /// Two or more. The first is the one that the others are compared with.
    pub members: Vec<Member<'g>>,
    /// That of its loosest member.
    pub kind: Kind,
    /// That of its loosest member.
    pub similarity: f64,
    /// The lines of code that the other members share with the first.
    pub lines_saved: u32,
    /// How sure it is that a merge would pay: high if two members differ at most in their variables' names, and low
    /// if they seem to be apart on purpose.
    pub level: Level,
    pub reasons: Vec<String>,
}

#[derive(Clone, Copy)]
pub struct Member<'g> {
    pub symbol: Symbol<'g>,
    /// Without comments and blank lines.
    pub lines: u32,
    /// How it is like the first member.
    pub kind: Kind,
    /// To the first member, rounded down to hundredths. It is 1 unless it is a near copy.
    pub similarity: f64,
}

impl<'g> Group<'g> {
    pub(super) fn of(functions: &[Function<'g>], cluster: &[Alike]) -> Self {
        let leader = &functions[cluster[0][0]].print;
        let (mut members, mut all) = (Vec::new(), Vec::<&Function<'g>>::new());
        for (place, set) in cluster.iter().enumerate() {
            let similarity =
                (leader.similarity(&functions[set[0]].print) * 100.0 + 1e-9).floor() / 100.0;
            let mut set = set.clone();
            set.sort_unstable();
            for function in set.into_iter().map(|it| &functions[it]) {
                all.push(function);
                let kind = match place {
                    0 if function.print.text == all[0].print.text => Kind::Identical,
                    0 => Kind::Renamed,
                    _ => Kind::Near,
                };
                members.push(Member {
                    symbol: function.symbol,
                    lines: function.lines,
                    kind,
                    similarity,
                });
            }
        }
        let kind = members
            .iter()
            .map(|it| it.kind)
            .max()
            .unwrap_or(Kind::Identical);
        let shared =
            |it: &Member<'_>| (f64::from(it.lines.min(members[0].lines)) * it.similarity) as u32;
        let purpose = Purpose::of(&Vec::from_iter(members.iter().map(|it| it.symbol)));
        let twins = twins(&all, |it| it.print.meaning);
        let has_own_twins = twins.iter().any(|it| Purpose::of(it).is_none());
        Self {
            kind,
            similarity: members.iter().map(|it| it.similarity).fold(1.0, f64::min),
            lines_saved: members[1..].iter().map(shared).sum(),
            level: match (purpose, has_own_twins) {
                (Some(_), _) => Level::Low,
                (None, false) => Level::Medium,
                (None, true) => Level::High,
            },
            reasons: reasons(&all, kind, purpose),
            members,
        }
    }
}

/// The sets of two or more that agree in a hash, in no order.
fn twins<'g>(functions: &[&Function<'g>], hash: fn(&Function<'g>) -> u64) -> Vec<Vec<Symbol<'g>>> {
    let mut sets: FxHashMap<u64, Vec<Symbol<'g>>> = FxHashMap::default();
    for function in functions {
        sets.entry(hash(function))
            .or_default()
            .push(function.symbol);
    }
    sets.into_values().filter(|it| it.len() > 1).collect()
}

fn reasons<'g>(functions: &[&Function<'g>], kind: Kind, purpose: Option<Purpose>) -> Vec<String> {
    let most_sharing = |hash: fn(&Function<'g>) -> u64| {
        twins(functions, hash)
            .iter()
            .map(Vec::len)
            .max()
            .unwrap_or(1)
    };
    let (same_text, same_meaning) = (
        most_sharing(|it| it.print.text),
        most_sharing(|it| it.print.meaning),
    );
    let parameters = functions
        .iter()
        .map(|it| it.print.parameters(&functions[0].print))
        .max()
        .unwrap_or(0);
    let mut reasons = vec![match (kind, parameters) {
        (Kind::Identical, _) => "the same code".to_owned(),
        (Kind::Renamed, _) if same_meaning == functions.len() => {
            "only variables are renamed".to_owned()
        }
        (Kind::Renamed, 0) => "the same statements, with names that differ".to_owned(),
        (Kind::Renamed, 1) => "the same but for 1 name or constant".to_owned(),
        (Kind::Renamed, _) => format!("the same but for {parameters} names or constants"),
        (Kind::Near, _) => "some code is added or changed".to_owned(),
    }];
    if (2..functions.len()).contains(&same_text) && same_text >= same_meaning {
        reasons.push(format!("{same_text} of them are identical"));
    } else if (2..functions.len()).contains(&same_meaning) {
        reasons.push(format!("{same_meaning} of them differ only in variables"));
    }
    reasons.extend(purpose.map(|it| it.reason().to_owned()));
    reasons
}

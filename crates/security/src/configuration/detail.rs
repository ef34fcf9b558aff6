//! A hit's words, and what tells it from other hits.

use callweave_documents::settings::{HOLE, Setting};
use serde::Deserialize;

use super::check::Subject;
use super::path::{Path, Place};

/// Enough for an image's name or an expression.
const MOST_QUOTED_BYTES: usize = 80;

enum Piece {
    Literal(String),
    Key,
    Match,
    Value(Path),
}

/// Text in which `{key}`, `{match}` and `{PATH}` stand for what was found.
#[derive(Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Detail(Vec<Piece>);

impl TryFrom<String> for Detail {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let (mut pieces, mut rest) = (Vec::new(), text.as_str());
        while let Some((before, after)) = rest.split_once('{') {
            let (name, after) = after
                .split_once('}')
                .ok_or("the detail has a `{` with no `}`")?;
            pieces.push(Piece::Literal(before.to_owned()));
            pieces.push(match name {
                "key" => Piece::Key,
                "match" => Piece::Match,
                path => Piece::Value(path.to_owned().try_into()?),
            });
            rest = after;
        }
        pieces.push(Piece::Literal(rest.to_owned()));
        Ok(Self(pieces))
    }
}

impl Detail {
    pub fn needs_match(&self) -> bool {
        self.0.iter().any(|it| matches!(it, Piece::Match))
    }

    pub fn filled_in(&self, place: &Place<'_>, matched: &str) -> String {
        let fill = |piece: &Piece| match piece {
            Piece::Literal(text) => text.clone(),
            Piece::Key => quoted(&place.setting.key),
            Piece::Match => quoted(matched),
            Piece::Value(path) => {
                let mut texts = Vec::new();
                path.follow(place, &mut |it| {
                    texts.extend(it.setting.text().map(str::to_owned))
                });
                quoted(&if texts.is_empty() {
                    HOLE.into()
                } else {
                    texts.join(", ")
                })
            }
        };
        self.0.iter().map(fill).collect()
    }
}

fn quoted(text: &str) -> String {
    let text = Vec::from_iter(text.split_whitespace()).join(" ");
    let kept = &text[..text.floor_char_boundary(MOST_QUOTED_BYTES)];
    let text = format!("{kept}{}", if kept.len() < text.len() { "…" } else { "" });
    text.replace(|it: char| it == HOLE || it.is_control(), "…")
}

fn way_to<'p>(place: &Place<'p>) -> Vec<&'p Setting> {
    let mut way = Vec::from_iter(place.outwards().map(|it| it.setting));
    way.reverse();
    way
}

/// The resource, service or job that a place belongs to.
pub(super) fn owner(subject: Subject, place: &Place<'_>) -> Option<String> {
    let way = way_to(place);
    let keys = Vec::from_iter(way[1..].iter().map(|it| it.key.as_str()));
    Some(quoted(&match (subject, &keys[..]) {
        (Subject::Kubernetes, _) => {
            let name = way[0].get("metadata").and_then(|it| it.get("name")?.text());
            format!("{}/{}", way[0].get("kind")?.text()?, name.unwrap_or("…"))
        }
        (Subject::Compose, ["services", name, ..]) => format!("service {name}"),
        (Subject::Actions, ["jobs", name, ..]) => format!("job {name}"),
        (Subject::Terraform, ["resource", kind, name, ..]) => format!("{kind}.{name}"),
        (Subject::Terraform, ["data", kind, name, ..]) => format!("data.{kind}.{name}"),
        (Subject::Terraform, ["module", name, ..]) => format!("module.{name}"),
        _ => return None,
    }))
}

/// The keys that lead to a place. An element of a list goes by its name, never by its position.
pub(super) fn address(place: &Place<'_>) -> String {
    let step = |setting: &Setting| {
        let name = ["id", "name"].iter().find_map(|it| setting.get(it)?.text());
        format!("{}[{}]", setting.key, name.unwrap_or_default())
    };
    way_to(place).into_iter().skip(1).map(step).collect()
}

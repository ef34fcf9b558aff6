//! Paths into a tree of settings.

use callweave_documents::settings::{Setting, Value};
use serde::Deserialize;

/// A setting, with the way to it.
#[derive(Clone, Copy)]
pub(super) struct Place<'p> {
    pub setting: &'p Setting,
    pub holder: Option<&'p Place<'p>>,
}

impl<'p> Place<'p> {
    pub fn root(setting: &'p Setting) -> Self {
        let holder = None;
        Self { setting, holder }
    }

    /// It and those that hold it, out to the root.
    pub fn outwards(&self) -> impl Iterator<Item = &Place<'p>> {
        std::iter::successors(Some(self), |it| it.holder)
    }
}

enum Step {
    /// `$`
    Root,
    /// `^`
    Holder,
    /// `*`
    Any,
    /// `**`
    AnyDepth,
    /// `a|b`
    Keys(Vec<String>),
}

#[derive(Default, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Path(Vec<Step>);

impl TryFrom<String> for Path {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        if text == "." {
            return Ok(Self::default());
        }
        let problem = |problem: &str| Err(format!("the path `{text}` {problem}"));
        let mut steps = Vec::new();
        // No key holds a NUL, so that can stand for a dot within one.
        for step in text.replace("\\.", "\0").split('.') {
            steps.push(match step {
                "$" if steps.is_empty() => Step::Root,
                "$" => return problem("may have `$` only at its start"),
                "^" => Step::Holder,
                "*" => Step::Any,
                "**" if steps.iter().any(|it| matches!(it, Step::AnyDepth)) => {
                    return problem("may have `**` only once");
                }
                "**" => Step::AnyDepth,
                _ if step.split('|').any(str::is_empty) => return problem("has an empty key"),
                _ if step.contains('[') => {
                    return problem("needs no `[…]`: a list's key stands for each of its elements");
                }
                _ if step.contains('*') => return problem("may have `*` only as a whole step"),
                _ => Step::Keys(
                    step.split('|')
                        .map(|it| it.trim().replace('\0', "."))
                        .collect(),
                ),
            });
        }
        Ok(Self(steps))
    }
}

impl Path {
    /// Visits what it leads to. False if it met an unknown value on the way, which may hold more.
    pub fn follow(&self, from: &Place<'_>, visit: &mut dyn FnMut(&Place<'_>)) -> bool {
        follow(&self.0, from, visit)
    }
}

fn follow(steps: &[Step], from: &Place<'_>, visit: &mut dyn FnMut(&Place<'_>)) -> bool {
    let Some((step, rest)) = steps.split_first() else {
        visit(from);
        return true;
    };
    let (onward, mut is_whole) = match step {
        Step::Root => return follow(rest, from.outwards().last().unwrap_or(from), visit),
        Step::Holder => return from.holder.is_none_or(|it| follow(rest, it, visit)),
        Step::AnyDepth => (steps, follow(rest, from, visit)),
        _ => (rest, true),
    };
    for setting in from.setting.children() {
        if !matches!(step, Step::Keys(keys) if !keys.contains(&setting.key)) {
            let holder = Some(from);
            is_whole &= follow(onward, &Place { setting, holder }, visit);
        }
    }
    is_whole && !matches!(from.setting.value, Value::Unknown)
}

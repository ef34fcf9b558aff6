//! What is known of a value.

use std::rc::Rc;

use crate::Step;

/// Stands in a string's text for a part that is not known.
pub(super) const HOLE: &str = "{}";
/// Checks look at how a string starts, and a loop or a chain of calls could double it without end.
const MOST_TEXT_BYTES: usize = 400;
/// A longer chain of members and calls is known by its end.
const MOST_PATH_BYTES: usize = 200;
/// A longer flow is shown by its two ends.
const MOST_STEPS: usize = 12;

#[derive(Clone, Default)]
pub(super) struct Value {
    pub taint: Option<Taint>,
    /// A string's text with [`HOLE`]s, a constant's spelling, or a list's items in brackets.
    pub text: Option<Rc<str>>,
    /// Whether the program alone decides it.
    pub is_fixed: bool,
    /// The names by which it was got, as `Runtime.getRuntime`.
    pub path: Option<Rc<str>>,
    /// Those of a record.
    pub fields: Option<Rc<[Field]>>,
}

type Field = (Rc<str>, Value);

/// Request input is in it.
#[derive(Clone)]
pub(super) struct Taint {
    pub flow: Rc<[Step]>,
    /// A bit for each rule for which a sanitiser has made it harmless.
    pub cleaned: u128,
    /// Whether the code has tested it in some way.
    pub is_checked: bool,
    /// Whether it came in as an argument of the function that is being run.
    pub is_passed: bool,
}

pub(super) fn bit_of(rule: usize) -> u128 {
    1 << (rule % u128::BITS as usize)
}

impl Taint {
    pub fn from(step: Step) -> Self {
        Self {
            flow: [step].into(),
            cleaned: 0,
            is_checked: false,
            is_passed: false,
        }
    }

    pub fn through(mut self, step: Step) -> Self {
        if self.flow.last() != Some(&step) {
            let kept = &self.flow[..self.flow.len().min(MOST_STEPS - 1)];
            self.flow = kept.iter().cloned().chain([step]).collect();
        }
        self
    }

    /// As harmful as either, with the flow of the worse.
    fn worst(one: Option<Self>, other: Option<Self>) -> Option<Self> {
        let (Some(one), Some(other)) = (&one, &other) else {
            return one.or(other);
        };
        let mildness = |it: &Self| (it.cleaned.count_ones(), it.is_checked);
        let worse = if mildness(other) < mildness(one) {
            other
        } else {
            one
        };
        Some(Self {
            cleaned: one.cleaned & other.cleaned,
            ..worse.clone()
        })
    }
}

impl Value {
    pub fn constant(text: &str) -> Self {
        Self {
            text: Some(text[..text.floor_char_boundary(MOST_TEXT_BYTES)].into()),
            is_fixed: true,
            ..Self::default()
        }
    }

    /// A name in capitals is a constant by custom.
    pub fn named(holder: Option<&str>, name: &str) -> Self {
        let holder = holder.filter(|it| it.len() < MOST_PATH_BYTES);
        Self {
            path: Some(holder.map_or(name.into(), |it| format!("{it}.{name}").into())),
            is_fixed: name.len() > 1
                && !name.contains(char::is_lowercase)
                && !name.starts_with('$'),
            ..Self::default()
        }
    }

    pub fn tainted(taint: Option<Taint>) -> Self {
        Self {
            taint,
            ..Self::default()
        }
    }

    pub fn is_input(&self) -> bool {
        self.taint.is_some()
    }

    pub fn is_built(&self) -> bool {
        !self.is_fixed
            && self.text.as_ref().is_some_and(|it| {
                !it.starts_with('[')
                    && it.contains(HOLE)
                    && it.replace(HOLE, "").contains(char::is_alphanumeric)
            })
    }

    /// What a check's regular expression is held against.
    pub fn spelling(&self) -> &str {
        match (&self.text, &self.path) {
            (Some(text), _) => text,
            _ if self.fields.is_some() => "[record]",
            (_, Some(path)) if !self.is_input() => path,
            _ => HOLE,
        }
    }

    pub fn field(&self, name: &str) -> Option<&Self> {
        self.fields
            .as_ref()?
            .iter()
            .find(|it| *it.0 == *name)
            .map(|it| &it.1)
    }

    pub fn taint_of<'v>(values: impl IntoIterator<Item = &'v Self>) -> Option<Taint> {
        values
            .into_iter()
            .fold(None, |all, it| Taint::worst(all, it.taint.clone()))
    }

    /// Strings end to end, with something between them.
    pub fn joined(parts: &[Self], between: &str) -> Self {
        let texts: Vec<&str> = parts
            .iter()
            .map(|it| it.text.as_deref().unwrap_or(HOLE))
            .collect();
        Self {
            taint: Self::taint_of(parts),
            is_fixed: parts.iter().all(|it| it.is_fixed),
            ..Self::constant(&texts.join(between))
        }
    }

    pub fn list(items: &[Self]) -> Self {
        let spellings: Vec<&str> = items
            .iter()
            .map(|it| {
                if it.is_fixed {
                    it.spelling()
                } else {
                    it.text.as_deref().unwrap_or(HOLE)
                }
            })
            .collect();
        Self {
            text: Self::constant(&format!("[{}]", spellings.join(" "))).text,
            ..Self::joined(items, "")
        }
    }

    /// One or the other, with the text of the more dangerous.
    pub fn or(self, other: Self) -> Self {
        let danger = |it: &Self| {
            (
                it.is_input(),
                it.is_built(),
                !it.is_fixed,
                it.text.is_some(),
            )
        };
        let (taint, is_fixed) = (
            Self::taint_of([&self, &other]),
            self.is_fixed && other.is_fixed,
        );
        // A constant that is only one of the choices says nothing of the value.
        let is_choice = is_fixed && self.text != other.text;
        let mut worse = if danger(&other) > danger(&self) {
            other
        } else {
            self
        };
        if is_choice {
            (worse.text, worse.path) = (None, None);
        }
        Self {
            taint,
            is_fixed,
            ..worse
        }
    }
}

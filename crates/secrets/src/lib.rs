//! Finds the secrets in a text, and masks them.
//!
//! Internal to Callweave, with no stable interface. The index masks a file's text as it reads it, so nothing that
//! is stored, parsed, cut or printed later can hold a value. A mask is as long as its value and is made of letters,
//! so every offset holds and the text still parses.

mod detector;
mod holes;
mod mask;
mod pattern;
mod value;

use std::borrow::Cow;
use std::sync::{Arc, LazyLock};

use callweave_facts::FileRole;

pub use detector::{Detector, Found};
pub use holes::filled_in;
pub use mask::{MARK, mask};
pub use pattern::Pattern;

/// Where a text is from.
#[derive(Clone, Copy)]
pub enum Origin<'p> {
    File(&'p str, FileRole),
    /// A commit's message, say.
    Prose,
    /// An answer as it is printed. Only values that tell themselves are looked for, since its own keys are no
    /// variables.
    Answer,
}

static BUILT_IN: LazyLock<Detector> = LazyLock::new(|| {
    let text = include_str!(concat!(env!("OUT_DIR"), "/patterns.yaml"));
    let patterns: Vec<Arc<Pattern>> =
        serde_saphyr::from_str(text).expect("the built-in rules are tested");
    Detector::new(patterns.into_iter().enumerate())
});

/// Without the values that the built-in rules find. It is borrowed if there are none.
pub fn masked<'t>(text: &'t str, origin: Origin<'_>) -> Cow<'t, str> {
    BUILT_IN.masked(text, origin)
}

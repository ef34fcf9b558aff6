//! How C and C++ code is used with no call in sight.

use callweave_facts::{DefinitionKind, Visibility};

use crate::usage::{Loading, Reach, Start, Usage};

pub(super) static USAGE: Usage = Usage {
    loading: Loading::ByInclusion,
    // A header's macros, constants and types describe an interface whole, used or not.
    start: |path, _| super::is_header(path).then_some(Start::Declarations),
    reach: |facts, it| {
        let is_static = it.visibility == Visibility::Private && it.kind == DefinitionKind::Function;
        // Another file's macros or text may stand in this one.
        match is_static && !facts.specifiers().any(|it| !it.ends_with(".h")) {
            true => Reach::File,
            false => Reach::Project,
        }
    },
    inert: "nodiscard noreturn deprecated",
    is_kept: |name, head| {
        name.starts_with('_')
            || [
                "__attribute__",
                "_unused",
                "UNUSED",
                "__declspec",
                "extern \"C\"",
            ]
            .iter()
            .any(|it| head.contains(it))
    },
    ..Usage::USUAL
};

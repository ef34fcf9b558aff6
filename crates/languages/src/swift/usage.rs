//! How Swift code is used with no call in sight.

use crate::usage::{Start, Usage, private_to_file};

pub(super) static USAGE: Usage = Usage {
    manifests: &["Package.swift"],
    start: |path, _| path.starts_with("Package").then_some(Start::Declarations),
    reach: private_to_file,
    inert: "discardableResult inlinable usableFromInline inline available MainActor escaping frozen Sendable Error",
    is_kept: |name, head| {
        name == "CodingKeys" || head.split_whitespace().any(|it| it == "override")
    },
    ..Usage::USUAL
};

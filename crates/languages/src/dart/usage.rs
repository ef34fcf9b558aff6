//! How Dart code is used with no call in sight.

use crate::usage::Usage;

// The parts of a library see one another's private names, so nothing stays in its file.
pub(super) static USAGE: Usage = Usage {
    manifests: &[super::pubspec::PUBSPEC],
    inert: "immutable protected visibleForTesting deprecated Deprecated Object Exception",
    is_kept: |_, head| head.split_whitespace().any(|it| it == "external"),
    ..Usage::USUAL
};

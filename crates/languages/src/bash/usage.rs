//! How shell code is used with no call in sight.

use crate::usage::{Loading, Usage};

pub(super) static USAGE: Usage = Usage {
    loading: Loading::ByInclusion,
    // A variable in capitals is for the programs that the script runs.
    is_kept: |name, _| !name.contains(char::is_lowercase),
    comments: &["#"],
    lookups: &["eval ", "\n\"$", "declare -F", "compgen"],
    ..Usage::USUAL
};

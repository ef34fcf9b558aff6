//! How C# code is used with no call in sight.

use crate::usage::Usage;

/// Private methods that Unity, ASP.NET and the like call by name.
const CALLED: [&str; 11] = [
    "Reset",
    "PrintMembers",
    "On",
    "Page_",
    "Application_",
    "ShouldSerialize",
    "Awake",
    "Start",
    "Update",
    "FixedUpdate",
    "LateUpdate",
];

// A private member is seen by every part of a partial class, so nothing stays in its file.
pub(super) static USAGE: Usage = Usage {
    inert: "Obsolete MethodImpl Pure Flags Serializable DebuggerStepThrough Object Exception",
    is_kept: |name, head| {
        CALLED.iter().any(|it| name.starts_with(it))
            || name == "this"
            || (head.split_whitespace())
                .any(|it| matches!(it, "extern" | "partial" | "operator" | "override"))
    },
    lookups: &["GetMethod"],
    ..Usage::USUAL
};

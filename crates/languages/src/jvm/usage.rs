//! How Java and Kotlin code is used with no call in sight.

use crate::usage::{Usage, private_to_file};

pub(super) static USAGE: Usage = Usage {
    manifests: &["pom.xml", "build.gradle", "build.gradle.kts"],
    reach: private_to_file,
    inert: "Deprecated Nullable NonNull NotNull Nonnull SafeVarargs FunctionalInterface JvmStatic JvmOverloads \
        Throws VisibleForTesting Object Any Exception RuntimeException Serializable",
    is_kept: |name, head| {
        matches!(name, "serialVersionUID" | "readObjectNoData" | "iterator")
            || name.starts_with("component")
            // A mapper finds even a private accessor by its property's name.
            || ["get", "set"].iter().any(|it| name.strip_prefix(it).is_some_and(|it| it.starts_with(char::is_uppercase)))
            || (head.split_whitespace()).any(|it| {
                matches!(
                    it,
                    "native" | "external" | "operator" | "expect" | "actual" | "companion"
                )
            })
    },
    lookups: &["getDeclaredMethod", "getMethod"],
    ..Usage::USUAL
};

//! What npm, Yarn and pnpm share: the manifest, and how a package is named.

use super::node::Node;
use crate::Origin;

const SHIPPED: [&str; 3] = ["dependencies", "optionalDependencies", "peerDependencies"];

/// Names with their ranges, each with whether it is for development.
pub(super) fn asked(manifest: &Node) -> impl Iterator<Item = (&Node, bool)> {
    let developed = &manifest["devDependencies"];
    // A peer that is also listed for development is installed only for that.
    let peers = manifest["peerDependencies"].iter();
    let peers = peers.filter(|it| !developed[&*it.key].exists());
    let shipped = manifest.within(&SHIPPED[..2]).chain(peers);
    (shipped.map(|it| (it, false))).chain(developed.iter().map(|it| (it, true)))
}

/// What an installed package needs.
pub(super) fn needed(entry: &Node) -> impl Iterator<Item = &Node> {
    entry.within(&SHIPPED)
}

/// `@scope/name@rest` as its name and the rest.
pub(super) fn split(descriptor: &str) -> Option<(&str, &str)> {
    let (at, _) = descriptor.match_indices('@').find(|it| it.0 > 0)?;
    Some((&descriptor[..at], &descriptor[at + 1..]))
}

/// Of a range or of the place that it was resolved to.
pub(super) fn origin(source: &str) -> Origin {
    let is_web = source.starts_with("http:") || source.starts_with("https:");
    if ["git+", "git:", "git@", "github:", "gitlab:", "bitbucket:"]
        .iter()
        .any(|it| source.starts_with(it))
        || (is_web && (source.contains("//codeload.") || source.contains(".git#")))
    {
        Origin::Git
    } else if source.contains(':') && !source.starts_with("npm:") && !(is_web && is_hosted(source))
    {
        Origin::Other
    } else {
        Origin::Registry
    }
}

/// Whether a URL has the form in which npm's registry and its mirrors, or GitHub's, serve a package.
fn is_hosted(url: &str) -> bool {
    url.contains("/-/") || url.contains("/download/@")
}

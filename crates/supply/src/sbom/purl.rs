//! Package URLs, in their canonical form.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::Ecosystem;

const ENCODED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'.')
    .remove(b'-')
    .remove(b'_')
    .remove(b'~')
    .remove(b':');

/// An empty version is left out.
pub(super) fn purl(ecosystem: Ecosystem, name: &str, version: &str) -> String {
    let (kind, path) = match ecosystem {
        // The specification says both that the case matters and that it is lowered. It matters to Go, and a
        // lowered path may be another module.
        Ecosystem::Go => ("golang", name.to_owned()),
        Ecosystem::Npm => ("npm", name.to_owned()),
        Ecosystem::PyPi => ("pypi", name.to_lowercase().replace('_', "-")),
        Ecosystem::Cargo => ("cargo", name.to_owned()),
        Ecosystem::Packagist => ("composer", name.to_lowercase()),
        Ecosystem::RubyGems => ("gem", name.to_owned()),
        Ecosystem::NuGet => ("nuget", name.to_owned()),
        Ecosystem::Maven => ("maven", name.replacen(':', "/", 1)),
    };
    let encoded = |text: &str| utf8_percent_encode(text, ENCODED).to_string();
    let segments = path.split('/').filter(|it| !it.is_empty());
    let path = Vec::from_iter(segments.map(encoded)).join("/");
    match version {
        "" => format!("pkg:{kind}/{path}"),
        _ => format!("pkg:{kind}/{path}@{}", encoded(version)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_type_has_its_own_form() {
        use Ecosystem::*;
        for (ecosystem, name, version, expected) in [
            (Npm, "@shop/Cart", "1.0.0", "npm/%40shop/Cart@1.0.0"),
            (PyPi, "Shop_Cart.io", "1!2", "pypi/shop-cart.io@1%212"),
            (Cargo, "cart_io", "1.0.0+a", "cargo/cart_io@1.0.0%2Ba"),
            (
                Go,
                "a.test/Shop/v2",
                "v2.0.1",
                "golang/a.test/Shop/v2@v2.0.1",
            ),
            (Maven, "test.shop:Cart", "1.0", "maven/test.shop/Cart@1.0"),
            (Packagist, "Shop/Cart", "v1.0", "composer/shop/cart@v1.0"),
            (NuGet, "Shop.Cart", "1.0.0", "nuget/Shop.Cart@1.0.0"),
            (RubyGems, "a b?c#é", "", "gem/a%20b%3Fc%23%C3%A9"),
        ] {
            assert_eq!(purl(ecosystem, name, version), format!("pkg:{expected}"));
        }
    }
}

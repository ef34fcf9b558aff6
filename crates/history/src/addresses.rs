//! Keeping e-mail addresses out of all that is stored or printed.

use callweave_secrets::Origin;
use xxhash_rust::xxh3::xxh3_64;

/// The same for every case of its letters, as git compares addresses and names.
pub(crate) fn fingerprint(bytes: &[u8]) -> u64 {
    xxh3_64(&bytes.to_ascii_lowercase())
}

/// What is printed in an address's place.
pub(crate) fn alias(address: &str) -> String {
    format!("email-{:08x}", fingerprint(address.as_bytes()) >> 32)
}

/// For prose, where `lodash@4.17.21` and `checkout@v4` are no addresses. Its secrets go too.
pub(crate) fn masked_text(text: &str) -> String {
    let text = callweave_secrets::masked(text, Origin::Prose);
    masked(&text, |host, rest| {
        let ending = host.rsplit_once('.').map_or("", |it| it.1);
        ending.chars().take_while(|it| it.is_alphabetic()).count() > 1
            || host == "localhost"
            || rest.starts_with('>')
    })
}

/// For a person's name, where `ann@laptop` is one.
pub(crate) fn masked_name(name: &str) -> String {
    masked(name, |_, _| true)
}

fn masked(text: &str, is_host: impl Fn(&str, &str) -> bool) -> String {
    let in_user = |it: char| it.is_alphanumeric() || "._%+-[]".contains(it);
    let in_host = |it: char| it.is_alphanumeric() || ".-".contains(it);
    let (mut masked, mut rest) = (String::new(), text);
    while let Some((left, right)) = rest.split_once('@') {
        let user = left[left.trim_end_matches(in_user).len()..].trim_start_matches('[');
        let host = &right[..right.len() - right.trim_start_matches(in_host).len()];
        let host = host.trim_end_matches(['.', '-']);
        let after = &right[host.len()..];
        if user.is_empty() || host.is_empty() || !is_host(host, after) {
            masked.extend([left, "@"]);
            rest = right;
            continue;
        }
        masked.push_str(&left[..left.len() - user.len()]);
        masked.push_str(&alias(&format!("{user}@{host}")));
        rest = after;
    }
    masked + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_go_and_the_rest_stays() {
        let (ann, bob) = (alias("ann+x@example.org"), alias("bob@box"));
        assert_eq!(
            masked_text("Thank [Ann+x@Example.org]. And <bob@box>, ann+x@example.org."),
            format!("Thank [{ann}]. And <{bob}>, {ann}.")
        );
        assert_eq!(masked_name("Bob (bob@box)"), format!("Bob ({bob})"));
        assert!(!masked_text("für jörg@müller.de").contains('@'));
        for plain in ["Bump lodash@4.17.21, checkout@v4", "@ann: use @app.route @"] {
            assert_eq!(masked_text(plain), plain);
        }
    }
}

//! Which addresses the server will fetch from.
//!
//! Whoever adds a repository must not be able to make the server reach what only it can. So a host must be public and
//! speak HTTPS, unless whoever runs the server has allowed it by name.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use callweave_operations::Failure;
use url::Url;

const VARIABLE: &str = "CALLWEAVE_PRIVATE_HOSTS";
const MOST_URL_BYTES: usize = 1_000;

/// What IANA's registry of special addresses has as not globally reachable, with multicast.
const SPECIAL: [([u8; 4], u32); 14] = [
    ([0, 0, 0, 0], 8),
    ([10, 0, 0, 0], 8),
    ([100, 64, 0, 0], 10),
    ([127, 0, 0, 0], 8),
    ([169, 254, 0, 0], 16),
    ([172, 16, 0, 0], 12),
    ([192, 0, 0, 0], 24),
    ([192, 0, 2, 0], 24),
    ([192, 88, 99, 0], 24),
    ([192, 168, 0, 0], 16),
    ([198, 18, 0, 0], 15),
    ([198, 51, 100, 0], 24),
    ([203, 0, 113, 0], 24),
    ([224, 0, 0, 0], 3),
];

fn is_public(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(it) => SPECIAL.iter().all(|&(start, bits)| {
            (it.to_bits() ^ Ipv4Addr::from(start).to_bits()) >> (32 - bits) != 0
        }),
        IpAddr::V6(it) => match it.segments() {
            // A gateway passes these on to the address in their last bits.
            [0x64, 0xff9b, 0, 0, 0, 0, ..] => {
                is_public(Ipv4Addr::from_bits(it.to_bits() as u32).into())
            }
            [0x2001, 0..0x200 | 0xdb8, ..] | [0x2002 | 0x3fff, ..] => false,
            [first, ..] => first >> 13 == 1,
        },
    }
}

fn allowed_hosts() -> String {
    std::env::var(VARIABLE).unwrap_or_default()
}

fn is_allowed(url: &Url, allowed: &str) -> bool {
    let host = url.host_str().unwrap_or_default();
    let with_port = format!("{host}:{}", url.port_or_known_default().unwrap_or_default());
    allowed
        .split(',')
        .map(str::trim)
        .any(|it| it.eq_ignore_ascii_case(host) || it.eq_ignore_ascii_case(&with_port))
}

fn refused(why: &str) -> Failure {
    Failure::Usage(format!(
        "{why}; whoever runs the server can allow the host in {VARIABLE}"
    ))
}

/// Nothing is looked up. The text is never repeated, as it may hold a password.
pub(crate) fn parse(text: &str) -> Result<Url, Failure> {
    parse_with(text, &allowed_hosts())
}

fn parse_with(text: &str, allowed: &str) -> Result<Url, Failure> {
    let url = Url::parse(text.trim())
        .ok()
        .filter(|it| ["http", "https"].contains(&it.scheme()) && text.len() <= MOST_URL_BYTES);
    let url = url.ok_or_else(|| {
        Failure::Usage(
            "give an address that starts with https://; SSH and paths cannot be used".to_owned(),
        )
    })?;
    let literal = match url.host() {
        Some(url::Host::Ipv4(it)) => Some(it.into()),
        Some(url::Host::Ipv6(it)) => Some(it.into()),
        _ => None,
    };
    if !url.username().is_empty()
        || url.password().is_some()
        || url.query().is_some()
        || url.fragment().is_some()
    {
        Err(Failure::Usage(
            "an address cannot hold a login or a query; give a token by itself".to_owned(),
        ))
    } else if is_allowed(&url, allowed) {
        Ok(url)
    } else if url.scheme() == "http" {
        Err(refused("the address must start with https://"))
    } else {
        judge(literal.as_slice()).map(|()| url)
    }
}

fn judge(addresses: &[IpAddr]) -> Result<(), Failure> {
    match addresses.iter().all(|&it| is_public(it)) {
        true => Ok(()),
        false => Err(refused("the host has a private address")),
    }
}

/// The addresses to connect to, so that the name is not looked up a second time.
pub(crate) fn resolve(url: &Url) -> Result<Vec<SocketAddr>, Failure> {
    let found = url
        .socket_addrs(|| None)
        .map_err(|_| Failure::Usage("the host's name is not known".to_owned()))?;
    if !is_allowed(url, &allowed_hosts()) {
        judge(&Vec::from_iter(found.iter().map(SocketAddr::ip)))?;
    }
    Ok(found)
}

/// What a token is for.
pub(crate) fn origin(url: &Url) -> String {
    url.origin().ascii_serialization()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn private_addresses_are_refused_however_they_are_spelt() {
        let private = "127.0.0.1 10.1.2.3 172.31.0.1 192.168.0.1 169.254.169.254 100.64.0.1 0.0.0.0 224.0.0.1 255.255.255.255 \
            2130706433 0x7f.1 017700000001 127.1 [::1] [::] [fe80::1] [fd00::1] [::ffff:10.0.0.1] [::10.0.0.1] [64:ff9b::a00:1] \
            [2002:a00:1::] [2001::1] [ff02::1]";
        for host in private.split_whitespace() {
            let refusal = parse_with(&format!("https://{host}/a.git"), "other.test").unwrap_err();
            assert!(
                refusal.to_string().contains("private address"),
                "{host}: {refusal}"
            );
        }
        for host in [
            "8.8.8.8",
            "172.32.0.1",
            "100.128.0.1",
            "[2606:4700::1]",
            "[64:ff9b::808:808]",
            "forge.test",
        ] {
            assert!(
                parse_with(&format!("https://{host}/a.git"), "").is_ok(),
                "{host}"
            );
        }
        assert!(judge(&["8.8.8.8".parse().unwrap(), "10.0.0.1".parse().unwrap()]).is_err());
    }

    #[test]
    fn only_plain_web_addresses_are_taken() {
        let others = "file:///etc /srv/a.git git@a.test:a.git ssh://a.test/a ext::sh --upload-pack=x http://a.test/a https://me:pw@a.test/a https://a.test/a?x";
        for text in others.split(' ') {
            assert!(
                !parse_with(text, "").unwrap_err().to_string().contains("pw"),
                "{text}"
            );
        }
    }

    #[test]
    fn a_host_can_be_allowed_with_or_without_its_port() {
        let allows = |allowed| parse_with("http://10.0.0.1:3000/a", allowed).is_ok();
        assert_eq!(
            [
                "10.0.0.1",
                "a.test, 10.0.0.1:3000",
                "10.0.0.1:80",
                "10.0.0.10",
                ""
            ]
            .map(allows),
            [true, true, false, false, false]
        );
    }
}

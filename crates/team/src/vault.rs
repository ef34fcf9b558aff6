//! Random secrets, their hashes, and the encryption of those that must be read again.

use base64::prelude::{BASE64_STANDARD, Engine};
use callweave_operations::Failure;
use ring::aead::{AES_256_GCM, Aad, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use ring::digest::{SHA256, digest};
use ring::rand::{SecureRandom, SystemRandom};

const VARIABLE: &str = "CALLWEAVE_SECRET";
const LEAST_SECRET_BYTES: usize = 32;

pub(crate) fn hash(text: &str) -> String {
    hex::encode(digest(&SHA256, text.as_bytes()))
}

fn random_bytes<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    SystemRandom::new()
        .fill(&mut bytes)
        .expect("the system gives random numbers");
    bytes
}

/// Too long to guess, so a plain hash of it is safe to store.
pub(crate) fn random() -> String {
    hex::encode(random_bytes::<24>())
}

pub(crate) struct Vault(LessSafeKey);

impl Vault {
    pub fn open() -> Result<Self, Failure> {
        Self::with(std::env::var(VARIABLE).unwrap_or_default().trim())
    }

    fn with(secret: &str) -> Result<Self, Failure> {
        let key = UnboundKey::new(&AES_256_GCM, digest(&SHA256, secret.as_bytes()).as_ref());
        let key = key.ok().filter(|_| secret.len() >= LEAST_SECRET_BYTES).ok_or_else(|| Failure::Setting {
            origin: VARIABLE.into(),
            problem: format!("tokens and webhooks need it set to {LEAST_SECRET_BYTES} or more random characters, the same for every process"),
        })?;
        Ok(Self(LessSafeKey::new(key)))
    }

    /// It can be read again only for the same `purpose`, which for a token is its host.
    pub fn seal(&self, purpose: &str, text: &str) -> String {
        let (nonce, mut bytes) = (random_bytes::<NONCE_LEN>(), text.as_bytes().to_vec());
        let sealed = self.0.seal_in_place_append_tag(
            Nonce::assume_unique_for_key(nonce),
            Aad::from(purpose),
            &mut bytes,
        );
        sealed.expect("only gigabytes are too long");
        BASE64_STANDARD.encode([&nonce[..], &bytes].concat())
    }

    pub fn read(&self, purpose: &str, sealed: &str) -> Result<String, Failure> {
        let read = || {
            let mut bytes = BASE64_STANDARD.decode(sealed).ok()?;
            let (nonce, rest) = bytes.split_first_chunk_mut::<NONCE_LEN>()?;
            let text = self
                .0
                .open_in_place(
                    Nonce::assume_unique_for_key(*nonce),
                    Aad::from(purpose),
                    rest,
                )
                .ok()?;
            String::from_utf8(text.to_vec()).ok()
        };
        read().ok_or_else(|| Failure::Setting {
            origin: VARIABLE.into(),
            problem: "it is not the one that this token was stored with; set the token again"
                .to_owned(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_opens_only_for_its_host_and_with_its_secret() {
        let vault = Vault::with(&"a".repeat(32)).unwrap();
        let sealed = vault.seal("https://one.test", "the token");
        assert_eq!(
            vault.read("https://one.test", &sealed).unwrap(),
            "the token"
        );
        assert_ne!(vault.seal("https://one.test", "the token"), sealed);
        assert!(vault.read("https://two.test", &sealed).is_err());
        assert!(
            Vault::with(&"b".repeat(32))
                .unwrap()
                .read("https://one.test", &sealed)
                .is_err()
        );
        assert!(Vault::with("short").is_err());
    }
}

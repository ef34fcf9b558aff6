//! A forge's word that a repository has changed. Only its signature is read: the sync finds out the rest.

use callweave_operations::Failure;
use ring::hmac;
use subtle::ConstantTimeEq;

use crate::Team;
use crate::db::Queries;
use crate::vault::Vault;

pub(crate) fn purpose(repo: i64) -> String {
    format!("webhook {repo}")
}

fn is_signed<'h>(secret: &str, header: impl Fn(&str) -> Option<&'h str>, body: &[u8]) -> bool {
    let signature = hex::encode(hmac::sign(
        &hmac::Key::new(hmac::HMAC_SHA256, secret.as_bytes()),
        body,
    ));
    let expected = [
        ("x-hub-signature-256", &*format!("sha256={signature}")),
        ("x-forgejo-signature", &signature),
        ("x-gitea-signature", &signature),
        // GitLab sends the secret itself.
        ("x-gitlab-token", secret),
    ];
    expected.iter().any(|(name, value)| {
        header(name).is_some_and(|it| it.as_bytes().ct_eq(value.as_bytes()).into())
    })
}

impl Team {
    /// False for a wrong signature, and so for a repository that is not there.
    pub fn take_webhook<'h>(
        &self,
        repo: i64,
        header: impl Fn(&str) -> Option<&'h str>,
        body: &[u8],
    ) -> Result<bool, Failure> {
        let sealed = self
            .db
            .column("SELECT webhook FROM repos WHERE id = $1", params![repo])?;
        let secret = sealed.first().and_then(|it| {
            Vault::open()
                .and_then(|vault| vault.read(&purpose(repo), it.as_str().unwrap_or_default()))
                .ok()
        });
        let is_signed = secret.is_some_and(|it| is_signed(&it, header, body));
        if is_signed {
            self.db.execute(
                "UPDATE repos SET due = least(due, now()) WHERE id = $1",
                params![repo],
            )?;
        }
        Ok(is_signed)
    }
}

//! Sign-in through an OpenID Connect provider, by the authorisation code flow with PKCE.
//!
//! It makes no accounts. A verified email address must be the name of one, which is then tied to the provider's subject.

use std::time::Duration;

use callweave_operations::Failure;
use openidconnect::core::{CoreAuthenticationFlow, CoreClient, CoreProviderMetadata};
use openidconnect::{
    AuthorizationCode, ClientId, ClientSecret, CsrfToken, EndpointMaybeSet, EndpointNotSet,
    EndpointSet, HttpRequest, HttpResponse, IssuerUrl, Nonce, PkceCodeChallenge, PkceCodeVerifier,
    RedirectUrl, Scope, TokenResponse,
};
use subtle::ConstantTimeEq;

use crate::db::Queries;
use crate::sign_in::Account;
use crate::{Team, commands};

const PATIENCE: Duration = Duration::from_secs(15);

pub struct Provider {
    issuer: IssuerUrl,
    client: ClientId,
    secret: Option<ClientSecret>,
    redirect: RedirectUrl,
}

type Client = CoreClient<
    EndpointSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointMaybeSet,
    EndpointMaybeSet,
>;

fn send(request: HttpRequest) -> Result<HttpResponse, ureq::Error> {
    let agent = callweave_http::agent(PATIENCE);
    let (parts, mut body) = agent
        .run(agent.configure_request(request).max_redirects(0).build())?
        .into_parts();
    Ok(HttpResponse::from_parts(parts, body.read_to_vec()?))
}

fn failed(cause: impl std::fmt::Display) -> Failure {
    crate::log(format_args!("identity provider: {cause}"));
    Failure::Forbidden(
        "the identity provider's answer could not be used; the server's log has the cause"
            .to_owned(),
    )
}

impl Provider {
    pub(crate) fn from_environment() -> Result<Option<Self>, Failure> {
        let variable = |name: &str| {
            std::env::var(name)
                .ok()
                .map(|it| it.trim().to_owned())
                .filter(|it| !it.is_empty())
        };
        let Some(issuer) = variable("CALLWEAVE_OIDC_ISSUER") else {
            return Ok(None);
        };
        let provider = || {
            Some(Self {
                issuer: IssuerUrl::new(issuer).ok()?,
                client: ClientId::new(variable("CALLWEAVE_OIDC_CLIENT_ID")?),
                secret: variable("CALLWEAVE_OIDC_CLIENT_SECRET").map(ClientSecret::new),
                redirect: RedirectUrl::new(format!(
                    "{}/oidc/callback",
                    variable("CALLWEAVE_URL")?.trim_end_matches('/')
                ))
                .ok()?,
            })
        };
        let problem = "it must be a web address, and needs CALLWEAVE_OIDC_CLIENT_ID and CALLWEAVE_URL, the server's own address".to_owned();
        provider().map(Some).ok_or(Failure::Setting {
            origin: "CALLWEAVE_OIDC_ISSUER".into(),
            problem,
        })
    }

    /// Its keys are fetched for each sign-in, so a change of them needs no restart.
    fn client(&self) -> Result<Client, Failure> {
        let metadata = CoreProviderMetadata::discover(&self.issuer, &send).map_err(failed)?;
        Ok(
            CoreClient::from_provider_metadata(metadata, self.client.clone(), self.secret.clone())
                .set_redirect_uri(self.redirect.clone()),
        )
    }

    /// Where to send the browser, and what it is to bring back in a cookie.
    pub fn start(&self, org: &str) -> Result<(String, String), Failure> {
        let org = commands::named("organisation", org)?;
        let (client, (challenge, verifier)) =
            (self.client()?, PkceCodeChallenge::new_random_sha256());
        let request = client.authorize_url(
            CoreAuthenticationFlow::AuthorizationCode,
            CsrfToken::new_random,
            Nonce::new_random,
        );
        let (url, state, nonce) = request
            .add_scope(Scope::new("email".to_owned()))
            .set_pkce_challenge(challenge)
            .url();
        Ok((
            url.into(),
            [&**state.secret(), nonce.secret(), verifier.secret(), &org].join("|"),
        ))
    }
}

impl Team {
    /// Gives a session's key.
    pub fn finish_sign_in(&self, cookie: &str, state: &str, code: &str) -> Result<String, Failure> {
        let stale = || {
            Failure::Forbidden(
                "this sign-in was not begun in this browser, or was cancelled; try again"
                    .to_owned(),
            )
        };
        let (Some(provider), [own_state, nonce, verifier, org]) =
            (&self.provider, &Vec::from_iter(cookie.split('|'))[..])
        else {
            return Err(stale());
        };
        if code.is_empty()
            || own_state.is_empty()
            || !bool::from(own_state.as_bytes().ct_eq(state.as_bytes()))
        {
            return Err(stale());
        }
        let client = provider.client()?;
        let request = client
            .exchange_code(AuthorizationCode::new(code.to_owned()))
            .map_err(failed)?;
        let tokens = request
            .set_pkce_verifier(PkceCodeVerifier::new((*verifier).to_owned()))
            .request(&send)
            .map_err(failed)?;
        let token = tokens
            .id_token()
            .ok_or_else(|| failed("it gave no ID token"))?;
        let claims = token
            .claims(
                &client.id_token_verifier(),
                &Nonce::new((*nonce).to_owned()),
            )
            .map_err(failed)?;
        let email = claims
            .email()
            .filter(|_| claims.email_verified() == Some(true));
        let email = email.ok_or_else(|| {
            Failure::Forbidden("the identity provider gave no verified email address".to_owned())
        })?;
        let tie = "UPDATE accounts SET subject = $3 FROM orgs
            WHERE orgs.id = org AND orgs.name = $1 AND accounts.name = $2 AND coalesce(subject, $3) = $3 RETURNING accounts.id, org, accounts.name";
        let subject = format!("{} {}", provider.issuer.as_str(), claims.subject().as_str());
        let account = self
            .db
            .typed::<Account>(tie, params![org, email.to_ascii_lowercase(), subject])?
            .pop();
        let none = || {
            Failure::Forbidden(
                "you have no account in that organisation; ask one of its admins".to_owned(),
            )
        };
        self.begin_session(&account.ok_or_else(none)?, "provider")
    }
}

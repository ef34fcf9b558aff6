//! Which model is meant, and where it runs.

use std::net::IpAddr;

use genai::adapter::AdapterKind;
use reqwest::Url;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Api {
    /// Chat completions, which llama.cpp, vLLM, LM Studio and most services also speak.
    OpenAi,
    Ollama,
    Anthropic,
}

impl Api {
    pub const ALL: [Self; 3] = [Self::OpenAi, Self::Ollama, Self::Anthropic];

    pub fn name(self) -> &'static str {
        match self {
            Self::OpenAi => "openai",
            Self::Ollama => "ollama",
            Self::Anthropic => "anthropic",
        }
    }

    /// Its maker's address, and the variable that usually holds the key to it.
    fn home(self) -> (&'static str, Option<&'static str>) {
        match self {
            Self::OpenAi => ("https://api.openai.com", Some("OPENAI_API_KEY")),
            Self::Ollama => ("http://localhost:11434", None),
            Self::Anthropic => ("https://api.anthropic.com", Some("ANTHROPIC_API_KEY")),
        }
    }

    pub(crate) fn adapter(self) -> AdapterKind {
        match self {
            Self::OpenAi => AdapterKind::OpenAI,
            Self::Ollama => AdapterKind::Ollama,
            Self::Anthropic => AdapterKind::Anthropic,
        }
    }
}

/// What Ollama loads a model with on a small machine. It drops the start of a longer prompt in silence.
const OLLAMA_WINDOW: usize = 4_096;
/// A server of the user's own may be set up with little.
const OWN_WINDOW: usize = 8_192;
const HOSTED_WINDOW: usize = 128_000;

pub struct Model {
    pub name: String,
    /// In tokens.
    pub window: usize,
    pub(crate) api: Api,
    /// Ends with a slash.
    pub(crate) base: Url,
    pub(crate) key: Option<String>,
}

impl Model {
    /// `url` is a server, the base of its API, or the whole address. The API's usual variable gives the key only
    /// to the API's own host.
    pub fn new(
        name: &str,
        api: Api,
        url: Option<&str>,
        key: Option<&str>,
        window: Option<usize>,
    ) -> Result<Self, String> {
        let (home, variable) = api.home();
        let mut base =
            Url::parse(url.unwrap_or(home)).map_err(|it| format!("is no address: {it}"))?;
        let is_home = base.origin().ascii_serialization() == home;
        let endings: &[&str] = match api {
            Api::OpenAi => &["/chat/completions"],
            Api::Ollama => &["/api/chat", "/api", "/v1"],
            Api::Anthropic => &["/messages"],
        };
        let path = base.path().trim_end_matches('/');
        let path = endings
            .iter()
            .find_map(|it| path.strip_suffix(it))
            .unwrap_or(path);
        let version = if path.is_empty() && api != Api::Ollama {
            "/v1"
        } else {
            ""
        };
        base.set_path(&format!("{path}{version}/"));
        let usual_key = || std::env::var(variable.filter(|_| is_home)?).ok();
        Ok(Self {
            name: name.to_owned(),
            window: window.unwrap_or(match api {
                Api::Ollama => OLLAMA_WINDOW,
                _ if is_home => HOSTED_WINDOW,
                _ => OWN_WINDOW,
            }),
            key: key.map(str::to_owned).or_else(usual_key),
            api,
            base,
        })
    }

    pub fn host(&self) -> &str {
        self.base.host_str().unwrap_or_default()
    }

    pub(crate) fn is_on_loopback(&self) -> bool {
        let address = self.host().trim_matches(['[', ']']).parse::<IpAddr>();
        self.host() == "localhost" || address.is_ok_and(|it| it.is_loopback())
    }

    /// Where its prompts go, if they leave this machine. A local Ollama passes them on for a cloud model.
    pub fn remote_host(&self) -> Option<&str> {
        let tag = self
            .name
            .rsplit_once(':')
            .map_or("", |it| it.1)
            .to_lowercase();
        match self.is_on_loopback() {
            true => (tag == "cloud" || tag.ends_with("-cloud")).then_some("ollama.com"),
            false => Some(self.host()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn model(name: &str, api: Api, url: &str) -> Model {
        Model::new(name, api, Some(url), None, None).unwrap()
    }

    #[test]
    fn every_way_to_write_an_address_gives_the_base() {
        let base = |api, url| model("m", api, url).base.to_string();
        for url in [
            "http://h",
            "http://h/",
            "http://h/v1",
            "http://h/v1/chat/completions",
        ] {
            assert_eq!(base(Api::OpenAi, url), "http://h/v1/");
        }
        assert_eq!(base(Api::OpenAi, "http://h/x/v2?a=1"), "http://h/x/v2/?a=1");
        assert_eq!(base(Api::Anthropic, "http://h/v1/messages"), "http://h/v1/");
        for url in ["http://h", "http://h/api/chat", "http://h/v1/"] {
            assert_eq!(base(Api::Ollama, url), "http://h/");
        }
    }

    #[test]
    fn only_loopback_is_local() {
        let remote = |name, url| {
            model(name, Api::Ollama, url)
                .remote_host()
                .map(str::to_owned)
        };
        for url in ["http://localhost:1", "http://127.0.0.2", "http://[::1]:8"] {
            assert_eq!(remote("m:7b", url), None);
        }
        for url in [
            "http://localhost.example.org",
            "http://localhost@example.org",
            "http://10.0.0.1",
        ] {
            assert!(remote("m", url).is_some(), "{url}");
        }
        assert_eq!(
            remote("m:120b-cloud", "http://localhost").unwrap(),
            "ollama.com"
        );
    }
}

//! Connections: the settings that they are made with, and the process's pool of them.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;
use std::{mem, process};

use ureq::tls::{Certificate, RootCerts, TlsConfig};
use ureq::{Agent, Proxy, ProxyProtocol};
use url::Url;

use crate::sys::without_fork;
use crate::{ErrorKind, Result};

/// Gives the value of an environment variable, unless it is unset or empty.
pub(super) type Variables<'a> = &'a dyn Fn(&str) -> Option<String>;

/// The process's own [`Variables`].
pub(super) fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

/// Idle connections that are kept, for all files together.
const MOST_IDLE: usize = 64;

/// What the environment said when a file was opened.
pub(super) struct Network {
    /// How many one read may use.
    pub(super) connections: usize,
    timeout: Duration,
    http_proxy: Option<String>,
    https_proxy: Option<String>,
    no_proxy: String,
    trust: [Option<String>; 2],
}

/// Requests that agree in this may share connections.
#[derive(Clone, PartialEq)]
struct Route {
    is_secure: bool,
    proxy: Option<Proxy>,
    timeout: Duration,
    trust: [Option<String>; 2],
}

impl Network {
    pub(super) fn new(variable: Variables<'_>) -> Result<Self> {
        let number = |name: &str, default: f64, least: f64, most: f64| {
            let value = variable(name).map_or(Some(default), |text| text.parse().ok());
            value.filter(|value| (least..=most).contains(value)).ok_or_else(|| {
                ErrorKind::InvalidArgument
                    .because(format_args!("{name} must be a number from {least} to {most}"))
            })
        };
        let either_case = |name: &str| variable(name).or_else(|| variable(&name.to_uppercase()));
        let proxy = |name| either_case(name).or_else(|| either_case("all_proxy"));
        Ok(Self {
            connections: number("ASDF_REMOTE_CONNECTIONS", 16.0, 1.0, MOST_IDLE as f64)? as usize,
            timeout: Duration::from_secs_f64(number("ASDF_REMOTE_TIMEOUT", 20.0, 0.01, 86400.0)?),
            http_proxy: proxy("http_proxy"),
            https_proxy: proxy("https_proxy"),
            no_proxy: either_case("no_proxy").unwrap_or_default().to_lowercase(),
            trust: ["SSL_CERT_FILE", "SSL_CERT_DIR"].map(variable),
        })
    }

    /// The proxy for `url`, by curl's rules. ureq's own would use either variable for both schemes.
    fn proxy(&self, url: &Url) -> Option<&str> {
        let host = url.host_str()?.trim_matches(['[', ']']);
        let covers_host = |entry: &str| {
            let domain = entry.trim_start_matches(['*', '.']);
            let below = host.strip_suffix(domain).filter(|_| !domain.is_empty());
            entry == "*" || below.is_some_and(|below| below.is_empty() || below.ends_with('.'))
        };
        let proxy = if url.scheme() == "https" { &self.https_proxy } else { &self.http_proxy };
        proxy.as_deref().filter(|_| !self.no_proxy.split([',', ' ']).any(covers_host))
    }

    /// The client for `url`, with the connections that earlier requests left open.
    pub(super) fn agent(&self, url: &Url) -> Result<Agent> {
        let is_http =
            |proxy: &Proxy| matches!(proxy.protocol(), ProxyProtocol::Http | ProxyProtocol::Https);
        let parse = |text| {
            Proxy::new(text).ok().filter(is_http).ok_or_else(|| {
                ErrorKind::InvalidArgument
                    .because("the proxy variable does not hold an http:// or https:// URL")
            })
        };
        let route = Route {
            is_secure: url.scheme() == "https",
            proxy: self.proxy(url).map(parse).transpose()?,
            timeout: self.timeout,
            trust: self.trust.clone(),
        };
        let find = |agents: &[(Route, Agent)]| {
            agents.iter().find(|(known, _)| *known == route).map(|(_, agent)| agent.clone())
        };
        if let Some(agent) = with_agents(|agents| find(agents)) {
            return Ok(agent);
        }
        let made = (route.clone(), route.agent());
        Ok(with_agents(|agents| {
            find(agents).unwrap_or_else(|| {
                agents.push(made.clone());
                made.1
            })
        }))
    }
}

/// Lends the agents that this process has made.
fn with_agents<T>(work: impl FnOnce(&mut Vec<(Route, Agent)>) -> T) -> T {
    static AGENTS: Mutex<(u32, Vec<(Route, Agent)>)> = Mutex::new((0, Vec::new()));
    without_fork(|| {
        let (owner, agents) = &mut *AGENTS.lock().unwrap_or_else(PoisonError::into_inner);
        if mem::replace(owner, process::id()) != *owner {
            // The parent's: its sockets are still in use there, and its locks may be held for ever.
            mem::forget(mem::take(agents));
        }
        work(agents)
    })
}

impl Route {
    fn agent(&self) -> Agent {
        let mut config = Agent::config_builder()
            .user_agent(concat!("libasdf/", env!("CARGO_PKG_VERSION")))
            .accept_encoding("identity")
            .http_status_as_error(false)
            .max_redirects(0)
            .proxy(self.proxy.clone())
            .timeout_connect(Some(self.timeout))
            .timeout_recv_response(Some(self.timeout))
            .timeout_per_read(Some(self.timeout))
            .timeout_per_write(Some(self.timeout))
            .output_buffer_size(32 << 10)
            .max_idle_connections(MOST_IDLE)
            .max_idle_connections_per_host(MOST_IDLE);
        let is_secure = |proxy: &Proxy| proxy.protocol() == ProxyProtocol::Https;
        // Reading the trust store takes milliseconds.
        if self.is_secure || self.proxy.as_ref().is_some_and(is_secure) {
            let trusted = rustls_native_certs::load_native_certs().certs;
            let roots = trusted.iter().map(|der| Certificate::from_der(der).to_owned());
            #[expect(deprecated, reason = "it lacks only post-quantum keys; aws-lc is far larger")]
            let provider = rustls::crypto::ring::default_provider();
            let tls = TlsConfig::builder()
                .unversioned_rustls_crypto_provider(provider.into())
                .root_certs(RootCerts::Specific(Arc::new(roots.collect())));
            config = config.tls_config(tls.build());
        }
        config.build().new_agent()
    }
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    pub fn only<'a>(pairs: &'a [(&str, &str)]) -> impl Fn(&str) -> Option<String> + 'a {
        |name| pairs.iter().find(|pair| pair.0 == name).map(|pair| pair.1.to_owned())
    }

    #[test]
    fn each_scheme_has_its_proxy_and_no_proxy_covers_subdomains() {
        let set = [("HTTPS_PROXY", "secure:1"), ("no_proxy", "inside.test, .lab.test,::1,")];
        let network = Network::new(&only(&set)).unwrap();
        for (url, proxy) in [
            ("https://outside.test/", Some("secure:1")),
            ("http://outside.test/", None),
            ("https://inside.test/", None),
            ("https://a.inside.test/", None),
            ("https://notinside.test/", Some("secure:1")),
            ("https://a.lab.test/", None),
            ("https://[::1]/", None),
        ] {
            assert_eq!(network.proxy(&url.parse().unwrap()), proxy, "{url}");
        }
    }
}

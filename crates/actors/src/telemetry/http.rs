//! The exporter's HTTP client. It blocks, which is fine on the exporter's own thread, and it
//! builds in a fraction of the time that the default client takes.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use opentelemetry_http::{Bytes, HttpClient, HttpError, Request, Response};
use ureq::http::Uri;
use ureq::tls::{Certificate, ClientCert, PemItem, PrivateKey, TlsConfig};
use ureq::{Agent, Proxy, ProxyProtocol};

use super::settings;

#[derive(Debug)]
pub(super) struct Client {
    timeout: Option<Duration>,
    proxy: Option<Proxy>,
    tls: Option<Tls>,
    /// Made on first use, so that reading the system's certificates never delays the command.
    agent: OnceLock<Agent>,
}

#[derive(Debug)]
struct Tls {
    roots: Option<Vec<Certificate<'static>>>,
    client: Option<ClientCert>,
}

impl Client {
    pub(super) fn for_endpoint(endpoint: &str) -> Result<Self, String> {
        // The exporter would fall back to localhost on an address that it cannot parse.
        let address = endpoint.parse::<Uri>().ok();
        let tls = match address.as_ref().and_then(|address| address.scheme_str()) {
            Some("http") => None,
            Some("https") => Some(Tls::from_settings()?),
            _ => return Err("the endpoint is not an http:// or https:// address".into()),
        };
        Ok(Self { timeout: settings::timeout(), proxy: address.as_ref().and_then(proxy), tls, agent: OnceLock::new() })
    }

    fn agent(&self) -> &Agent {
        self.agent.get_or_init(|| {
            let config =
                Agent::config_builder().timeout_global(self.timeout).proxy(self.proxy.clone()).max_redirects(0);
            config.tls_config(self.tls.as_ref().map(Tls::config).unwrap_or_default()).build().into()
        })
    }
}

/// The proxy for the endpoint's own scheme. ureq would take any proxy variable for any scheme.
fn proxy(endpoint: &Uri) -> Option<Proxy> {
    let variable = |name: &str| settings::variable(&name.to_uppercase()).or_else(|| settings::variable(name));
    let exceptions = variable("no_proxy").unwrap_or_default();
    let exceptions =
        exceptions.split(',').map(str::trim).fold(Proxy::builder(ProxyProtocol::Http), |it, host| it.no_proxy(host));
    if exceptions.build().is_ok_and(|exceptions| exceptions.is_no_proxy(endpoint)) {
        return None;
    }
    let address = variable(&format!("{}_proxy", endpoint.scheme_str()?)).or_else(|| variable("all_proxy"))?;
    // Built without SOCKS, ureq panics when it is handed such a proxy.
    Proxy::new(&address).ok().filter(|proxy| matches!(proxy.protocol(), ProxyProtocol::Http | ProxyProtocol::Https))
}

#[async_trait::async_trait]
impl HttpClient for Client {
    async fn send_bytes(&self, request: Request<Bytes>) -> Result<Response<Bytes>, HttpError> {
        let (head, mut body) = self.agent().run(request.map(Vec::from))?.into_parts();
        Ok(Response::from_parts(head, body.read_to_vec()?.into()))
    }
}

impl Tls {
    fn from_settings() -> Result<Self, String> {
        let client = match pem_file("CLIENT_CERTIFICATE")?.zip(pem_file("CLIENT_KEY")?) {
            Some((chain, key)) => {
                let key = PrivateKey::from_pem(&key).map_err(|cause| format!("the client key is unusable: {cause}"))?;
                Some(ClientCert::new_with_certs(&certificates(&chain), key))
            }
            None => None,
        };
        Ok(Self { roots: pem_file("CERTIFICATE")?.map(|pem| certificates(&pem)), client })
    }

    fn config(&self) -> TlsConfig {
        let roots = self.roots.clone().unwrap_or_else(|| {
            let system = rustls_native_certs::load_native_certs().certs;
            system.iter().map(|certificate| Certificate::from_der(certificate).to_owned()).collect()
        });
        #[allow(deprecated, reason = "the other provider is a far larger C build")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let config = TlsConfig::builder().unversioned_rustls_crypto_provider(provider);
        config.root_certs(roots.into()).client_cert(self.client.clone()).build()
    }
}

fn pem_file(setting: &str) -> Result<Option<Vec<u8>>, String> {
    settings::otlp(setting)
        .map(|path| std::fs::read(&path).map_err(|cause| format!("cannot read {path}: {cause}")))
        .transpose()
}

fn certificates(pem: &[u8]) -> Vec<Certificate<'static>> {
    let certificate = |item| if let Ok(PemItem::Certificate(certificate)) = item { Some(certificate) } else { None };
    ureq::tls::parse_pem(pem).filter_map(certificate).collect()
}

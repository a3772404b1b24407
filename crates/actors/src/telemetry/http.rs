//! The exporter's HTTP client. It blocks, which is fine on the exporter's own thread, and it
//! builds in a fraction of the time that the default client takes.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use opentelemetry_http::{Bytes, HttpClient, HttpError, Request, Response};
use ureq::Agent;
use ureq::tls::{Certificate, ClientCert, PemItem, PrivateKey, TlsConfig};

use super::otlp_setting;

const DEFAULT_TIMEOUT_MS: u64 = 10_000;

#[derive(Debug)]
pub(super) struct Client {
    timeout: Duration,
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
        let address = endpoint.parse::<ureq::http::Uri>().ok();
        let tls = match address.as_ref().and_then(|address| address.scheme_str()) {
            Some("http") => None,
            Some("https") => Some(Tls::from_settings()?),
            _ => return Err("the endpoint is not an http:// or https:// address".into()),
        };
        let timeout = otlp_setting("TIMEOUT").and_then(|ms| ms.parse().ok()).unwrap_or(DEFAULT_TIMEOUT_MS);
        Ok(Self { timeout: Duration::from_millis(timeout), tls, agent: OnceLock::new() })
    }

    fn agent(&self) -> &Agent {
        self.agent.get_or_init(|| {
            let config = Agent::config_builder().timeout_global(Some(self.timeout)).max_redirects(0);
            config.tls_config(self.tls.as_ref().map(Tls::config).unwrap_or_default()).build().into()
        })
    }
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
    otlp_setting(setting)
        .map(|path| std::fs::read(&path).map_err(|cause| format!("cannot read {path}: {cause}")))
        .transpose()
}

fn certificates(pem: &[u8]) -> Vec<Certificate<'static>> {
    let certificate = |item| if let Ok(PemItem::Certificate(certificate)) = item { Some(certificate) } else { None };
    ureq::tls::parse_pem(pem).filter_map(certificate).collect()
}

//! The exporter's HTTP client. It blocks, which is fine on the exporter's own thread, and it
//! builds in a fraction of the time that the default client takes.

use std::sync::Arc;
use std::time::Duration;

use opentelemetry_http::{Bytes, HttpClient, HttpError, Request, Response};
use ureq::Agent;
use ureq::tls::{Certificate, ClientCert, PemItem, PrivateKey, TlsConfig};

use super::otlp_setting;

const DEFAULT_TIMEOUT_MS: u64 = 10_000;

#[derive(Debug)]
pub(super) struct Client(Agent);

impl Client {
    pub(super) fn for_endpoint(endpoint: &str) -> Result<Self, String> {
        let timeout = otlp_setting("TIMEOUT").and_then(|ms| ms.parse().ok()).unwrap_or(DEFAULT_TIMEOUT_MS);
        let config = Agent::config_builder().timeout_global(Some(Duration::from_millis(timeout))).max_redirects(0);
        // The exporter would fall back to localhost on an address that it cannot parse.
        let address = endpoint.parse::<ureq::http::Uri>().ok();
        let config = match address.as_ref().and_then(|address| address.scheme_str()) {
            Some("http") => config,
            Some("https") => config.tls_config(tls()?),
            _ => return Err("the endpoint is not an http:// or https:// address".into()),
        };
        Ok(Self(config.build().into()))
    }
}

#[async_trait::async_trait]
impl HttpClient for Client {
    async fn send_bytes(&self, request: Request<Bytes>) -> Result<Response<Bytes>, HttpError> {
        let (head, mut body) = self.0.run(request.map(Vec::from))?.into_parts();
        Ok(Response::from_parts(head, body.read_to_vec()?.into()))
    }
}

fn tls() -> Result<TlsConfig, String> {
    let roots = match pem_file("CERTIFICATE")? {
        Some(pem) => certificates(&pem),
        None => {
            let system = rustls_native_certs::load_native_certs().certs;
            system.iter().map(|certificate| Certificate::from_der(certificate).to_owned()).collect()
        }
    };
    let client = match pem_file("CLIENT_CERTIFICATE")?.zip(pem_file("CLIENT_KEY")?) {
        Some((chain, key)) => {
            let key = PrivateKey::from_pem(&key).map_err(|cause| format!("the client key is unusable: {cause}"))?;
            Some(ClientCert::new_with_certs(&certificates(&chain), key))
        }
        None => None,
    };
    #[allow(deprecated, reason = "the other provider is a far larger C build")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    Ok(TlsConfig::builder()
        .unversioned_rustls_crypto_provider(provider)
        .root_certs(roots.into())
        .client_cert(client)
        .build())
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

//! TLS, with the meanings that libpq gives to `sslmode`.

mod verifier;
mod version_1;

use std::sync::Arc;

use project_state_base::{Code, Error, Input, Result};
use project_state_storage::disk;
use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::version::{TLS12, TLS13};
use rustls::{ClientConfig, InconsistentKeys, SupportedProtocolVersion};
use tokio_postgres::config::{SslMode, SslNegotiation};
use tokio_postgres_rustls::MakeRustlsConnect;

use self::verifier::Verifier;
use self::version_1::Version1;
use crate::options::Options;

const MODES: [(&str, Mode); 6] = [
    ("disable", Mode::Disable),
    ("allow", Mode::Prefer),
    ("prefer", Mode::Prefer),
    ("require", Mode::Require),
    ("verify-ca", Mode::VerifyCa),
    ("verify-full", Mode::VerifyFull),
];
/// Each with its minor number. rustls speaks only the last two.
const VERSIONS: [(&str, u8); 4] = [("TLSv1", 0), ("TLSv1.1", 1), ("TLSv1.2", 2), ("TLSv1.3", 3)];

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Mode {
    Disable,
    Prefer,
    Require,
    VerifyCa,
    VerifyFull,
}

#[derive(Debug, Clone)]
pub(crate) struct Tls {
    mode: Mode,
    /// A PEM file; without one, the system's authorities.
    authorities: Option<String>,
    /// The PEM files of the client's certificate and key.
    identity: Option<(String, String)>,
    versions: Vec<&'static SupportedProtocolVersion>,
    sends_host_name: bool,
    pub(crate) negotiation: SslNegotiation,
}

impl Tls {
    pub(crate) fn from_options(options: &Options) -> Result<Self> {
        let asked = options.choice("sslmode", &MODES)?.unwrap_or(Mode::Prefer);
        // Under `prefer`, libpq goes on without TLS if this file does not vouch for the server.
        let own_authorities = options.default_file("root.crt").filter(|_| asked >= Mode::Require);
        let (mode, authorities) = match options.text("sslrootcert").or(own_authorities.as_deref()) {
            _ if asked == Mode::Disable => (asked, None),
            Some(path) if path != "system" => (asked.max(Mode::VerifyCa), Some(path.to_owned())),
            None if asked != Mode::VerifyCa => (asked, None),
            // Anyone can have a certificate from a public authority, so there the name must match.
            _ => (Mode::VerifyFull, None),
        };
        if let Some(path) = options.default_file("root.crl").filter(|_| authorities.is_some()) {
            let message = format!("{path} lists revoked certificates, which we cannot check");
            return Err(Error::new(
                Code::SettingInvalid,
                message,
                "run project-state with another HOME, or move that file",
            ));
        }
        let identity = match (options.text("sslcert"), options.text("sslkey")) {
            _ if mode == Mode::Disable => None,
            (Some(certificate), Some(key)) => Some((certificate.into(), key.into())),
            (Some(_), None) => return Err(options.refusal("sslcert", "needs an `sslkey`")),
            (None, Some(_)) => return Err(options.refusal("sslkey", "needs an `sslcert`")),
            (None, None) => None,
        };
        let negotiations = [("postgres", SslNegotiation::Postgres), ("direct", SslNegotiation::Direct)];
        let negotiation = options.choice("sslnegotiation", &negotiations)?.unwrap_or(SslNegotiation::Postgres);
        if negotiation == SslNegotiation::Direct && mode < Mode::Require {
            return Err(options.refusal("sslnegotiation", "can be direct only with `sslmode=require` or stronger"));
        }
        let sends_host_name = options.choice("sslsni", &[("0", false), ("1", true)])?.unwrap_or(true);
        Ok(Self { mode, authorities, identity, versions: versions(options)?, sends_host_name, negotiation })
    }

    pub(crate) fn driver_mode(&self) -> SslMode {
        match self.mode {
            Mode::Disable => SslMode::Disable,
            Mode::Prefer => SslMode::Prefer,
            Mode::Require | Mode::VerifyCa | Mode::VerifyFull => SslMode::Require,
        }
    }

    pub(crate) fn connector(&self) -> Result<MakeRustlsConnect> {
        #[allow(deprecated, reason = "the other provider is a far larger C build")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let trusted = match &self.authorities {
            Some(path) => pem_items("sslrootcert", path)?,
            None if self.mode >= Mode::VerifyCa => rustls_native_certs::load_native_certs().certs,
            None => Vec::new(),
        };
        let verifier = Verifier { mode: self.mode, trusted, algorithms: provider.signature_verification_algorithms };
        let builder = ClientConfig::builder_with_provider(provider.clone()).with_protocol_versions(&self.versions);
        let builder =
            builder.map_err(Error::internal)?.dangerous().with_custom_certificate_verifier(Arc::new(verifier));
        let mut config = match &self.identity {
            Some((certificate, key)) => {
                let private = pem_items("sslkey", key)?.swap_remove(0);
                let identity = identity(pem_items("sslcert", certificate)?, private, &provider);
                let identity = identity.map_err(|cause| unusable("sslkey", key, &cause.to_string()))?;
                builder.with_client_cert_resolver(Arc::new(SingleCertAndKey::from(identity)))
            }
            None => builder.with_no_client_auth(),
        };
        config.alpn_protocols = vec![b"postgresql".to_vec()];
        config.enable_sni = self.sends_host_name;
        Ok(MakeRustlsConnect::new(config))
    }
}

fn versions(options: &Options) -> Result<Vec<&'static SupportedProtocolVersion>> {
    let oldest = options.choice("ssl_min_protocol_version", &VERSIONS)?.unwrap_or(u8::MIN);
    let newest = options.choice("ssl_max_protocol_version", &VERSIONS)?.unwrap_or(u8::MAX);
    let allowed = [(3, &TLS13), (2, &TLS12)].into_iter().filter(|(minor, _)| (oldest..=newest).contains(minor));
    let allowed = Vec::from_iter(allowed.map(|(_, version)| version));
    if allowed.is_empty() {
        return Err(options.refusal("ssl_max_protocol_version", "is below TLSv1.2, or below the minimum"));
    }
    Ok(allowed)
}

/// The client's certificate with its key, if they belong together.
fn identity(
    chain: Vec<CertificateDer<'static>>,
    key: PrivateKeyDer<'static>,
    provider: &CryptoProvider,
) -> Result<CertifiedKey, rustls::Error> {
    let Some(certificate) = chain.first().and_then(Version1::parse) else {
        return CertifiedKey::from_der(chain, key, provider);
    };
    let key = provider.key_provider.load_private_key(key)?;
    if key.public_key() != Some(certificate.public_key()?) {
        return Err(InconsistentKeys::KeyMismatch.into());
    }
    Ok(CertifiedKey::new(chain, key))
}

/// At least one item.
fn pem_items<T: PemObject>(option: &str, path: &str) -> Result<Vec<T>> {
    let bytes = disk::read(path.as_ref()).map_err(|cause| unusable(option, path, &cause.to_string()))?;
    let bytes = bytes.ok_or_else(|| unusable(option, path, "there is no such file"))?;
    // A byte-order mark would hide the first item.
    let pem = Input { name: path, bytes: &bytes, code: Code::SettingInvalid }.lossy_text()?;
    let items = T::pem_slice_iter(pem.as_bytes()).collect::<Result<Vec<T>, _>>().ok().filter(|items| !items.is_empty());
    items.ok_or_else(|| unusable(option, path, "it does not hold that in PEM form, unencrypted"))
}

fn unusable(option: &str, path: &str, cause: &str) -> Error {
    Error::new(Code::SettingInvalid, format!("cannot use {path} as `{option}`: {cause}"), "correct that option")
}

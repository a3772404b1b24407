//! TLS, with the meanings that libpq gives to `sslmode`.

use std::sync::Arc;

use project_state_base::{Code, Error, Result};
use project_state_storage::disk;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme};
use tokio_postgres::config::SslMode;
use tokio_postgres_rustls::MakeRustlsConnect;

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
}

impl Tls {
    pub(crate) const OPTIONS: [&str; 4] = ["sslmode", "sslrootcert", "sslcert", "sslkey"];

    pub(crate) fn from_options(option: impl Fn(&str) -> Option<String>) -> Result<Self, &'static str> {
        let [mode, authorities, certificate, key] = Self::OPTIONS.map(option);
        let mode = match mode.as_deref() {
            Some("disable") => return Ok(Self { mode: Mode::Disable, authorities: None, identity: None }),
            None | Some("allow" | "prefer") => Mode::Prefer,
            Some("require") => Mode::Require,
            Some("verify-ca") => Mode::VerifyCa,
            Some("verify-full") => Mode::VerifyFull,
            Some(_) => return Err("has an `sslmode` other than disable, prefer, require, verify-ca and verify-full"),
        };
        if certificate.is_some() != key.is_some() {
            return Err("has only one of `sslcert` and `sslkey`");
        }
        let (mode, authorities) = match authorities.filter(|path| !path.is_empty()) {
            Some(path) if path != "system" => (mode.max(Mode::VerifyCa), Some(path)),
            None if mode != Mode::VerifyCa => (mode, None),
            // Anyone can have a certificate from a public authority, so there the name must match.
            _ => (Mode::VerifyFull, None),
        };
        Ok(Self { mode, authorities, identity: certificate.zip(key) })
    }

    pub(crate) fn negotiation(&self) -> SslMode {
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
        let builder = ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions();
        let builder =
            builder.map_err(Error::internal)?.dangerous().with_custom_certificate_verifier(Arc::new(verifier));
        let mut config = match &self.identity {
            Some((certificate, key)) => {
                let private = pem_items::<PrivateKeyDer<'_>>("sslkey", key)?.swap_remove(0);
                let identified = builder.with_client_auth_cert(pem_items("sslcert", certificate)?, private);
                identified.map_err(|cause| unusable("sslkey", key, &cause.to_string()))?
            }
            None => builder.with_no_client_auth(),
        };
        config.alpn_protocols = vec![b"postgresql".to_vec()];
        Ok(MakeRustlsConnect::new(config))
    }
}

/// At least one item.
fn pem_items<T: PemObject>(option: &str, path: &str) -> Result<Vec<T>> {
    let pem = disk::read(path.as_ref()).map_err(|cause| unusable(option, path, &cause.to_string()))?;
    let pem = pem.ok_or_else(|| unusable(option, path, "there is no such file"))?;
    let items = T::pem_slice_iter(&pem).collect::<Result<Vec<T>, _>>().ok().filter(|items| !items.is_empty());
    items.ok_or_else(|| unusable(option, path, "it does not hold that in PEM form, unencrypted"))
}

fn unusable(option: &str, path: &str, cause: &str) -> Error {
    Error::new(Code::SettingInvalid, format!("cannot use {path} as `{option}`: {cause}"), "correct that option")
}

/// rustls's own verifier knows only `verify-full`.
#[derive(Debug)]
struct Verifier {
    mode: Mode,
    trusted: Vec<CertificateDer<'static>>,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        _ocsp_response: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        // A self-signed certificate is its own authority, which the check of a chain does not allow.
        if self.mode >= Mode::VerifyCa && !self.trusted.iter().any(|trusted| trusted[..] == certificate[..]) {
            let mut authorities = RootCertStore::empty();
            authorities.add_parsable_certificates(self.trusted.iter().cloned());
            let parsed = ParsedCertificate::try_from(certificate)?;
            verify_server_cert_signed_by_trust_anchor(&parsed, &authorities, intermediates, now, self.algorithms.all)?;
        }
        if self.mode == Mode::VerifyFull {
            verify_server_name(&ParsedCertificate::try_from(certificate)?, name)?;
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}

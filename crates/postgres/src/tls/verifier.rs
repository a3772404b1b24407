//! Judges a server's certificate as far as `sslmode` asks. rustls's own verifier knows only `verify-full`.

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{
    WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature, verify_tls13_signature_with_raw_key,
};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, DigitallySignedStruct, RootCertStore, SignatureScheme};
use x509_cert::Certificate;
use x509_cert::der::Decode;

use super::Mode;
use super::version_1::{Version1, check_dates};

#[derive(Debug)]
pub(super) struct Verifier {
    pub(super) mode: Mode,
    pub(super) trusted: Vec<CertificateDer<'static>>,
    pub(super) algorithms: WebPkiSupportedAlgorithms,
}

impl Verifier {
    fn verify_chain(
        &self,
        certificate: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        now: UnixTime,
    ) -> Result<(), rustls::Error> {
        // A self-signed certificate is its own authority, which the check of a chain does not allow.
        if self.trusted.iter().any(|trusted| trusted[..] == certificate[..]) {
            return Ok(Certificate::from_der(certificate).iter().try_for_each(|own| check_dates(own, now))?);
        }
        if let Some(certificate) = Version1::parse(certificate) {
            return Ok(certificate.verify_chain(intermediates, &self.trusted, now, self.algorithms.all)?);
        }
        let mut authorities = RootCertStore::empty();
        authorities.add_parsable_certificates(self.trusted.iter().cloned());
        let parsed = ParsedCertificate::try_from(certificate)?;
        verify_server_cert_signed_by_trust_anchor(&parsed, &authorities, intermediates, now, self.algorithms.all)
    }
}

fn verify_name(certificate: &CertificateDer<'_>, name: &ServerName<'_>) -> Result<(), rustls::Error> {
    match Version1::parse(certificate) {
        Some(certificate) if certificate.is_for(&name.to_str()) => Ok(()),
        Some(_) => Err(CertificateError::NotValidForName.into()),
        None => verify_server_name(&ParsedCertificate::try_from(certificate)?, name),
    }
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
        if self.mode >= Mode::VerifyCa {
            self.verify_chain(certificate, intermediates, now)?;
        }
        if self.mode == Mode::VerifyFull {
            verify_name(certificate, name)?;
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        let Some(signer) = Version1::parse(certificate) else {
            return verify_tls12_signature(message, certificate, signature, &self.algorithms);
        };
        let scheme = self.algorithms.mapping.iter().find(|(scheme, _)| *scheme == signature.scheme);
        match scheme.is_some_and(|(_, algorithms)| signer.has_signed(message, signature.signature(), algorithms)) {
            true => Ok(HandshakeSignatureValid::assertion()),
            false => Err(CertificateError::BadSignature.into()),
        }
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        match Version1::parse(certificate) {
            Some(signer) => {
                verify_tls13_signature_with_raw_key(message, &signer.public_key()?, signature, &self.algorithms)
            }
            None => verify_tls13_signature(message, certificate, signature, &self.algorithms),
        }
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}

//! Certificates of X.509 version 1, which libpq accepts and rustls does not read. `openssl x509 -req`
//! makes them on OpenSSL 3.0 unless it is given extensions.
//!
//! Whatever this module cannot check in a chain, such as name constraints, makes it refuse the chain.

use rustls::CertificateError;
use rustls::pki_types::{CertificateDer, SignatureVerificationAlgorithm, SubjectPublicKeyInfoDer, UnixTime};
use x509_cert::der::oid::AssociatedOid;
use x509_cert::der::oid::db::{rfc4519::COMMON_NAME, rfc5280::ID_KP_SERVER_AUTH};
use x509_cert::der::{self, Decode, Encode, EncodeValue};
use x509_cert::ext::Extension;
use x509_cert::ext::pkix::{BasicConstraints, ExtendedKeyUsage, KeyUsage, NameConstraints};
use x509_cert::spki::AlgorithmIdentifierOwned;
use x509_cert::{Certificate, Version};

const MOST_INTERMEDIATES: u8 = 6;

type Algorithms<'a> = &'a [&'a dyn SignatureVerificationAlgorithm];

pub(super) struct Version1(Certificate);

impl Version1 {
    /// `None` for any other certificate, which is then rustls's to judge.
    pub(super) fn parse(certificate: &CertificateDer<'_>) -> Option<Self> {
        let certificate = Certificate::from_der(certificate).ok()?;
        let content = &certificate.tbs_certificate;
        (content.version == Version::V1 && content.extensions.is_none()).then_some(Self(certificate))
    }

    pub(super) fn public_key(&self) -> Result<SubjectPublicKeyInfoDer<'static>, CertificateError> {
        let key = self.0.tbs_certificate.subject_public_key_info.to_der();
        key.map(Into::into).map_err(|_| CertificateError::BadEncoding)
    }

    pub(super) fn has_signed(&self, message: &[u8], signature: &[u8], algorithms: Algorithms<'_>) -> bool {
        algorithms.iter().any(|algorithm| has_signed(&self.0, message, signature, *algorithm))
    }

    /// Such a certificate has no alternative names, so libpq compares the host with its common name.
    pub(super) fn is_for(&self, host: &str) -> bool {
        let mut attributes = self.0.tbs_certificate.subject.0.iter().flat_map(|part| part.0.iter());
        let name = attributes.find(|attribute| attribute.oid == COMMON_NAME);
        name.and_then(|name| str::from_utf8(name.value.value()).ok()).is_some_and(|name| names_host(name, host))
    }

    /// Follows the signatures from this certificate, through `intermediates`, to one of `trusted`.
    pub(super) fn verify_chain(
        &self,
        intermediates: &[CertificateDer<'_>],
        trusted: &[CertificateDer<'_>],
        now: UnixTime,
        algorithms: Algorithms<'_>,
    ) -> Result<(), CertificateError> {
        let parsed = |list: &[CertificateDer<'_>]| Vec::from_iter(list.iter().flat_map(|it| Certificate::from_der(it)));
        let (intermediates, trusted) = (parsed(intermediates), parsed(trusted));
        check_dates(&self.0, now)?;
        let mut current = &self.0;
        for below in 0..=MOST_INTERMEDIATES {
            let is_issuer = |it: &&Certificate| {
                has_issued(it, current, algorithms) && may_issue(it, below) && check_dates(it, now).is_ok()
            };
            if trusted.iter().any(|it| is_issuer(&it)) {
                return Ok(());
            }
            // Only the user's own trust can make an authority of a certificate that does not say it is one.
            let mut authorities = intermediates.iter().filter(|it| is_marked_as_authority(it));
            current = authorities.find(is_issuer).ok_or(CertificateError::UnknownIssuer)?;
        }
        Err(CertificateError::UnknownIssuer)
    }
}

/// A leading `*` stands for one label.
fn names_host(name: &str, host: &str) -> bool {
    match (name.strip_prefix("*."), host.split_once('.')) {
        (Some(domain), Some((_, hosts_domain))) => domain.eq_ignore_ascii_case(hosts_domain),
        _ => name.eq_ignore_ascii_case(host),
    }
}

pub(super) fn check_dates(certificate: &Certificate, now: UnixTime) -> Result<(), CertificateError> {
    let validity = &certificate.tbs_certificate.validity;
    if now.as_secs() < validity.not_before.to_unix_duration().as_secs() {
        return Err(CertificateError::NotValidYet);
    }
    if now.as_secs() > validity.not_after.to_unix_duration().as_secs() {
        return Err(CertificateError::Expired);
    }
    Ok(())
}

fn is_marked_as_authority(certificate: &Certificate) -> bool {
    matches!(certificate.tbs_certificate.get(), Ok(Some((_, BasicConstraints { ca: true, .. }))))
}

/// Whether its extensions let it sign a server's chain that has `below` other authorities under it.
fn may_issue(certificate: &Certificate, below: u8) -> bool {
    let allows = |extension: &Extension| -> der::Result<bool> {
        let value = extension.extn_value.as_bytes();
        Ok(match extension.extn_id {
            id if id == BasicConstraints::OID => {
                let constraints = BasicConstraints::from_der(value)?;
                constraints.ca && constraints.path_len_constraint.is_none_or(|most| below <= most)
            }
            id if id == KeyUsage::OID => KeyUsage::from_der(value)?.key_cert_sign(),
            id if id == ExtendedKeyUsage::OID => ExtendedKeyUsage::from_der(value)?.0.contains(&ID_KP_SERVER_AUTH),
            id => id != NameConstraints::OID && !extension.critical,
        })
    };
    certificate.tbs_certificate.extensions.iter().flatten().all(|extension| allows(extension).unwrap_or(false))
}

fn has_issued(issuer: &Certificate, certificate: &Certificate, algorithms: Algorithms<'_>) -> bool {
    let content = &certificate.tbs_certificate;
    let (Ok(message), Some(signature)) = (content.to_der(), certificate.signature.as_bytes()) else { return false };
    let mut named = algorithms.iter().filter(|it| is_algorithm(&content.signature, &it.signature_alg_id()));
    content.issuer == issuer.tbs_certificate.subject && named.any(|it| has_signed(issuer, &message, signature, *it))
}

fn has_signed(
    signer: &Certificate,
    message: &[u8],
    signature: &[u8],
    algorithm: &dyn SignatureVerificationAlgorithm,
) -> bool {
    let key = &signer.tbs_certificate.subject_public_key_info;
    let verifies = |key| algorithm.verify_signature(key, message, signature).is_ok();
    is_algorithm(&key.algorithm, &algorithm.public_key_alg_id())
        && key.subject_public_key.as_bytes().is_some_and(verifies)
}

/// rustls names an algorithm by its DER encoding, without the outer tag and length.
fn is_algorithm(identifier: &AlgorithmIdentifierOwned, encoded: &[u8]) -> bool {
    let mut own = Vec::new();
    identifier.encode_value(&mut own).is_ok() && own == encoded
}

#[cfg(test)]
mod tests {
    use super::names_host;

    #[test]
    fn a_wildcard_stands_for_exactly_one_label() {
        let hosts = ["DB.example.com", "a.db.example.com", "example.com", "db.example.org"];
        assert_eq!(hosts.map(|host| names_host("*.example.com", host)), [true, false, false, false]);
        assert_eq!(hosts.map(|host| names_host("db.example.com", host)), [true, false, false, false]);
    }
}

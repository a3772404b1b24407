//! libpq's connection keywords: the variable that stands in for each, and how far we support it.

use Support::{Full, Never, Only};

#[derive(Debug, Clone, Copy)]
pub(crate) enum Support {
    Full,
    /// These values, in any case, ask for what we do anyway. Any other is refused.
    Only(&'static [&'static str]),
    Never,
}

#[derive(Debug)]
pub(crate) struct Keyword {
    pub(crate) name: &'static str,
    pub(crate) variable: Option<&'static str>,
    pub(crate) support: Support,
}

const fn keyword(name: &'static str, variable: &'static str, support: Support) -> Keyword {
    Keyword { name, variable: if variable.is_empty() { None } else { Some(variable) }, support }
}

pub(crate) const KEYWORDS: &[Keyword] = &[
    keyword("host", "PGHOST", Full),
    keyword("hostaddr", "PGHOSTADDR", Full),
    keyword("port", "PGPORT", Full),
    keyword("dbname", "PGDATABASE", Full),
    keyword("user", "PGUSER", Full),
    keyword("password", "PGPASSWORD", Full),
    keyword("options", "PGOPTIONS", Full),
    keyword("application_name", "PGAPPNAME", Full),
    keyword("fallback_application_name", "", Full),
    keyword("target_session_attrs", "PGTARGETSESSIONATTRS", Full),
    keyword("load_balance_hosts", "PGLOADBALANCEHOSTS", Full),
    keyword("connect_timeout", "PGCONNECT_TIMEOUT", Full),
    keyword("tcp_user_timeout", "", Full),
    keyword("keepalives", "", Full),
    keyword("keepalives_idle", "", Full),
    keyword("keepalives_interval", "", Full),
    keyword("keepalives_count", "", Full),
    keyword("channel_binding", "PGCHANNELBINDING", Full),
    keyword("sslmode", "PGSSLMODE", Full),
    keyword("sslnegotiation", "PGSSLNEGOTIATION", Full),
    keyword("sslrootcert", "PGSSLROOTCERT", Full),
    keyword("sslcert", "PGSSLCERT", Full),
    keyword("sslkey", "PGSSLKEY", Full),
    keyword("sslsni", "PGSSLSNI", Full),
    keyword("ssl_min_protocol_version", "PGSSLMINPROTOCOLVERSION", Full),
    keyword("ssl_max_protocol_version", "PGSSLMAXPROTOCOLVERSION", Full),
    // These matter only to a server that asks for GSSAPI, and that connection fails anyway.
    keyword("krbsrvname", "", Full),
    keyword("gsslib", "", Full),
    keyword("gssdelegation", "", Full),
    keyword("gssencmode", "PGGSSENCMODE", Only(&["disable", "prefer"])),
    keyword("sslcertmode", "PGSSLCERTMODE", Only(&["allow"])),
    keyword("min_protocol_version", "PGMINPROTOCOLVERSION", Only(&["3.0"])),
    keyword("max_protocol_version", "PGMAXPROTOCOLVERSION", Only(&["3.0", "3.2", "latest"])),
    keyword("replication", "", Only(&["0", "false", "no", "off"])),
    // The next three have variables too. Those are set for other programs and protect nothing, so
    // they must not stop a command.
    keyword("client_encoding", "", Only(&["UTF8", "UTF-8", "UNICODE", "auto"])),
    keyword("sslcompression", "", Only(&["0"])),
    keyword("passfile", "", Never),
    // A service's file can hold any of the others, `sslmode` among them.
    keyword("service", "PGSERVICE", Never),
    keyword("require_auth", "PGREQUIREAUTH", Never),
    keyword("requirepeer", "PGREQUIREPEER", Never),
    keyword("sslcrl", "PGSSLCRL", Never),
    keyword("sslcrldir", "PGSSLCRLDIR", Never),
    keyword("sslpassword", "", Never),
];

/// The keyword and value that an older spelling stands for.
pub(crate) fn current_spelling<'a>(name: &'a str, value: &'a [u8]) -> (&'a str, &'a [u8]) {
    match (name, value) {
        ("ssl", b"true") | ("requiressl", [b'1', ..]) => ("sslmode", b"require"),
        ("requiressl", _) => ("sslmode", b"prefer"),
        // The driver's own name for it.
        ("keepalives_retries", _) => ("keepalives_count", value),
        _ => (name, value),
    }
}

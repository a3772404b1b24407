//! Splits a `postgres://` URL into libpq's keywords and their values.

use percent_encoding::percent_decode_str;
use project_state_base::{Code, Error, Result};

const SCHEMES: [&str; 2] = ["postgres://", "postgresql://"];

/// A keyword and its percent-decoded value. Values are bytes because a password need not be UTF-8.
pub(crate) type Pair = (String, Vec<u8>);

/// The pairs in the order in which they are written. An empty user, host, port or database gives none.
pub(crate) fn pairs(url: &str) -> Result<Vec<Pair>> {
    let url = SCHEMES.iter().find_map(|scheme| url.trim().strip_prefix(scheme));
    let url = url.ok_or_else(|| invalid("does not start with postgres://"))?;
    let (server, query) = url.split_once('?').unwrap_or((url, ""));
    if query.contains('@') || server.matches('@').count() > 1 {
        return Err(invalid("has an `@` or a `?` that is not percent-encoded, as %40 or %3F"));
    }
    let (credentials, place) = server.split_once('@').unwrap_or(("", server));
    let (user, password) = credentials.split_once(':').unwrap_or((credentials, ""));
    let (servers, database) = place.split_once('/').unwrap_or((place, ""));
    let (hosts, ports): (Vec<_>, Vec<_>) = servers.split(',').map(host_and_port).collect::<Result<_>>()?;
    let (hosts, ports) = (hosts.join(","), ports.join(","));

    let parts = [("user", user), ("password", password), ("host", &hosts), ("port", &ports), ("dbname", database)];
    let mut written = Vec::from_iter(parts.into_iter().filter(|(_, value)| !value.is_empty()));
    for option in query.split('&').filter(|option| !option.is_empty()) {
        written.push(option.split_once('=').ok_or_else(|| invalid("has an option with no `=`"))?);
    }
    let decoded =
        |(key, value)| (percent_decode_str(key).decode_utf8_lossy().into(), percent_decode_str(value).collect());
    Ok(written.into_iter().map(decoded).collect())
}

fn host_and_port(server: &str) -> Result<(&str, &str)> {
    let Some(bracketed) = server.strip_prefix('[') else { return Ok(server.split_once(':').unwrap_or((server, ""))) };
    let parts = bracketed.split_once("]:").or_else(|| Some((bracketed.strip_suffix(']')?, "")));
    parts.ok_or_else(|| invalid("has a `[` that does not enclose the whole host"))
}

/// `cause` must quote nothing that could be part of a password.
pub(crate) fn invalid(cause: &str) -> Error {
    let next_step =
        "write it as postgres://USER:PASSWORD@HOST:PORT/DATABASE?sslmode=verify-full, or a folder as ./NAME";
    Error::new(Code::SettingInvalid, format!("the store's address {cause}"), next_step)
}

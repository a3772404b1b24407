//! A database's address. Its password leaves this module only on the way to the server.

use std::fmt;
use std::time::Duration;

use percent_encoding::percent_decode_str;
use project_state_events::{Code, Error, Result};
use tokio_postgres::Config;
use tokio_postgres::config::Host;

use crate::tls::Tls;

const SCHEMES: [&str; 2] = ["postgres://", "postgresql://"];
const DEFAULT_PORT: u16 = 5432;
const DEFAULT_PATIENCE: Duration = Duration::from_secs(5);
const LONGEST_PATIENCE: Duration = Duration::from_secs(3600);

/// Where a database is and how to get in. It prints without its password and its options.
#[derive(Clone)]
pub struct Address {
    pub(crate) config: Config,
    pub(crate) tls: Tls,
}

impl Address {
    /// Whether `text` was meant as a database's address, however it is misspelt, and not as a path.
    pub fn is_meant(text: &str) -> bool {
        let text = text.to_ascii_lowercase();
        let marks = ["://", "postgres:", "postgresql:", "postgres//", "postgresql//", "host=", "dbname=", "password="];
        marks.iter().any(|mark| text.contains(mark)) || text.split_once(':').is_some_and(|(_, it)| it.contains('@'))
    }

    /// Reads a URL as libpq does. `variable` gives the `PG…` variables that stand in for what it leaves out.
    ///
    /// No error quotes any of `url`: where it does not parse, nobody knows which part is the password.
    pub fn parse(url: &str, variable: impl Fn(&str) -> Option<String>) -> Result<Self> {
        let url = url.trim();
        if !SCHEMES.iter().any(|scheme| url.starts_with(scheme)) {
            return Err(invalid("does not start with postgres://"));
        }
        let (server, options) = url.split_once('?').unwrap_or((url, ""));
        if options.contains('@') || server.matches('@').count() > 1 {
            return Err(invalid("has an `@` or a `?` that is not percent-encoded, as %40 or %3F"));
        }
        let (ours, drivers): (Vec<_>, Vec<_>) = options
            .split('&')
            .filter(|option| !option.is_empty())
            .partition(|option| option.split_once('=').is_some_and(|(key, _)| Tls::OPTIONS.contains(&key)));
        let tls = Tls::from_options(|key| {
            let written = ours.iter().rev().find_map(|option| option.strip_prefix(key)?.strip_prefix('='));
            let written = written.map(|value| percent_decode_str(value).decode_utf8_lossy().into_owned());
            written.or_else(|| variable(&format!("PG{}", key.to_uppercase())))
        })
        .map_err(invalid)?;

        let mut config: Config = format!("{server}?{}", drivers.join("&"))
            .parse()
            .map_err(|_| invalid("has a port or an option that is not valid"))?;
        if config.get_hosts().is_empty() {
            return Err(invalid("names no host"));
        }
        // As with libpq, a socket on this machine is never encrypted.
        let is_local = config.get_hosts().iter().all(|host| !matches!(host, Host::Tcp(_)));
        let tls = if is_local { Tls::disabled() } else { tls };
        config.ssl_mode(tls.negotiation());
        if let (None, Some(password)) = (config.get_password(), variable("PGPASSWORD")) {
            config.password(password);
        }
        if config.get_application_name().is_none() {
            config.application_name("project-state");
        }
        let patience = config.get_connect_timeout().map_or(DEFAULT_PATIENCE, |it| LONGEST_PATIENCE.min(*it));
        config.connect_timeout(patience);
        Ok(Self { config, tls })
    }

    /// How long the server may stay silent.
    pub(crate) fn patience(&self) -> Duration {
        self.config.get_connect_timeout().copied().unwrap_or(DEFAULT_PATIENCE)
    }
}

fn invalid(cause: &str) -> Error {
    let next_step = "write it as postgres://USER:PASSWORD@HOST:PORT/DATABASE?sslmode=verify-full, or name a folder";
    Error::new(Code::SettingInvalid, format!("the store's address {cause}"), next_step)
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ports = self.config.get_ports();
        let server = |(index, host): (usize, &Host)| {
            let port = ports.get(index).or(ports.first()).unwrap_or(&DEFAULT_PORT);
            match host {
                Host::Tcp(name) if name.contains(':') => format!("[{name}]:{port}"),
                Host::Tcp(name) => format!("{name}:{port}"),
                Host::Unix(folder) => format!("{}:{port}", folder.to_string_lossy().replace('/', "%2F")),
            }
        };
        let servers: Vec<_> = self.config.get_hosts().iter().enumerate().map(server).collect();
        write!(f, "postgres://{}/{}", servers.join(","), self.config.get_dbname().unwrap_or_default())
    }
}

impl fmt::Debug for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(test)]
mod tests {
    use tokio_postgres::config::SslMode;

    use super::*;

    fn parse(url: &str) -> Result<Address> {
        Address::parse(url, |_| None)
    }

    #[test]
    fn an_address_prints_without_its_secrets() {
        for (url, shown) in [
            ("postgres://me:s%40cret@db/team", "postgres://db:5432/team"),
            ("postgresql://me:s/cret@[::1]:6432/team?sslmode=verify-full\n", "postgres://[::1]:6432/team"),
            ("postgres://a:1,b:2/team?password=secret&user=me", "postgres://a:1,b:2/team"),
            ("postgres:///team?host=/run/postgresql", "postgres://%2Frun%2Fpostgresql:5432/team"),
        ] {
            let address = parse(url).unwrap();
            assert_eq!([address.to_string(), format!("{address:?}")], [shown; 2]);
        }
    }

    #[test]
    fn a_misspelt_address_is_never_a_folder_and_never_quoted() {
        for url in [
            "postgres://me:x@secret@db/team",
            "postgres://me:x?secret@db/team",
            "postgres://me:secret/team",
            "postgres://db/team?password=x@secret",
            "postgres://db/team?password=x&secret=1",
            "postgres://db/team?sslmode=secret",
            "postgres://me:secret@/team",
            "postgres:/me:secret@db/team",
            "'postgres://me:secret@db/team'",
            "mysql://me:secret@db/team",
            "me:secret@db/team",
            "host=db password=secret",
        ] {
            assert!(Address::is_meant(url), "{url}");
            assert!(!parse(url).unwrap_err().in_full().contains("secret"), "{url}");
        }
        assert!(["../postgres", "/home/me@work/store", "a:b"].iter().all(|path| !Address::is_meant(path)));
    }

    #[test]
    fn libpqs_variables_fill_in_what_the_address_leaves_out() {
        let variable = |name: &str| match name {
            "PGPASSWORD" => Some("aside".into()),
            "PGSSLMODE" => Some("verify-full".into()),
            _ => None,
        };
        let read = |url| Address::parse(url, variable).unwrap().config;
        let (bare, whole) = (read("postgres://me@db"), read("postgres://me:own@db?sslmode=disable"));
        assert_eq!((bare.get_password(), bare.get_ssl_mode()), (Some(&b"aside"[..]), SslMode::Require));
        assert_eq!((whole.get_password(), whole.get_ssl_mode()), (Some(&b"own"[..]), SslMode::Disable));
    }
}

//! A database's address. Its password leaves this module only on the way to the server.

use std::fmt;
use std::time::Duration;

use percent_encoding::percent_decode_str;
use project_state_base::{Code, Error, Result};
use tokio_postgres::Config;
use tokio_postgres::config::{Host, LoadBalanceHosts, SslMode};

use crate::tls::Tls;

const SCHEMES: [&str; 2] = ["postgres://", "postgresql://"];
const DEFAULT_PORT: u16 = 5432;
const DEFAULT_PATIENCE: Duration = Duration::from_secs(5);
const LONGEST_PATIENCE: Duration = Duration::from_secs(3600);

/// Where a database is and how to get in. It prints without its password and its options.
#[derive(Clone)]
pub struct Address {
    /// One for each host, as they are written; at least one.
    servers: Vec<Config>,
    pub(crate) tls: Tls,
}

impl Address {
    /// Whether `text` was meant as a database's address, however it is misspelt, and not as a path.
    pub fn is_meant(text: &str) -> bool {
        let text = text.to_ascii_lowercase();
        let marks = ["://", "postgres:", "postgresql:", "postgres//", "postgresql//", "host=", "dbname=", "password="];
        let start = text.split('/').next().unwrap_or_default();
        let has_port = start.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_ok());
        let has_user = start.contains('@') || text.split_once(':').is_some_and(|(_, rest)| rest.contains('@'));
        // CI settings can leave a variable unexpanded.
        has_port || has_user || start.starts_with('$') || marks.iter().any(|mark| text.contains(mark))
    }

    /// Reads a URL as libpq does. `variable` gives the `PG…` variables that stand in for what it leaves out.
    ///
    /// No error quotes any of `url`: where it does not parse, nobody knows which part is the password.
    pub fn parse(url: &str, variable: impl Fn(&str) -> Option<String>) -> Result<Self> {
        let url = url.trim();
        let url = SCHEMES.iter().find_map(|scheme| url.strip_prefix(scheme));
        let url = url.ok_or_else(|| invalid("does not start with postgres://"))?;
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

        // The driver would wait for ever on a host that accepts and then is silent, so each is tried alone.
        let (credentials, place) = server.split_at(server.find('@').map_or(0, |at| at + 1));
        let (hosts, database) = place.split_at(place.find('/').unwrap_or(place.len()));
        let url = |host| format!("postgres://{credentials}{host}{database}?{}", drivers.join("&"));
        let servers = hosts.split(',').map(|host| configure(&url(host), &tls, &variable)).collect::<Result<_>>()?;
        Ok(Self { servers, tls })
    }

    /// The servers, in the order in which to try them.
    pub(crate) fn attempts(&self) -> Vec<&Config> {
        let mut servers = Vec::from_iter(&self.servers);
        if servers.iter().any(|server| server.get_load_balance_hosts() == LoadBalanceHosts::Random) {
            fastrand::shuffle(&mut servers);
        }
        servers
    }

    /// How long the server may stay silent.
    pub(crate) fn patience(&self) -> Duration {
        self.servers.first().and_then(Config::get_connect_timeout).copied().unwrap_or(DEFAULT_PATIENCE)
    }
}

fn configure(url: &str, tls: &Tls, variable: impl Fn(&str) -> Option<String>) -> Result<Config> {
    let mut config: Config = url.parse().map_err(|_| invalid("has a port or an option that is not valid"))?;
    let names =
        config.get_hosts().iter().filter_map(|host| if let Host::Tcp(name) = host { Some(&**name) } else { None });
    // These are printed, so a password that a wrong separator has put into one of them must stop here.
    if names.chain(config.get_dbname()).any(|name| name.contains('='))
        || config.get_user().is_some_and(|user| user.contains([':', '=']))
    {
        return Err(invalid("has a `=` or a `:` in a name; options start with `?`"));
    }
    match config.get_hosts() {
        [] => return Err(invalid("names no host")),
        // As with libpq, a socket on this machine is never encrypted.
        [Host::Unix(_)] => config.ssl_mode(SslMode::Disable),
        _ => config.ssl_mode(tls.negotiation()),
    };
    if let (None, Some(password)) = (config.get_password(), variable("PGPASSWORD")) {
        config.password(password);
    }
    if config.get_application_name().is_none() {
        config.application_name("project-state");
    }
    config.connect_timeout(config.get_connect_timeout().map_or(DEFAULT_PATIENCE, |it| LONGEST_PATIENCE.min(*it)));
    Ok(config)
}

fn invalid(cause: &str) -> Error {
    let next_step =
        "write it as postgres://USER:PASSWORD@HOST:PORT/DATABASE?sslmode=verify-full, or a folder as ./NAME";
    Error::new(Code::SettingInvalid, format!("the store's address {cause}"), next_step)
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let server = |config: &Config| {
            let port = config.get_ports().first().unwrap_or(&DEFAULT_PORT);
            config.get_hosts().first().map(|host| match host {
                Host::Tcp(name) if name.contains(':') => format!("[{name}]:{port}"),
                Host::Tcp(name) => format!("{name}:{port}"),
                Host::Unix(folder) => format!("{}:{port}", folder.to_string_lossy().replace('/', "%2F")),
            })
        };
        let database = self.servers.first().and_then(Config::get_dbname).unwrap_or_default();
        write!(f, "postgres://{}/{database}", Vec::from_iter(self.servers.iter().filter_map(server)).join(","))
    }
}

impl fmt::Debug for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(test)]
mod tests {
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
            "postgres://me@db/team&password=secret",
            "postgres://me@db&password=secret",
            "postgres://me%3Asecret@db/team",
            "db:5432/team",
            "me@db/team",
            "${DATABASE_URL}",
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
    fn hosts_are_tried_as_written_unless_the_load_is_to_be_balanced() {
        fastrand::seed(1);
        let orders = |url| {
            let ports = |address: Address| Vec::from_iter(address.attempts().iter().map(|it| it.get_ports()[0]));
            Vec::from_iter(std::collections::BTreeSet::from_iter((0..40).map(|_| ports(parse(url).unwrap()))))
        };
        assert_eq!(orders("postgres://a:1,b:2/team"), [[1, 2]]);
        assert_eq!(orders("postgres://a:1,b:2/team?load_balance_hosts=random"), [[1, 2], [2, 1]]);
    }

    #[test]
    fn libpqs_variables_fill_in_what_the_address_leaves_out() {
        let variable = |name: &str| match name {
            "PGPASSWORD" => Some("aside".into()),
            "PGSSLMODE" => Some("verify-full".into()),
            _ => None,
        };
        let read = |url| Address::parse(url, variable).unwrap().servers.remove(0);
        let (bare, whole) = (read("postgres://me@db"), read("postgres://me:own@db?sslmode=disable"));
        assert_eq!((bare.get_password(), bare.get_ssl_mode()), (Some(&b"aside"[..]), SslMode::Require));
        assert_eq!((whole.get_password(), whole.get_ssl_mode()), (Some(&b"own"[..]), SslMode::Disable));
    }
}

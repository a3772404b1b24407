//! A database's address. Its password leaves this module only on the way to the server.

use std::fmt;
use std::time::Duration;

use project_state_base::Result;
use tokio_postgres::Config;
use tokio_postgres::config::{Host, LoadBalanceHosts};

use crate::options::Options;
use crate::servers::{self, DEFAULT_TIMEOUT};
use crate::target::{self, Passes, Target};
use crate::tls::Tls;

/// Where a database is and how to get in. It prints without its password and its options.
#[derive(Clone)]
pub struct Address {
    /// One for each host, as they are written; at least one.
    servers: Vec<Config>,
    passes: Passes,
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
    /// An option that cannot be honoured is refused by name. No error quotes a value: where `url` does not
    /// parse, nobody knows which part is the password.
    pub fn parse(url: &str, variable: impl Fn(&str) -> Option<String>) -> Result<Self> {
        let options = Options::read(url, variable)?;
        let tls = Tls::from_options(&options)?;
        Ok(Self { servers: servers::configure(&options, &tls)?, passes: target::passes(&options)?, tls })
    }

    /// The servers in the order in which to try them, each with what it must be.
    pub(crate) fn attempts(&self) -> Vec<(&Config, Option<Target>)> {
        let mut servers = Vec::from_iter(&self.servers);
        if servers.iter().any(|server| server.get_load_balance_hosts() == LoadBalanceHosts::Random) {
            fastrand::shuffle(&mut servers);
        }
        self.passes.iter().flat_map(|target| servers.iter().map(|server| (*server, *target))).collect()
    }

    pub(crate) fn has_password(&self) -> bool {
        self.servers.iter().any(|server| server.get_password().is_some())
    }

    /// How long the server may stay silent.
    pub(crate) fn timeout(&self) -> Duration {
        self.servers.first().and_then(Config::get_connect_timeout).copied().unwrap_or(DEFAULT_TIMEOUT)
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let server = |config: &Config| {
            let port = config.get_ports().first()?;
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
    use tokio_postgres::config::SslMode;

    use super::*;
    use crate::keywords::{KEYWORDS, Support};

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
            "postgres://db/team?password=x&secret",
            "postgres://db/team?password=x&%73ecret=1",
            "postgres://db/team?sslpassword=x&secret=1",
            "postgres://db/team?password:secret=1",
            "postgres://db/team?sslmode=secret",
            "postgres://db/team?gssencmode=secret",
            "postgres://[secret/team",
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
            let ports = |address: Address| Vec::from_iter(address.attempts().iter().map(|(it, _)| it.get_ports()[0]));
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

    #[test]
    fn hosts_and_ports_pair_up_as_in_libpq() {
        let variable = |name: &str| match name {
            "PGHOST" => Some("aside".into()),
            "PGPORT" => Some("7".into()),
            _ => None,
        };
        for (url, servers) in [
            ("postgres://", "aside:7"),
            ("postgres://:1", "aside:1"),
            ("postgres://a", "a:7"),
            ("postgres://a,b:2", "a:5432,b:2"),
            ("postgres://a:1?host=b,c", "b:1,c:1"),
            ("postgres://a:1?port=", "a:5432"),
            ("postgres://?host=&hostaddr=::1", "[::1]:7"),
        ] {
            assert_eq!(Address::parse(url, variable).unwrap().to_string(), format!("postgres://{servers}/"));
        }
        for url in ["postgres://a,b?port=1,2,3", "postgres://a,b?hostaddr=::1", "postgres://a,", "postgres://a:65536"] {
            assert!(parse(url).is_err(), "{url}");
        }
    }

    #[test]
    fn only_a_real_socket_is_let_off_tls() {
        let mode = |url| parse(url).unwrap().servers[0].get_ssl_mode();
        assert_eq!(mode("postgres://%2Frun?sslmode=require"), SslMode::Disable);
        assert_eq!(mode("postgres://%2Frun?sslmode=require&hostaddr=192.0.2.1"), SslMode::Require);
    }

    #[test]
    fn socket_options_reach_the_driver() {
        for count in ["keepalives_count", "keepalives_retries"] {
            let url = format!("postgres://db?{count}=3&keepalives_idle=4&keepalives_interval=5&tcp_user_timeout=6");
            let config = parse(&url).unwrap().servers.remove(0);
            assert_eq!((config.get_keepalives(), config.get_keepalives_retries()), (true, Some(3)));
            assert_eq!(config.get_keepalives_idle(), Duration::from_secs(4));
            assert_eq!(config.get_keepalives_interval(), Some(Duration::from_secs(5)));
            assert_eq!(config.get_tcp_user_timeout(), Some(&Duration::from_millis(6)));
        }
    }

    #[test]
    fn what_is_not_supported_is_refused_by_name_wherever_it_is_set() {
        for keyword in KEYWORDS.iter().filter(|keyword| !matches!(keyword.support, Support::Full)) {
            let refusal = parse(&format!("postgres://db?{}=secret", keyword.name)).unwrap_err().in_full();
            assert!(refusal.contains(keyword.name) && !refusal.contains("secret"), "{refusal}");
            if let Some(variable) = keyword.variable {
                let set = |name: &str| (name == variable).then(|| "secret".into());
                assert!(Address::parse("postgres://db", set).unwrap_err().message.contains(variable));
            }
        }
    }
}

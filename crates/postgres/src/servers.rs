//! Turns the options into the driver's configuration, one for each host.
//!
//! The driver would wait for ever on a host that accepts and then is silent, so each is tried alone.

use std::net::IpAddr;
use std::time::Duration;

use project_state_base::Result;
use tokio_postgres::Config;
use tokio_postgres::config::{ChannelBinding, LoadBalanceHosts, SslMode};

use crate::options::Options;
use crate::tls::Tls;
use crate::url::invalid;

const DEFAULT_PORT: u16 = 5432;
pub(crate) const DEFAULT_TIMEOUT: Duration = Duration::from_secs(5);
const LONGEST_TIMEOUT: Duration = Duration::from_secs(3600);

/// At least one, each with one host and one port.
pub(crate) fn configure(options: &Options, tls: &Tls) -> Result<Vec<Config>> {
    let has = |name, marks: &[char]| options.text(name).is_some_and(|text| text.contains(marks));
    // These are printed, so a password that a wrong separator has put into one of them must stop here.
    let is_misread = |host: &&str| !host.starts_with('/') && host.contains('=');
    if options.list("host").iter().any(is_misread) || has("dbname", &['=']) || has("user", &[':', '=']) {
        return Err(invalid("has a `=` or a `:` in a name; options start with `?`"));
    }
    let mut shared = session(options)?;
    set_timeouts(&mut shared, options)?;
    shared.ssl_mode(tls.driver_mode()).ssl_negotiation(tls.negotiation);

    let (hosts, addresses, ports) = (options.list("host"), options.list("hostaddr"), options.list("port"));
    let count = hosts.len().max(addresses.len()).max(1);
    if !hosts.is_empty() && !addresses.is_empty() && hosts.len() != addresses.len() {
        return Err(options.refusal("hostaddr", "must have one address for each host"));
    }
    if ports.len() > 1 && ports.len() != count {
        return Err(options.refusal("port", "must have one port, or one for each host"));
    }
    let server = |index: usize| {
        let [host, address] = [&hosts, &addresses].map(|list| list.get(index).copied().unwrap_or_default());
        let port = ports.get(index).or(ports.first()).copied().unwrap_or_default();
        at_host(shared.clone(), options, host, address, port)
    };
    (0..count).map(server).collect()
}

/// Any of `host`, `address` and `port` can be empty.
fn at_host(mut config: Config, options: &Options, host: &str, address: &str, port: &str) -> Result<Config> {
    let port = if port.is_empty() { Ok(DEFAULT_PORT) } else { port.trim().parse() };
    config.port(port.map_err(|_| options.refusal("port", "is not a number up to 65535"))?);
    let is_socket = host.starts_with('/');
    if !address.is_empty() {
        let number: IpAddr = address.parse().map_err(|_| options.refusal("hostaddr", "is not an IP address"))?;
        // TLS needs a name, and this connection goes over the network even if `host` is a folder.
        config.hostaddr(number).host(if host.is_empty() || is_socket { address } else { host });
    } else if host.is_empty() {
        return Err(invalid("names no host"));
    } else if is_socket {
        // As with libpq, a socket on this machine is never encrypted.
        config.host(host).ssl_mode(SslMode::Disable);
    } else {
        config.host(host);
    }
    Ok(config)
}

fn session(options: &Options) -> Result<Config> {
    let mut config = Config::new();
    if let Some(user) = options.text("user") {
        config.user(user);
    }
    if let Some(password) = options.bytes("password") {
        config.password(password);
    }
    if let Some(database) = options.text("dbname") {
        config.dbname(database);
    }
    if let Some(server_options) = options.text("options") {
        config.options(server_options);
    }
    let application = options.text("application_name").or(options.text("fallback_application_name"));
    config.application_name(application.unwrap_or("project-state"));

    let bindings = [
        ("disable", ChannelBinding::Disable),
        ("prefer", ChannelBinding::Prefer),
        ("require", ChannelBinding::Require),
    ];
    config.channel_binding(options.choice("channel_binding", &bindings)?.unwrap_or(ChannelBinding::Prefer));
    let orders = [("disable", LoadBalanceHosts::Disable), ("random", LoadBalanceHosts::Random)];
    config.load_balance_hosts(options.choice("load_balance_hosts", &orders)?.unwrap_or(LoadBalanceHosts::Disable));
    Ok(config)
}

fn set_timeouts(config: &mut Config, options: &Options) -> Result<()> {
    // Zero and less stand for the default.
    let positive = |name| -> Result<Option<u64>> {
        Ok(options.number::<i64>(name)?.filter(|number| *number > 0).map(i64::unsigned_abs))
    };
    let timeout = positive("connect_timeout")?.map_or(DEFAULT_TIMEOUT, Duration::from_secs);
    config.connect_timeout(timeout.min(LONGEST_TIMEOUT));
    config.keepalives(options.number::<i64>("keepalives")? != Some(0));
    if let Some(milliseconds) = positive("tcp_user_timeout")? {
        config.tcp_user_timeout(Duration::from_millis(milliseconds));
    }
    if let Some(seconds) = positive("keepalives_idle")? {
        config.keepalives_idle(Duration::from_secs(seconds));
    }
    if let Some(seconds) = positive("keepalives_interval")? {
        config.keepalives_interval(Duration::from_secs(seconds));
    }
    if let Some(count) = positive("keepalives_count")? {
        config.keepalives_retries(count.try_into().unwrap_or(u32::MAX));
    }
    Ok(())
}

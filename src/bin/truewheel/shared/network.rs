//! Root certificates, proxies and logins, from where pip and curl take them.

use super::setup_error::SetupError;
use super::variable::variable;
use netrc::Netrc;
use std::path::Path;
use truewheel::Network;

/// `SSL_CERT_FILE` and `SSL_CERT_DIR` stand in for the system's roots, and these add to them.
const BUNDLE_VARIABLES: [&str; 2] = ["PIP_CERT", "REQUESTS_CA_BUNDLE"];

pub(super) fn from_environment() -> Result<Network, SetupError> {
    let mut network = Network::new().roots(rustls_native_certs::load_native_certs().certs);
    for bundle in BUNDLE_VARIABLES.into_iter().filter_map(variable) {
        let loaded = rustls_native_certs::load_certs_from_paths(Some(Path::new(&bundle)), None);
        network = network.roots(loaded.certs);
    }

    let in_either_case = |name: &str| variable(name).or_else(|| variable(&name.to_uppercase()));
    let proxy = |name| in_either_case(name).or_else(|| in_either_case("all_proxy"));
    if let Some(url) = proxy("http_proxy") {
        network = network.proxy_for_http(url);
    }
    if let Some(url) = proxy("https_proxy") {
        network = network.proxy_for_https(url);
    }
    if let Some(hosts) = in_either_case("no_proxy") {
        network = network.no_proxy(hosts);
    }
    with_netrc(network)
}

fn with_netrc(mut network: Network) -> Result<Network, SetupError> {
    let Some(path) = Netrc::get_file() else {
        return Ok(network);
    };
    // The parser's message could quote a password.
    let Ok(netrc) = Netrc::from_file(&path) else {
        let path = path.display();
        return Err(SetupError::Usage(format!(
            "{path}: this cannot be read as a netrc file"
        )));
    };
    // A lock can name any host, and `default` would give it a login.
    for (host, entry) in netrc.hosts.iter().filter(|(host, _)| *host != "default") {
        network = network.login(host, &entry.login, &entry.password);
    }
    Ok(network)
}

//! Root certificates, proxies and credentials, from where pip and curl take them.

use crate::environment::variable;
use netrc::Netrc;
use std::path::Path;
use truewheel::Network;

/// `SSL_CERT_FILE` and `SSL_CERT_DIR` stand in for the system's roots, and these variables add to them.
const BUNDLE_VARIABLES: [&str; 2] = ["PIP_CERT", "REQUESTS_CA_BUNDLE"];

/// Also returns a note for the user, if a netrc file is ignored.
pub(super) fn from_environment() -> (Network, Option<String>) {
    let mut network = Network::new().roots(rustls_native_certs::load_native_certs().certs);
    for bundle in BUNDLE_VARIABLES.into_iter().filter_map(variable) {
        network = with_bundle(network, &bundle);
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

/// Adds the certificates of a PEM file.
pub(super) fn with_bundle(network: Network, path: &str) -> Network {
    network.roots(rustls_native_certs::load_certs_from_paths(Some(Path::new(path)), None).certs)
}

/// Adds netrc credentials. As in pip, an unparsable file is ignored: mail programs add their own keywords.
fn with_netrc(mut network: Network) -> (Network, Option<String>) {
    let Some(path) = Netrc::get_file() else {
        return (network, None);
    };
    let Ok(netrc) = Netrc::from_file(&path) else {
        let path = path.display();
        let note =
            format!("{path} cannot be read as a netrc file, so its credentials are not used");
        return (network, Some(note));
    };
    // The `default` entry is skipped: it would send credentials to any host that a lock names.
    for (host, entry) in netrc.hosts.iter().filter(|(host, _)| *host != "default") {
        network = network.netrc_credentials(host, &entry.login, &entry.password);
    }
    (network, None)
}

//! Writes the entries of a uv.lock.

use super::server::Server;
use super::{Built, sha256};
use truewheel::WheelName;

pub const INDEX: &str = "https://index.test/simple";

/// An entry of uv.lock for the wheels of one release.
pub fn entry(wheels: &[&Built], needs: &[&str]) -> String {
    let name: WheelName = wheels[0].file_name.parse().unwrap();
    let files = wheels.iter().map(|it| {
        format!(
            "{{url = 'https://files.test/{}', hash = 'sha256:{}'}},",
            it.file_name,
            sha256(it)
        )
    });
    let needs = needs.iter().map(|name| format!("{{name = '{name}'}},"));
    format!(
        "[[package]]\nname = '{}'\nversion = '{}'\nsource = {{registry = '{INDEX}'}}\ndependencies = [{}]\nwheels = [{}]\n",
        name.name(),
        name.version(),
        String::from_iter(needs),
        String::from_iter(files)
    )
}

/// A uv.lock with one wheel on this server.
pub fn lock_text_on(server: &Server, wheel: &Built) -> String {
    lock_of_release_on(server, &[wheel])
}

/// A uv.lock with the wheels of one release on this server.
pub fn lock_of_release_on(server: &Server, wheels: &[&Built]) -> String {
    let entry = entry(wheels, &[])
        .replace(INDEX, &server.index())
        .replace("https://files.test/", &server.url(""));
    format!("version = 1\n{entry}")
}

//! Taking indexes and logins from the user's pip and uv. Scripts stand in for both; tests/network
//! runs the real ones.

use crate::expect;
use crate::fetch::truewheel;
use crate::scratch;
use crate::support::put;
use crate::support::server::Server;
use crate::support::{release, sha256};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

/// A program that prints `config` for `config list`, and else a help with its default index.
fn install(home: &Path, name: &str, config: &str, default_index: &str) {
    let script = format!(
        "#!/bin/sh\ncase $1 in\nconfig) printf '%s\\n' \"{config}\";;\n\
         *) echo '-i, --index-url <url> Base URL (default {default_index}). More.';;\nesac\n"
    );
    let path = put(home, &format!("bin/{name}"), script);
    std::fs::set_permissions(path, PermissionsExt::from_mode(0o755)).unwrap();
}

fn command(home: &Path, arguments: &str) -> Command {
    let mut command = truewheel(home, arguments);
    command.env("PATH", home.join("bin"));
    command
}

fn with_login(server: &Server) -> String {
    server.index().replace("//", "//me:key@")
}

#[test]
fn the_indexes_of_pip_are_asked_directly() {
    let (default, own, extra) = (
        Server::of([&release("1")]),
        Server::of([&release("2")]),
        Server::of([&release("3")]),
    );
    own.state().login = Some("me:key");
    let home = scratch();
    let latest = || command(home.path(), "verify demo@latest");
    let configure = |config: &str| install(home.path(), "pip", config, &default.index());

    configure("");
    expect(
        &mut latest(),
        0,
        &format!(
            "demo-1-py3-none-any.whl from the index at {}",
            default.origin
        ),
    );
    let both = format!(
        "install.index-url='{}'\nglobal.index-url='{}'",
        with_login(&own),
        extra.index()
    );
    configure(&both);
    expect(&mut latest(), 0, "demo-2-");
    expect(latest().env("PIP_INDEX_URL", default.index()), 0, "demo-1-");
    expect(
        latest().env("PIP_EXTRA_INDEX_URL", extra.index()),
        0,
        "demo-3-",
    );
    configure(&format!(
        "global.extra-index-url='\\n{}\\n{}'",
        extra.index(),
        with_login(&own)
    ));
    expect(&mut latest(), 0, "demo-3-");
    expect(latest().args(["--index-url", &own.index()]), 0, "demo-2-");
    expect(latest().arg("--offline"), 0, "demo-3-");

    // Either installer may be the one that is run.
    configure("");
    let both = [
        ("UV_INDEX_URL", default.index()),
        ("PIP_EXTRA_INDEX_URL", extra.index()),
    ];
    expect(latest().envs(both), 0, "demo-3-");
    expect(latest().env("UV_INDEX", extra.index()), 0, "demo-3-");
}

#[test]
fn without_a_pip_the_indexes_of_uv_are_asked() {
    let (default, own) = (Server::of([&release("2")]), Server::of([&release("1")]));
    let home = scratch();
    install(home.path(), "uv", "", &default.index());
    let latest = || command(home.path(), "verify demo@latest");
    let index = format!(
        "[[index]]\r\nname = 'our-own'\r\nurl = '{}'\r\n",
        own.index()
    );
    put(home.path(), "uv.toml", &index);
    expect(&mut latest(), 0, "demo-2-");

    own.state().login = Some("me:key");
    put(home.path(), ".config/uv/uv.toml", &index);
    expect(&mut latest(), 2, "requires credentials");
    let login = [
        ("UV_INDEX_OUR_OWN_USERNAME", "me"),
        ("UV_INDEX_OUR_OWN_PASSWORD", "key"),
    ];
    expect(latest().envs(login), 0, "demo-1-");
    put(home.path(), ".config/uv/uv.toml", "[[index]");
    expect(&mut latest(), 2, "cannot be read as uv's settings");
}

#[test]
fn a_locks_own_urls_get_the_logins_of_pip_and_uv_only_for_their_origin() {
    let wheels = ["1", "2"].map(release);
    let (own, other, home) = (Server::of(&wheels), Server::of(&wheels), scratch());
    let lock = |name: &str, server: &Server, version: usize| {
        let wheel = &wheels[version - 1];
        let text = format!(
            "version = 1\n[[package]]\nname = 'demo'\nversion = '{version}'\nsource = {{registry = '{}'}}\n\
             wheels = [{{url = '{}', hash = 'sha256:{}'}}]\n",
            server.index(),
            server.url(&wheel.file_name),
            sha256(wheel)
        );
        put(home.path(), name, text);
    };
    let name_index = |server: &Server| {
        let text = format!(
            "[[tool.uv.index]]\nname = 'own'\nurl = '{}'\n",
            server.index()
        );
        put(home.path(), "pyproject.toml", text);
    };
    let review = |new: &str| {
        let _ = std::fs::remove_dir_all(home.path().join("cache"));
        let mut command = command(home.path(), &format!("review old {new} --fail-on yanked"));
        command.envs([
            ("UV_INDEX_OWN_USERNAME", "me"),
            ("UV_INDEX_OWN_PASSWORD", "key"),
        ]);
        command
    };
    for server in [&own, &other] {
        server.state().login = Some("me:key");
    }
    lock("old", &own, 1);
    lock("new", &own, 2);
    lock("moved", &other, 2);
    expect(&mut review("new"), 2, "requires credentials");
    name_index(&own);
    expect(&mut review("new"), 0, "1 → 2");

    // A pull request gives the name to its own server.
    name_index(&other);
    let config = format!("global.extra-index-url='{}'", with_login(&own));
    install(home.path(), "pip", &config, &own.index());
    expect(&mut review("moved"), 2, "requires credentials");
    assert!(other.state().log.iter().all(|(_, has_login)| !has_login));
    expect(&mut review("new"), 0, "1 → 2");
}

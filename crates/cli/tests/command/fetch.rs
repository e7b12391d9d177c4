//! Names and URLs on the command line, and the pip that it asks.

use crate::scratch;
use crate::support::put;
use crate::support::server::Server;
use crate::support::{release, tagged};
use crate::{expect, run};
use std::path::Path;
use std::process::Command;

const FILE: &str = "demo-1.0-py3-none-any.whl";

/// In a folder of its own, with no way to any index but one that the test names.
pub(super) fn truewheel(folder: &Path, arguments: &str) -> Command {
    let mut command = crate::truewheel(arguments);
    command
        .env_clear()
        .current_dir(folder)
        .env("HOME", folder)
        .env("TRUEWHEEL_CACHE_DIR", "cache");
    // Windows has no sockets without it.
    command.envs(std::env::var_os("SYSTEMROOT").map(|folder| ("SYSTEMROOT", folder)));
    command
}

#[test]
fn a_name_is_fetched_only_with_a_version_and_if_it_is_no_path() {
    let (server, home) = (Server::of(&["1.0", "1.1"].map(release)), scratch());
    let command = |arguments: &str| {
        truewheel(
            home.path(),
            &format!("{arguments} --index-url {}", server.index()),
        )
    };
    release("1.0").write(&home.path().join("demo==7"));
    put(home.path(), "list", "demo==1.0\n");
    expect(&mut command("verify demo"), 2, "demo");
    expect(&mut command("verify demo==7"), 0, "passed");
    expect(&mut command("verify --files-from list"), 2, "demo==1.0");
    expect(&mut command("verify demo==1.x"), 2, "not a valid version");
    assert!(server.state().log.is_empty() && !home.path().join("cache").exists());

    expect(
        &mut command("verify demo==1.0"),
        0,
        &format!("fetched: {FILE} from the index at {}\n", server.origin),
    );
    expect(&mut command("verify demo==3 demo==1.0"), 2, "1 passed");
    expect(
        &mut command(&format!("inspect {}", server.url(FILE))),
        0,
        "by URL from",
    );
    expect(&mut command("check demo@latest --no-strict"), 0, "demo-1.1");
    expect(&mut command("diff demo==1.0 demo@latest"), 0, "1.0 → 1.1");
    expect(
        &mut command("diff demo==1.0 demo==1.1 --offline"),
        0,
        "from the cache",
    );
    expect(&mut truewheel(home.path(), "cache dir"), 0, "cache\n");
    expect(&mut truewheel(home.path(), "cache clean"), 0, "removed");
    expect(
        &mut command("diff demo==1.0 demo==1.1 --offline"),
        2,
        "without `--offline`",
    );
}

#[test]
fn the_other_side_of_a_diff_chooses_the_wheel() {
    let tag = "cp311-cp311-win_amd64";
    let (server, home) = (Server::of(&[release("1.0"), tagged("1.0", tag)]), scratch());
    tagged("1.1", tag).write(&home.path().join("dist"));
    expect(
        truewheel(home.path(), "diff demo@latest dist").env("UV_INDEX_URL", server.index()),
        0,
        tag,
    );
}

#[test]
fn the_index_and_its_login_come_from_the_environment() {
    let (server, home) = (Server::of([&release("1.0")]), scratch());
    server.state().login = Some("me:s3cret");
    let verify = || truewheel(home.path(), "verify demo==1.0 --format json");
    let with_login = server.index().replace("//", "//me:s3cret@");
    for name in [
        "TRUEWHEEL_INDEX_URL",
        "UV_DEFAULT_INDEX",
        "UV_INDEX_URL",
        "PIP_INDEX_URL",
    ] {
        let (status, output) = run(verify().env(name, &with_login));
        assert!(
            status == 0 && !output.contains("s3cret"),
            "{name}: {output}"
        );
    }
    expect(
        verify().env("UV_DEFAULT_INDEX", format!("ours={with_login}")),
        0,
        "passed",
    );
    for mistyped in [
        "verify http://me:s3cret@127.0.0.1/demo.zip",
        "verify htp://me:s3cret@127.0.0.1/demo-1-py3-none-any.whl",
        "verify demo@http://me:s3cret@127.0.0.1/demo.zip",
        "verify demo==1.0 --index-url me:s3cret@127.0.0.1/simple",
        "verify demo==1.0 --index-url http://me:s3cret#@127.0.0.1/simple",
        "verify demo==1.0 --index-url ftp://me:s3cret@127.0.0.1",
    ] {
        let (status, output) = run(&mut truewheel(home.path(), mistyped));
        assert!(status == 2 && !output.contains("s3cret"), "{output}");
    }

    let netrc = put(home.path(), "netrc", "default login me password s3cret\r\n");
    let with_netrc = |status, words| {
        expect(
            verify()
                .env("PIP_INDEX_URL", server.index())
                .env("NETRC", &netrc),
            status,
            words,
        )
    };
    with_netrc(2, "requires credentials");
    put(
        home.path(),
        "netrc",
        "machine 127.0.0.1\r\n login me\r\n password s3cret\r\n",
    );
    with_netrc(0, "passed");
    server.state().login = None;
    put(
        home.path(),
        "netrc",
        "machine mail.test login me password s3cret port 587\n",
    );
    with_netrc(0, "cannot be read as a netrc file");
    expect(&mut verify(), 2, "`--index-url`");
}

#[cfg(unix)]
#[test]
fn no_pip_of_the_audited_environment_or_the_current_folder_is_run() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let home = scratch();
    let script = |path: &str, interpreter: &Path, mark: &str| {
        let text = format!(
            "#!{}\necho \"$PWD $PYTHONPATH $*\" > {}\n",
            interpreter.display(),
            home.path().join(mark).display()
        );
        let path = put(home.path(), path, text);
        std::fs::set_permissions(&path, PermissionsExt::from_mode(0o755)).unwrap();
        path
    };
    let shell = Path::new("/bin/sh");
    let site = "env/lib/python3.12/site-packages";
    release("1.0").unpack(&home.path().join(site));
    let planted = script("env/bin/pip", shell, "planted");
    symlink(shell, home.path().join("env/bin/python")).unwrap();
    script("pip", shell, "planted");
    script("led/pip", &home.path().join("env/bin/python"), "planted");
    std::fs::create_dir(home.path().join("linked")).unwrap();
    symlink(planted, home.path().join("linked/pip")).unwrap();
    script("trusted/pip", shell, "trusted.txt");

    script("shims/pip", shell, "planted");

    let folders = ["env/bin", "shims", "led", "linked", "trusted"]
        .map(|name| home.path().join(name).display().to_string());
    for audited in ["env", site] {
        let mut audit = truewheel(home.path(), &format!("audit {audited} --fetch"));
        run(audit
            .env("PATH", format!(".:{}", folders.join(":")))
            .env("PYTHONPATH", site));
        assert!(!home.path().join("planted").exists());
        let call = std::fs::read_to_string(home.path().join("trusted.txt")).unwrap();
        assert!(
            call.contains("--only-binary=:all:") && call.contains("-- demo(==1.0)"),
            "{call}"
        );
        assert!(
            !call.contains(site) && !call.starts_with(home.path().to_str().unwrap()),
            "{call}"
        );
    }
}

#[cfg(unix)]
#[test]
fn a_signal_ends_a_download_without_a_verdict_or_a_partial_file() {
    use crate::support::server::Fault;
    use std::process::Stdio;
    let server = Server::of([&release("1.0")]);
    server.fail(FILE, [Fault::Stall]);
    let home = scratch();
    let mut command = truewheel(home.path(), &format!("verify {}", server.url(FILE)));
    let mut child = command
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    while crate::support::server::stored(&home).is_empty() && child.try_wait().unwrap().is_none() {
        std::thread::yield_now();
    }
    let kill = format!("kill {}", child.id());
    Command::new("sh").args(["-c", &kill]).status().unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stdout), (Some(2), Vec::new()));
    assert!(crate::support::server::stored(&home).is_empty());
}

#[cfg(unix)]
#[test]
fn a_low_limit_on_open_files_fails_no_download() {
    let wheels = Vec::from_iter((0..30).map(|minor| release(&format!("1.{minor}"))));
    let (server, home) = (Server::of(&wheels), scratch());
    let mut command = Command::new("/bin/sh");
    command
        .args(["-c", r#"ulimit -n 20; exec "$@""#, "sh"])
        .args([env!("CARGO_BIN_EXE_truewheel"), "verify", "--jobs=2"])
        .args(wheels.iter().map(|wheel| server.url(&wheel.file_name)))
        .env_clear()
        .env("TRUEWHEEL_CACHE_DIR", home.path());
    expect(&mut command, 0, "30 wheels");
}

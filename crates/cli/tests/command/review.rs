//! The command: finding the lock, git, and exit statuses.

use crate::scratch;
use crate::support::put;
use crate::support::server::{Fault, Server};
use crate::support::{package, plain, sha256};
use crate::{expect, run};
use std::path::Path;
use std::process::Command;

fn git(folder: &Path, arguments: &str) {
    let mut command = Command::new("git");
    command.args([
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.test",
        "-c",
        "commit.gpgsign=false",
    ]);
    assert!(
        command
            .args(arguments.split(' '))
            .current_dir(folder)
            .output()
            .unwrap()
            .status
            .success()
    );
}

#[test]
fn a_lock_is_compared_with_its_past() {
    let hooked = package("demo", "2", "")
        .file("demo.pth", "import demo\n")
        .build();
    let (server, top, cache) = (
        Server::of(&[plain("demo", "1"), hooked]),
        scratch(),
        scratch(),
    );
    let folder = top.path().join("app");
    let review = |arguments: &str| {
        let mut command = crate::truewheel(&format!(
            "review {arguments} --index-url {}",
            server.index()
        ));
        command
            .current_dir(&folder)
            .env("TRUEWHEEL_CACHE_DIR", cache.path())
            .env("no_proxy", "*");
        command
    };
    put(&folder, "pins.txt", "demo==1\n");
    expect(&mut review(""), 2, "there is no uv.lock");
    put(&folder, "requirements.txt", "-r pins.txt\n");
    git(top.path(), "init -q");
    git(top.path(), "commit -q --allow-empty -m empty");
    git(top.path(), "add .");
    git(top.path(), "commit -q -m pins");
    expect(&mut review(""), 0, "No package changes");
    expect(&mut review("--base HEAD~1"), 0, "1, added");

    put(&folder, "pins.txt", "demo==2\n");
    for sides in [
        "",
        "pins.txt",
        "HEAD:app/pins.txt pins.txt",
        "HEAD:./requirements.txt requirements.txt",
    ] {
        expect(&mut review(sides), 0, "1 → 2");
    }
    expect(&mut review("--fail-on breaking"), 0, "demo.pth");
    expect(
        &mut review("--fail-on risk --format markdown"),
        1,
        "failed on: startup-hook-added in demo",
    );
    expect(
        &mut review("--fail-on risk --max-source-size 1"),
        1,
        "startup-hook-added",
    );
    expect(
        &mut review("--max-download 100 --cache-dir fresh --format json"),
        2,
        "--max-download",
    );
    expect(&mut review("--base absent"), 2, "is not a revision");
    expect(&mut review("HEAD:absent.txt pins.txt"), 2, "no such file");
    expect(
        &mut review("--base=--output=written"),
        2,
        "is not a valid git revision",
    );
    assert!(!folder.join("written").exists());

    put(cache.path(), "outside.txt", "");
    let outside = Path::new("../..")
        .join(cache.path().file_name().unwrap())
        .join("outside.txt");
    expect(
        review("").arg(outside),
        2,
        "not in the git repository of the current directory",
    );
    expect(
        &mut review("--base HEAD~1"),
        0,
        "HEAD~1 has no requirements.txt",
    );

    #[cfg(unix)]
    std::os::unix::fs::symlink("pins.txt", folder.join("linked.txt")).unwrap();
    let vendor = |version| {
        let wheel = plain("lib", version);
        put(
            &folder,
            "vendored.txt",
            format!("./vendor/{}\n", wheel.file_name),
        );
        wheel.write(&folder.join("vendor"))
    };
    let old_wheel = vendor("1");
    git(top.path(), "add .");
    git(top.path(), "commit -q -m more");
    #[cfg(unix)]
    expect(&mut review("linked.txt"), 0, "No package changes");
    expect(&mut review("vendored.txt"), 0, "No package changes");
    let with_hook = package("lib", "1", "").file("lib.pth", "import lib\n");
    with_hook.build().write(&folder.join("vendor"));
    expect(&mut review("vendored.txt --fail-on risk"), 1, "lib.pth");
    std::fs::remove_file(old_wheel).unwrap();
    vendor("2");
    expect(&mut review("vendored.txt --fail-on any"), 0, "1 → 2");

    put(&folder, "uv.lock", "");
    put(&folder, "poetry.lock", "");
    expect(&mut review(""), 2, "uv.lock and poetry.lock");
}

#[test]
fn a_lock_cannot_have_another_file_quoted() {
    let top = scratch();
    let folder = top.path().join("app");
    put(top.path(), "secret", "token: s3cret\n");
    put(&folder, "old.txt", "");
    let mut locks = vec![put(&folder, "new.txt", "-r ../secret\n")];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("../secret", folder.join("link")).unwrap();
        locks.extend([
            put(&folder, "linking.txt", "-r link\n"),
            folder.join("link"),
        ]);
    }
    for lock in locks {
        let (status, output) = run(crate::truewheel("review old.txt")
            .arg(lock)
            .current_dir(&folder));
        assert!(
            status == 2 && output.contains("lock file's directory") && !output.contains("s3cret"),
            "{output}"
        );
    }
}

fn review_offline(folder: &Path) -> Command {
    let mut command = crate::truewheel("review --offline --cache-dir cache --fail-on risk");
    command.current_dir(folder).env("PIP_NO_INDEX", "1");
    command
}

/// Commits a project whose code breaks with `lib` 2. Returns the text of its lock with that upgrade.
fn commit_project(top: &Path, folder: &str) -> String {
    let project = top.join(folder);
    package("lib", "1", "gone = 1\n")
        .build()
        .write(&project.join("wheels"));
    plain("lib", "2").write(&project.join("wheels"));
    put(&project, "main.py", "from lib import gone\n");
    let pins = "--no-index\n--find-links wheels\nlib==1\n";
    put(&project, "requirements.txt", pins);
    git(top, "init -q");
    git(top, "add .");
    git(top, "commit -q -m pins");
    pins.replace('1', "2")
}

fn expect_of_gate(folder: &Path, arguments: &[&str], status: i32, words: &str) {
    let mut command = review_offline(folder);
    expect(
        command.arg("--fail-on=breaking").args(arguments),
        status,
        words,
    );
}

#[test]
fn a_renamed_lock_is_compared_with_its_earlier_self() {
    let top = scratch();
    let upgraded = commit_project(top.path(), "app");
    let moved = top.path().join("moved é");
    std::fs::rename(top.path().join("app"), &moved).unwrap();
    git(top.path(), "add -A");
    expect_of_gate(
        &moved,
        &[],
        0,
        "its ../app/requirements.txt is the old lock file",
    );
    put(&moved, "requirements.txt", upgraded);
    git(top.path(), "add -A");
    expect_of_gate(&moved, &[], 1, "main.py:1 imports `lib.gone`");
}

#[test]
fn a_new_main_lock_is_compared_with_the_one_that_it_replaces() {
    let top = scratch();
    let upgraded = commit_project(top.path(), ".");
    put(top.path(), "extra.txt", upgraded);
    expect_of_gate(
        top.path(),
        &["extra.txt"],
        0,
        "every package is new, so broken lines cannot be found",
    );

    let wheel = plain("lib", "2");
    let pylock = format!(
        "lock-version='1.0'\n[[packages]]\nname='lib'\nwheels=[{{path='wheels/{}',hashes.sha256='{}'}}]",
        wheel.file_name,
        sha256(&wheel)
    );
    put(top.path(), "data/pylock.toml", pylock);
    git(top.path(), "add data");
    git(top.path(), "commit -q -m data");
    git(top.path(), "mv data/pylock.toml pylock.toml");
    for arguments in [&[][..], &["pylock.toml"]] {
        expect_of_gate(top.path(), arguments, 1, "main.py:1 imports `lib.gone`");
    }

    // An export does not take the place of the main lock.
    git(top.path(), "rm -q --cached requirements.txt");
    git(top.path(), "commit -q -m pylock");
    expect_of_gate(top.path(), &["requirements.txt"], 0, "count as added");
}

#[test]
fn a_lock_in_another_repository_does_not_count_as_new() {
    let top = scratch();
    let inner = top.path().join("inner");
    let upgraded = commit_project(&inner, ".");
    put(&inner, "requirements.txt", upgraded);
    let advice = "run the review in the lock file's directory";
    expect_of_gate(top.path(), &["inner/requirements.txt"], 2, advice);
    git(top.path(), "init -q");
    git(top.path(), "commit -q --allow-empty -m empty");
    expect_of_gate(top.path(), &["inner/requirements.txt"], 2, advice);
    expect_of_gate(&inner, &[], 1, "main.py:1 imports `lib.gone`");
}

#[test]
fn a_folder_of_links_is_read_as_the_base_had_it() {
    let top = scratch();
    let (folder, wheels) = (top.path().join("app"), top.path().join("app/wheels"));
    let pin = |version| {
        let text = format!("--no-index\n-f wheels\nlib=={version}\n");
        put(&folder, "requirements.txt", text);
    };
    pin("1");
    let old = plain("lib", "1").write(&wheels);
    git(top.path(), "init -q");
    git(top.path(), "add .");
    git(top.path(), "commit -q -m wheels");
    expect(&mut review_offline(&folder), 0, "No package changes");

    let with_hook = package("lib", "1+x", "").file("lib.pth", "import lib\n");
    let rival = with_hook.build().write(&wheels);
    expect(&mut review_offline(&folder), 1, "lib.pth");

    for path in [old, rival] {
        std::fs::remove_file(path).unwrap();
    }
    pin("2");
    plain("lib", "2").write(&wheels);
    expect(&mut review_offline(&folder), 0, "1 → 2");
}

#[test]
fn a_pointer_of_git_lfs_is_no_sign_of_tampering() {
    let top = scratch();
    let folder = top.path();
    let (old, new) = (plain("lib", "1"), plain("lib", "2"));
    let lock = |wheel: &crate::support::Built| {
        let line = format!("./{} --hash=sha256:{}\n", wheel.file_name, sha256(wheel));
        put(folder, "requirements.txt", line);
    };
    let digest = sha256(&old);
    let pointer = format!("version https://git-lfs.test/spec/v1\noid sha256:{digest}\nsize 1\n");
    put(folder, &old.file_name, pointer);
    lock(&old);
    git(folder, "init -q");
    git(folder, "add .");
    git(folder, "commit -q -m pointer");
    lock(&new);
    new.write(folder);

    let (status, output) = run(&mut review_offline(folder));
    assert!(
        status == 2 && output.contains("Git LFS pointer"),
        "{output}"
    );
    assert!(!output.contains("integrity-failed"), "{output}");
    let in_tree = old.write(folder);
    expect(&mut review_offline(folder), 0, "1 → 2");
    std::fs::remove_file(in_tree).unwrap();
    let object = format!(
        ".git/lfs/objects/{}/{}/{digest}",
        &digest[..2],
        &digest[2..4]
    );
    put(folder, &object, old.bytes());
    expect(&mut review_offline(folder), 0, "1 → 2");
}

#[test]
fn an_index_that_fails_does_not_pass_a_gate_on_yanking() {
    let (old, new, folder) = (plain("demo", "1"), plain("demo", "2"), scratch());
    let server = Server::of([&old, &new]);
    server.fail("demo", vec![Fault::RetryAfter("3600"); 20]);
    put(
        folder.path(),
        "old",
        crate::support::uv_lock::lock_text_on(&server, &old),
    );
    put(
        folder.path(),
        "new",
        crate::support::uv_lock::lock_text_on(&server, &new),
    );
    for (gate, status) in [("yanked", 2), ("risk", 2), ("any", 2), ("breaking", 0)] {
        let mut command = crate::truewheel(&format!("review old new --fail-on {gate}"));
        command
            .current_dir(folder.path())
            .env("TRUEWHEEL_CACHE_DIR", "cache")
            .env("PATH", "")
            .env("no_proxy", "*");
        expect(
            &mut command,
            status,
            "yanked status was not checked for 1 package",
        );
    }
}

#[test]
fn a_local_file_cannot_change_unseen_behind_a_lock_that_stays() {
    let sound = plain("lib", "1");
    let hooked = |version| {
        package("lib", version, "")
            .file("lib.pth", "import lib\n")
            .build()
    };
    let link = |path: &str| format!("<a href='{path}'>").into_bytes();
    let (own, rival) = (format!("wheels/{}", sound.file_name), hooked("1+x"));
    let swapped = (own.as_str(), hooked("1").bytes());
    let to_rival = link(&format!("../other/{}", rival.file_name));
    for (options, (path, bytes), words) in [
        (
            "--no-index\n-f wheels",
            ("wheels/lib-1+x.tar.gz", Vec::new()),
            "wheel-missing",
        ),
        (
            "--no-index\n-f wheels",
            ("wheels/more.html", to_rival),
            "lib.pth",
        ),
        ("--no-index\n-f links.html", swapped.clone(), "lib.pth"),
        ("-i ./simple", swapped, "lib.pth"),
        (
            "--no-index\n-f sdists",
            ("sdists/lib-1.tar.gz", b"other".to_vec()),
            "same-version-changed",
        ),
    ] {
        let top = scratch();
        let folder = top.path();
        put(folder, "requirements.txt", format!("{options}\nlib==1\n"));
        put(folder, &own, sound.bytes());
        rival.write(&folder.join("other"));
        put(folder, "sdists/lib-1.tar.gz", "sdist");
        put(folder, "links.html", link(&own));
        put(
            folder,
            "simple/lib/index.html",
            link(&format!("../../{own}")),
        );
        git(folder, "init -q");
        git(folder, "add .");
        git(folder, "commit -q -m files");
        let (status, output) = run(&mut review_offline(folder));
        assert!(
            status == 0 && !output.contains("would not be detected"),
            "{options}: {output}"
        );
        put(folder, path, bytes);
        expect(&mut review_offline(folder), 1, words);
    }
}

#[test]
fn the_command_in_the_comment_accepts_its_alert() {
    let hooked = package("demo", "2", "")
        .file("demo.pth", "import demo\n")
        .build();
    let (top, lock) = (scratch(), "my app/requirements.txt");
    let pin = |wheel: &crate::support::Built| {
        wheel.write(&top.path().join("my app"));
        put(top.path(), lock, format!("./{}\n", wheel.file_name));
    };
    std::fs::create_dir(top.path().join("my app")).unwrap();
    let review = |arguments: &[&str]| {
        let mut command =
            crate::truewheel("review --offline --fail-on startup-hook-added --format markdown");
        command
            .args(arguments)
            .current_dir(&top)
            .env("TRUEWHEEL_CACHE_DIR", top.path().join(".git/cache"));
        command
    };
    pin(&plain("demo", "1"));
    for arguments in ["init -q", "add .", "commit -q -m old"] {
        git(top.path(), arguments);
    }
    pin(&hooked);

    let (status, comment) = run(&mut review(&[lock, "--base", "HEAD"]));
    let command = comment
        .split('`')
        .find(|it| it.contains("--accept demo:startup-hook-added"))
        .expect(&comment);
    let words = shlex::split(command).unwrap();
    assert_eq!(
        (status, &words[..3]),
        (1, &["truewheel", "review", lock].map(String::from)[..])
    );
    let arguments = Vec::from_iter(words[2..].iter().map(String::as_str));
    expect(&mut review(&arguments), 0, "1 alert is accepted in my app");
    expect(
        &mut review(&[lock]),
        0,
        "newly accepted by this change: `why it is fine`",
    );

    for arguments in [
        "add my?app/truewheel-accepted.toml",
        "commit -q -m accepted",
    ] {
        git(top.path(), arguments);
    }
    expect(&mut review(&[lock]), 0, "- accepted: `why it is fine`");
    expect(&mut review(&[lock, "--accept", "demo"]), 2, "--reason");
    expect(
        &mut review(&[lock, "--accept", "demo", "--reason", " "]),
        2,
        "a reason is required",
    );
    expect(
        &mut review(&["my app", "my app", "--accept", "demo", "--reason", "x"]),
        2,
        "--accepted FILE",
    );
    put(
        top.path(),
        "my app/truewheel-accepted.toml",
        "version = 1\n[broken",
    );
    expect(&mut review(&[lock]), 2, "truewheel-accepted.toml, line 2");
}

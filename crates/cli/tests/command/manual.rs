//! Runs the commands in the manual's `console` blocks, and compares their output with what the page shows.
//! `UPDATE_FILES=1 cargo test` writes the output into the pages.

use crate::support::put;
use crate::{WORKSPACE, run, scratch};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const PROMPT: &str = "$ ";
const END_OF_OUTPUT: &str = "\u{1}";

enum Part<'a> {
    Text(&'a str),
    Command(&'a str),
}

/// The lines of a page, without the output of its commands.
fn parts(page: &str) -> Vec<Part<'_>> {
    let mut parts = Vec::new();
    let mut is_in_block = false;
    for line in page.lines() {
        is_in_block &= line != "```";
        if !is_in_block {
            parts.push(Part::Text(line));
        } else if let Some(command) = line.strip_prefix(PROMPT) {
            parts.push(Part::Command(command));
        }
        is_in_block |= line == "```console";
    }
    parts
}

/// Runs the commands in one shell, in a folder that has only a copy of the fixtures.
fn outputs(commands: &[&str]) -> Vec<String> {
    let folder = scratch();
    let work = folder.path().join("work");
    for entry in walkdir::WalkDir::new(Path::new(WORKSPACE).join("fixtures")) {
        let path = entry.unwrap().into_path();
        if let Ok(content) = fs::read(&path) {
            put(
                &work,
                path.strip_prefix(WORKSPACE).unwrap().to_str().unwrap(),
                content,
            );
        }
    }
    let mut script = "exec 2>&1\n".to_owned();
    for command in commands {
        // The status is kept, so that the next command can show it.
        script += &format!("{command}\nstatus=$?; printf {END_OF_OUTPUT}; (exit $status)\n");
    }
    let binaries = Path::new(env!("CARGO_BIN_EXE_truewheel")).parent().unwrap();
    let mut shell = Command::new("sh");
    shell.args(["-c", &script]).current_dir(&work).env_clear();
    shell.env(
        "PATH",
        format!("{}:{}", binaries.display(), env::var("PATH").unwrap()),
    );
    shell.env("TRUEWHEEL_CACHE_DIR", folder.path().join("cache"));
    shell.env("TRUEWHEEL_INDEX_URL", "http://127.0.0.1:9/simple");
    let git_settings = "[user]\nname = test\nemail = test@localhost\n";
    shell.env(
        "GIT_CONFIG_GLOBAL",
        put(folder.path(), "gitconfig", git_settings),
    );
    shell.env("GIT_CONFIG_NOSYSTEM", "1");
    let (_, output) = run(&mut shell);
    output
        .split_terminator(END_OF_OUTPUT)
        .map(str::to_owned)
        .collect()
}

fn with_real_output(page: &str) -> String {
    let parts = parts(page);
    let commands = Vec::from_iter(parts.iter().filter_map(|part| match part {
        Part::Command(command) => Some(*command),
        Part::Text(_) => None,
    }));
    let mut outputs = outputs(&commands).into_iter();
    let lines = parts.iter().map(|part| match part {
        Part::Text(line) => format!("{line}\n"),
        Part::Command(command) => format!("{PROMPT}{command}\n{}", outputs.next().unwrap()),
    });
    lines.collect()
}

#[test]
fn every_page_shows_what_its_commands_print() {
    let docs = fs::read_dir(Path::new(WORKSPACE).join("docs")).unwrap();
    let mut paths: Vec<PathBuf> = docs.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|it| it == "md"));
    paths.push(Path::new(WORKSPACE).join("README.md"));
    for path in paths {
        let page = fs::read_to_string(&path).unwrap();
        let real = with_real_output(&page);
        if real != page && env::var_os("UPDATE_FILES").is_some() {
            fs::write(&path, real).unwrap();
        } else {
            assert!(real == page, "{} should be:\n{real}", path.display());
        }
    }
}

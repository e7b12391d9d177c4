//! What is read from a project's page, and what is not kept of it.

use super::{FILE, fetcher, get, get_locked, release};
use crate::support::server::{Fault, Server};
use serde_json::json;
use truewheel::{ErrorKind, Fetched, Result};

const JSON: &str = "application/vnd.pypi.simple.v1+json";

fn from_page(kind: &'static str, page: String, request: &str) -> Result<Fetched> {
    let server = Server::of(&["1.0", "1.0+x"].map(release));
    server.fail("demo", [Fault::Body(kind, page.into())]);
    let (fetcher, cache) = fetcher(&server);
    match request {
        "demo@latest" => get(&fetcher, request),
        _ => get_locked(&fetcher, cache.path(), request),
    }
}

fn link(file_name: &str, attributes: &str) -> String {
    format!("<a href='/files/{file_name}' {attributes}>")
}

#[test]
fn only_the_links_of_the_release_count_toward_the_limit() {
    let older = (0..5000).map(|minor| link(&format!("demo-0.{minor}-py3-none-any.whl"), ""));
    let page = String::from_iter(older) + &link(FILE, "");
    for request in ["demo==1.0", "demo@latest"] {
        let fetched = from_page("text/html", page.clone(), request).unwrap();
        assert_eq!(fetched.file_name().as_str(), FILE);

        let long_url = link(&format!("{}/{FILE}", "x".repeat(1 << 20)), "");
        for flood in [link(FILE, "").repeat(2001), long_url.repeat(3)] {
            let error = from_page("text/html", flood, request).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::LimitExceeded);
        }
    }
}

#[test]
fn a_quarantined_project_is_told_in_both_forms() {
    let file = json!({"filename": FILE, "url": format!("/files/{FILE}"), "yanked": null});
    for is_listed in [false, true] {
        let files = Vec::from_iter(is_listed.then_some(&file));
        let status = json!({"status": "quarantined"});
        let json =
            json!({"files": files, "project-status": status, "meta": {"api-version": "1.4"}});
        let html = "<meta name='pypi:project-status' content='quarantined'>".to_owned()
            + &link(FILE, "").repeat(files.len());
        for (kind, page) in [(JSON, json.to_string()), ("text/html", html)] {
            match from_page(kind, page, "demo==1.0") {
                Ok(fetched) => {
                    assert!(is_listed && fetched.yanked().unwrap().contains("quarantined"))
                }
                Err(error) => assert!(
                    !is_listed && error.kind() == ErrorKind::Withdrawn,
                    "{error}"
                ),
            }
        }
    }
}

#[test]
fn a_file_that_an_installer_passes_over_is_not_taken() {
    let local = release("1.0+x").file_name;
    for attributes in ["data-requires-python='&gt;=4'", "data-yanked"] {
        let page = link(FILE, "") + &link(&local, attributes);
        let fetched = from_page("text/html", page, "demo==1.0").unwrap();
        assert_eq!(fetched.file_name().as_str(), FILE, "{attributes}");
    }
    let page = link(FILE, "") + &link("demo-1.0+x.tar.gz", "");
    let error = from_page("text/html", page, "demo==1.0").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::OnlySdist);
}

#[test]
fn json_of_another_shape_is_no_page() {
    let file = format!(r#"{{"filename": "{FILE}", "url": "/files/{FILE}""#);
    for rest in [
        r#""name": "demo""#.to_owned(),
        format!(r#""files": [{file}}}], "files": []"#),
        format!(r#""files": [{file}, "yanked": []}}]"#),
        format!(r#""files": [{file}, "hashes": []}}]"#),
    ] {
        let page = format!(r#"{{"meta": {{"api-version": "1.0"}}, {rest}}}"#);
        let error = from_page(JSON, page, "demo==1.0").unwrap_err();
        assert!(
            error.to_string().contains("not a valid project page"),
            "{error}"
        );
    }
}

//! Who published a release, by the provenance that its index gives.

use super::{lock, markdown, outcome};
use crate::scratch;
use crate::support::server::{Fault, Server};
use crate::support::tagged;
use tempfile::TempDir;
use truewheel::diff::AlertKind;
use truewheel::{Cache, Fetcher, Network, Outcome, Review, Reviewer};

const TAGS: [&str; 2] = ["py3-none-any", "cp311-cp311-win_amd64"];

/// The repositories are those of the two old wheels, and then of the two new ones. An empty one has no provenance.
fn server(repositories: [&'static str; 4]) -> Server {
    let wheels = Vec::from_iter(
        ["1", "2"]
            .iter()
            .flat_map(|version| TAGS.map(|tag| tagged(version, tag))),
    );
    let server = Server::of(&wheels);
    let names = wheels.iter().map(|it| it.file_name.clone());
    server.state().publishers = names
        .zip(repositories)
        .filter(|it| !it.1.is_empty())
        .collect();
    server
}

fn review(server: &Server, cache: &TempDir, is_offline: bool) -> Review {
    let fetcher = Fetcher::new(Cache::new(cache.path())).network(Network::new().retries(0));
    let reviewer =
        Reviewer::new().provider(fetcher.index(&server.index()).unwrap().offline(is_offline));
    reviewer.review(&lock("demo==1"), &lock("demo==2")).unwrap()
}

#[test]
fn a_file_from_someone_else_is_an_alert() {
    for (repositories, expected) in [
        (["a/x", "a/x", "A/X", "a/x"], None),
        (["", "", "a/x", "a/x"], None),
        (["a/x", "", "a/x", ""], None),
        (
            ["a/x", "a/x", "", ""],
            Some(
                "(and 1 more file) has no provenance, but the old release was published by `GitHub a/x`",
            ),
        ),
        (
            ["a/x", "a/x", "a/x", ""],
            Some("demo-2-cp311-cp311-win_amd64.whl has no provenance"),
        ),
        (
            ["a/x", "", "", "a/x"],
            Some("demo-2-py3-none-any.whl has no provenance"),
        ),
        (
            ["a/x", "a/x", "a/x", "b/x"],
            Some("was published by `GitHub b/x`"),
        ),
    ] {
        for has_only_html in [false, true] {
            let (server, cache) = (server(repositories), scratch());
            server.state().has_only_html = has_only_html;
            for is_offline in [false, true] {
                let review = review(&server, &cache, is_offline);
                let alert = review
                    .alerts()
                    .find(|it| it.kind() == AlertKind::PublisherChanged);
                assert_eq!(alert.is_some(), expected.is_some(), "{repositories:?}");
                assert!(
                    alert
                        .zip(expected)
                        .is_none_or(|(alert, words)| alert.message().contains(words)),
                    "{alert:?}"
                );
            }
        }
    }
}

#[test]
fn the_publisher_is_shown_as_text_and_read_once() {
    let (server, cache) = (server(["a|<b>`"; 4]), scratch());
    assert!(markdown(&review(&server, &cache, false)).contains("| `` GitHub a¦<b>` `` |"));
    server.state().log.clear();
    let again = review(&server, &cache, false);
    assert_eq!(again.packages()[0].publishers()[0].identity(), "a|<b>`");
    assert!(
        server
            .state()
            .log
            .iter()
            .all(|(path, _)| path.starts_with("/simple/"))
    );
}

#[test]
fn provenance_that_cannot_be_read_passes_no_gate_on_it() {
    let json = |text: &str| Fault::Body("application/json", text.into());
    for (fault, words) in [
        (Fault::Status(404), "returned 404"),
        (Fault::Cut, "closed the connection"),
        (json("{"), "PEP 740"),
        (
            json(r#"{"version": 2, "attestation_bundles": []}"#),
            "PEP 740",
        ),
        (json(&" ".repeat(2 << 20)), "larger than the limit of 1"),
    ] {
        let (server, cache) = (server(["a/x"; 4]), scratch());
        server.fail("demo-2-py3-none-any.whl.json", [fault]);
        let failed = review(&server, &cache, false);
        let error = failed.packages()[0]
            .publisher_error()
            .expect(words)
            .to_string();
        assert!(error.contains(words), "{error}");
        assert_eq!(
            (outcome(&failed, "risk"), outcome(&failed, "yanked")),
            (Outcome::Incomplete, Outcome::Passed)
        );
        assert!(markdown(&failed).starts_with("## 1 package whose publisher is not checked"));
        assert_eq!(
            outcome(&review(&server, &cache, false), "risk"),
            Outcome::Passed
        );
    }
}

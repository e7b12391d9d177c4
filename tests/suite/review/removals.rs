//! Removals that nothing uses, and those that are only moves.

use super::{facts, of_folders, package};
use crate::scratch;
use crate::support::{Project, put};
use truewheel::render::{self, Options};
use truewheel::{AlertGroup, Gate, Outcome, Review, Reviewer};

const COMMAND: &str = "[console_scripts]\ntool = part:main\n";

fn with_part(project: Project) -> Project {
    let project = project.file("part/__init__.py", "def main(): pass");
    project
        .file("part/page.html", "")
        .info("entry_points.txt", COMMAND)
}

fn searched(own_code: &str) -> Review {
    let code = scratch();
    put(code.path(), "app.py", own_code);
    let old = with_part(package("big", "1", "def used(): pass\ndef unused(): pass")).build();
    let new = package("big", "2", "").build();
    of_folders(&[old], &[new], &Reviewer::new().code(code.path()))
}

fn text(review: &Review, options: Options) -> String {
    let mut out = Vec::new();
    render::review_text(&mut out, review, &options).unwrap();
    String::from_utf8(out).unwrap()
}

#[test]
fn after_a_search_removals_are_info_and_their_ids_still_fail_a_gate() {
    let review = searched("import big");
    assert_eq!(
        facts(&review),
        ["big 1 2 upgraded compared api-removed content-removed script-removed"]
    );
    assert!(
        review
            .alerts()
            .all(|alert| alert.group() == AlertGroup::Info)
    );
    let outcome = |id: &str| {
        Gate::new([id.parse().unwrap()])
            .check_review(&review)
            .outcome()
    };
    assert_eq!(
        ["breaking", "api-removed", "info"].map(outcome),
        [Outcome::Passed, Outcome::Failed, Outcome::Failed]
    );
    let verdict = "No risk or breaking alert in 1 package; your code is not affected\n";
    assert!(text(&review, Options::new()).starts_with(verdict));
}

#[test]
fn unused_removals_are_one_number_until_they_are_asked_for() {
    let review = searched("from big import used");
    let unused = review.packages()[0].unused_changes().map(|it| it.name());
    assert_eq!(Vec::from_iter(unused), ["big.unused", "part"]);
    let [brief, verbose] = [false, true].map(|it| text(&review, Options::new().verbose(it)));
    assert!(
        brief.starts_with("Your code breaks at 1 place with big 2\n"),
        "{brief}"
    );
    assert!(brief.contains("4 unused removals"), "{brief}");
    for listed in ["big.unused", "`tool`", "page.html"] {
        assert!(
            !brief.contains(listed) && verbose.contains(listed),
            "{verbose}"
        );
    }
}

#[test]
fn what_moves_to_another_package_is_not_removed() {
    let old = [with_part(package("big", "1", "")).build()];
    let new = [
        package("big", "2", ""),
        with_part(package("small", "1", "")),
    ]
    .map(Project::build);
    assert_eq!(
        facts(&of_folders(&old, &new, &Reviewer::new()))[0],
        "big 1 2 upgraded compared"
    );
}

//! The limits on a diff, inputs that are small but costly, and runs that end early.

use crate::deltas::{compare, later, listing};
use crate::folding::{qualified, regenerated_wheels};
use crate::hunks::assert_hunks_apply;
use crate::support::{Project, demo};
use crate::written;
use truewheel::diff::{FileDelta, Hunk, LineKind, diff_text};
use truewheel::render::{self, Options};
use truewheel::{
    CancellationToken, Delta, Differ, Error, ErrorKind, Limit, Limits, Verifier, Wheel,
};

fn differ(limit: Limit, value: u64) -> Differ {
    Differ::new().verifier(Verifier::new().limits(Limits::new().with(limit, value)))
}

fn wheel(project: Project) -> Wheel {
    project.build().wheel()
}

fn past_limits(delta: &Delta) -> Vec<(&str, Limit)> {
    let files = delta.files().iter();
    files
        .filter_map(|file| Some((file.path(), file.limit()?)))
        .collect()
}

#[test]
fn a_file_with_too_many_lines_is_compared_by_digest_and_every_view_says_so() {
    let old = wheel(demo());
    let new = later().file("fits", "a\n".repeat(20));
    let new = wheel(new.file("long", "b\n".repeat(20) + "b"));
    let delta = differ(Limit::TextLines, 20).diff(&old, &new).unwrap();
    assert_eq!(past_limits(&delta), [("long", Limit::TextLines)]);

    let json = written(|out| render::delta_json(out, &delta));
    assert!(json.contains(r#""comparison":"too-large","limit":"text-lines""#));
    for view in [
        render::delta_text,
        render::delta_markdown,
        render::delta_html,
    ] {
        let plain = written(|out| view(out, &delta, &Options::new()));
        assert!(plain.contains("past the text-lines limit") && !plain.contains("--max"));
        let for_a_shell = written(|out| view(out, &delta, &Options::new().command_line(true)));
        assert!(for_a_shell.contains("past --max-text-lines"));
    }
}

#[test]
fn a_listing_names_the_limit_that_a_file_is_past() {
    let (old, new) = (wheel(demo()), wheel(later().file("big", "b".repeat(501))));
    let text = |options: &Options| {
        String::from_utf8(listing(&differ(Limit::TextSize, 500), &old, &new, options)).unwrap()
    };
    assert!(text(&Options::new()).contains("past the text-size limit"));
    assert!(text(&Options::new().command_line(true)).contains("past --max-text-size"));
}

#[test]
fn the_largest_files_are_left_out_of_a_full_diff_whatever_the_threads() {
    let texts = (1..=6).map(|size| (format!("f{}", 7 - size), "x".repeat(size * 10_000)));
    let old = wheel(demo());
    let new = wheel(later().files(texts));
    let limits = Limits::new().with(Limit::DiffSize, 110_000);
    for jobs in [1, 2, 7] {
        let differ = Differ::new().verifier(Verifier::new().limits(limits).jobs(jobs));
        for hunks in [true, false] {
            let delta = differ.clone().hunks(hunks).diff(&old, &new).unwrap();
            let expected = [("f1", Limit::DiffSize), ("f2", Limit::DiffSize)];
            assert_eq!(past_limits(&delta), expected);
            let text = written(|out| render::delta_markdown(out, &delta, &Options::new()));
            assert!(text.contains("; 2 past a limit, so compared by digest"));
        }
    }
}

#[test]
fn only_hunks_count_for_the_size_of_a_diff() {
    let text = |last: &str| "a line\n".repeat(10_000) + last;
    let old = wheel(demo().file("f", text("old")));
    let new = wheel(later().file("f", text("new")));
    let delta = differ(Limit::DiffSize, 5_000).diff(&old, &new).unwrap();
    assert_eq!(past_limits(&delta), []);
}

#[test]
fn streams_lose_nothing_to_the_limits_on_lines_and_size() {
    let [old, new] = regenerated_wheels(|_, text| qualified(&text));
    let whole = Differ::new().fold(false).diff(&old, &new).unwrap();
    assert!(whole.changed_lines() > 0);
    for limit in [Limit::TextLines, Limit::DiffSize] {
        let differ = differ(limit, 1);
        let stream = differ.stream(&old, &new).unwrap();
        assert_eq!(stream.new_report().version(), whole.new_report().version());
        let files = Vec::from_iter(stream.files().map(Result::unwrap));
        assert_eq!(files, whole.files());
    }
}

#[test]
fn a_delta_without_hunks_has_the_same_summaries() {
    let [old, new] =
        regenerated_wheels(|number, text| qualified(&text) + &"a\n".repeat(number % 2));
    let whole = truewheel::diff(&old, &new).unwrap();
    let lean = Differ::new().hunks(false).diff(&old, &new).unwrap();
    let has_hunks = |file: &FileDelta| file.hunks().len() + file.remaining_hunks().len() > 0;
    assert!(lean.folded_lines() > 0 && !lean.files().iter().any(has_hunks));

    let options = Options::new().summary(true);
    for view in [
        render::delta_text,
        render::delta_markdown,
        render::delta_html,
        |out: &mut dyn std::io::Write, delta: &Delta, _: &Options| render::delta_json(out, delta),
    ] {
        assert_eq!(
            written(|out| view(out, &lean, &options)),
            written(|out| view(out, &whole, &options))
        );
    }
}

/// Lines that are `a` or `b` at random, with a unique one after every thousand.
fn coin_tosses(mut state: u64, count: usize) -> Vec<u8> {
    let mut text = Vec::new();
    for number in 0..count {
        state = state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        text.extend(if state >> 63 == 0 { b"a\n" } else { b"b\n" });
        if number % 1000 == 0 {
            text.extend(format!("{number}\n").bytes());
        }
    }
    text
}

#[test]
fn texts_that_are_too_costly_for_git_s_search_get_hunks_that_apply() {
    let old = coin_tosses(1, 300_000);
    let new = coin_tosses(2, 300_000);
    let hunks = diff_text(&old, &new);
    assert_hunks_apply(&hunks, &old, &new);
    let mut lines = hunks.iter().flat_map(Hunk::lines);
    assert!(lines.any(|line| line.kind() == LineKind::Context && line.text() == b"150000\n"));
}

/// Sliding each change to where git puts it is quadratic, so it must be given up when there are many.
/// The comment that is inserted at the top shows whether it was: only sliding makes the insertion
/// start at the first `/*`.
#[test]
fn an_insertion_after_every_line_is_not_slid_in_quadratic_time() {
    let is_slid = |insertions: usize| {
        let old = "/*\n * old\n */\n".to_owned() + &"a\n".repeat(insertions);
        let new = "/*\n * new\n */\n\n/*\n * old\n */\n".to_owned() + &"a\nb\n".repeat(insertions);
        let hunks = diff_text(old.as_bytes(), new.as_bytes());
        assert_hunks_apply(&hunks, old.as_bytes(), new.as_bytes());
        hunks[0].lines().next().unwrap().kind() == LineKind::Added
    };
    assert!(is_slid(1_000));
    assert!(!is_slid(60_000));
}

#[test]
fn millions_of_lines_are_compared_at_their_ends() {
    let text = |middle: &str| format!("{0}{middle}{0}end", "\n".repeat(1_000_001));
    let hunks = diff_text(text("old a\n").as_bytes(), text("new a\nb\n").as_bytes());
    assert_eq!(hunks.len(), 1);
    assert_eq!(hunks[0].header(), "@@ -999999,7 +999999,8 @@");
}

#[test]
fn a_workflow_command_is_broken_also_where_a_huge_line_is_split() {
    // Lines are escaped in parts of a mebibyte.
    for before in [(1 << 20) - 2, (1 << 20) - 1] {
        let line = "x".repeat(before) + "##[error]";
        let delta = compare(demo(), later().file("f", line));
        let text = written(|out| render::delta_text(out, &delta, &Options::new()));
        assert!(text.contains(r"x##\[error]"));
    }
}

#[test]
fn a_stream_ends_with_an_error_once_it_is_cancelled() {
    let [old, new] = regenerated_wheels(|_, text| qualified(&text));
    let token = CancellationToken::new();
    let differ = Differ::new().verifier(Verifier::new().cancellation(token.clone()));
    let stream = differ.stream(&old, &new).unwrap();
    token.cancel();

    let results: Vec<_> = stream.files().collect();
    assert!(matches!(&results[..], [Err(error)] if error.kind() == ErrorKind::Cancelled));
    let failure = render::stream_patch(&mut Vec::new(), &stream, &Options::new()).unwrap_err();
    assert_eq!(
        failure.downcast::<Error>().unwrap().kind(),
        ErrorKind::Cancelled
    );
    assert_eq!(
        differ.diff(&old, &new).unwrap_err().kind(),
        ErrorKind::Cancelled
    );
}

/// A reader that cancels a token at its n-th read.
struct Cancelling {
    bytes: std::io::Cursor<Vec<u8>>,
    reads_left: usize,
    token: CancellationToken,
}

impl std::io::Read for Cancelling {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        if self.reads_left == 0 {
            self.token.cancel();
        }
        self.reads_left = self.reads_left.saturating_sub(1);
        self.bytes.read(buffer)
    }
}

impl std::io::Seek for Cancelling {
    fn seek(&mut self, to: std::io::SeekFrom) -> std::io::Result<u64> {
        self.bytes.seek(to)
    }
}

#[test]
fn a_diff_that_is_cancelled_at_any_read_gives_no_partial_result() {
    let old = wheel(demo().file("f", "a\n"));
    let new = later().file("f", "b\n").build();
    for reads_left in 0.. {
        let token = CancellationToken::new();
        let reader = Cancelling {
            bytes: std::io::Cursor::new(new.bytes()),
            reads_left,
            token: token.clone(),
        };
        let new = Wheel::from_reader(&new.file_name, reader).unwrap();
        let verifier = Verifier::new().jobs(1).cancellation(token.clone());
        let result = Differ::new().verifier(verifier).diff(&old, &new);
        if !token.is_cancelled() {
            assert!(reads_left > 5 && result.unwrap().changed_lines() == 2);
            return;
        }
        assert_eq!(result.unwrap_err().kind(), ErrorKind::Cancelled);
    }
}

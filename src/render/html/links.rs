//! The element ids of files and lines: `f3` for a file, `f3R12` for a line of its new side, and `f3L10` for a removed
//! line.

use super::markup::Html;
use crate::diff::{Delta, Hunk, Line, Location, RepeatedEdit, Side};
use crate::render::delta::words;
use crate::render::options::Options;
use std::collections::{BTreeSet, HashMap};

/// A line on the page, identified by its file's index, its side and its number.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Place {
    file: usize,
    side: Side,
    line: usize,
}

impl Place {
    fn of(file: usize, line: &Line<'_>) -> Self {
        let (side, line) = line.place();
        Self { file, side, line }
    }

    fn id(self) -> String {
        match self.side {
            Side::Old => format!("f{}L{}", self.file, self.line),
            Side::New => format!("f{}R{}", self.file, self.line),
        }
    }
}

/// Maps the locations of one comparison to element ids. The default value maps nothing.
#[derive(Default)]
pub(crate) struct Links<'a> {
    /// How many files of other comparisons the page has before those of this one.
    pub files_before: usize,
    /// Whether the page has no hunks, so that links lead only to files.
    is_summary: bool,
    files: HashMap<(Side, &'a str), usize>,
    /// The lines that something links to, each with the place at which the page shows it, if any.
    lines: HashMap<Place, Option<Place>>,
    /// By file, the samples of repeated edits that are shown only to give links to their folded line a target.
    excerpts: HashMap<usize, Vec<&'a Hunk>>,
    /// The links that lead back to alerts, by the id of the line or file that shows them.
    notes: HashMap<String, Vec<Html>>,
}

pub(super) fn file_id(file: usize) -> String {
    format!("f{file}")
}

impl<'a> Links<'a> {
    /// `others` are the locations that something outside the comparison links to.
    pub fn new(
        delta: &'a Delta,
        files_before: usize,
        others: &[&Location],
        options: &Options,
    ) -> Self {
        let mut links = Self {
            files_before,
            is_summary: options.summary,
            ..Self::default()
        };
        for (index, file) in (files_before..).zip(delta.files()) {
            for side in [Side::Old, Side::New] {
                if let Some(path) = file.path_on(side) {
                    links.files.insert((side, path), index);
                }
            }
        }
        let of_modules = delta.unexamined().iter().map(|module| &module.location);
        let of_new_names = delta
            .api()
            .into_iter()
            .flat_map(|api| &api.new_names)
            .map(|it| &it.location);
        let locations = delta
            .locations()
            .chain(of_modules)
            .chain(of_new_names)
            .chain(others.iter().copied());
        let mut places = Vec::from_iter(locations.filter_map(|it| links.place(it)));
        for edit in delta.repeated_edits() {
            places.extend(links.sample_place(edit));
        }
        links.lines = places.into_iter().map(|place| (place, None)).collect();

        links.find_shown_lines(delta, options);
        if !options.summary {
            for edit in delta.repeated_edits() {
                links.add_excerpt(edit);
            }
        }
        links
    }

    fn place(&self, location: &Location) -> Option<Place> {
        Some(Place {
            file: self.file(location.side, &location.path)?,
            side: location.side,
            line: location.line?,
        })
    }

    fn sample_place(&self, edit: &RepeatedEdit) -> Option<Place> {
        let (side, line) = words::sample_line(edit);
        let file = self.file(Side::New, edit.sample_path())?;
        Some(Place { file, side, line })
    }

    fn file(&self, side: Side, path: &str) -> Option<usize> {
        self.files.get(&(side, path)).copied()
    }

    fn find_shown_lines(&mut self, delta: &Delta, options: &Options) {
        let files: BTreeSet<usize> = self.lines.keys().map(|place| place.file).collect();
        for file in files {
            let hunks =
                words::shown_hunks(delta, &delta.files()[file - self.files_before], options);
            for shown in hunks.iter().flat_map(Hunk::lines) {
                for side in [Side::Old, Side::New] {
                    if let Some(line) = shown.number(side)
                        && let Some(shown_at) = self.lines.get_mut(&Place { file, side, line })
                    {
                        *shown_at = Some(Place::of(file, &shown));
                    }
                }
            }
        }
    }

    fn add_excerpt(&mut self, edit: &'a RepeatedEdit) {
        if let Some(place) = self.sample_place(edit)
            && let Some(shown_at @ None) = self.lines.get_mut(&place)
        {
            *shown_at = Some(place);
            let excerpts = self.excerpts.entry(place.file).or_default();
            excerpts.push(edit.sample());
        }
    }

    pub(super) fn excerpts_in(&self, file: usize) -> &[&'a Hunk] {
        self.excerpts.get(&file).map_or(&[], Vec::as_slice)
    }

    /// Adds a link that stands under a location's line if the page shows it, or else in the row of its file.
    #[cfg(feature = "code")]
    pub fn add_note(&mut self, location: &Location, note: Html) {
        if let Some(id) = self.shown_line(location).or_else(|| self.to_file(location)) {
            self.notes.entry(id).or_default().push(note);
        }
    }

    pub(super) fn notes_on_line(&self, file: usize, line: &Line<'_>) -> &[Html] {
        if self.notes.is_empty() {
            return &[];
        }
        self.notes
            .get(&Place::of(file, line).id())
            .map_or(&[], Vec::as_slice)
    }

    pub(super) fn notes_on_file(&self, file: usize) -> &[Html] {
        self.notes.get(&file_id(file)).map_or(&[], Vec::as_slice)
    }

    /// The address of a location's line, or else of its file. Returns `None` for an unchanged file. If no hunk has the
    /// line, the page says so to a reader who follows the link.
    pub fn to(&self, location: &Location) -> Option<String> {
        let unshown = || {
            self.place(location)
                .filter(|_| !self.is_summary)
                .map(Place::id)
        };
        self.shown_line(location)
            .or_else(unshown)
            .or_else(|| self.to_file(location))
    }

    fn shown_line(&self, location: &Location) -> Option<String> {
        self.lines.get(&self.place(location)?)?.map(Place::id)
    }

    fn to_file(&self, location: &Location) -> Option<String> {
        self.file(location.side, &location.path).map(file_id)
    }

    pub fn to_path(&self, path: &str) -> Option<String> {
        let file = self.file(Side::New, path).or(self.file(Side::Old, path));
        file.map(file_id)
    }

    pub fn to_sample(&self, edit: &RepeatedEdit) -> Option<String> {
        let place = self.sample_place(edit)?;
        let shown_at = self.lines.get(&place)?;
        Some(shown_at.map_or_else(|| file_id(place.file), Place::id))
    }
}

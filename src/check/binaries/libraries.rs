//! Reports the libraries that a binary links and that the loader will not find.

use super::manylinux;
use super::platform_tags::TaggedPlatform;
use super::sniffer::Binary;
use crate::check::subject::Subject;
use crate::error::Result;
use crate::format::layout::{self, file_name, folder_of, split_top};
use crate::native::{Image, System};
use crate::report::{Finding, Findings, Rule};
use crate::text::quote;
use foldhash::{HashMap, HashSet};
use std::collections::BTreeMap;

/// The ways to name the folder of the file that is being loaded.
const OWN_FOLDER: [&str; 4] = ["$ORIGIN", "${ORIGIN}", "@loader_path", "@executable_path"];
/// Each Linux has its loader, and each musl these libraries.
const LOADERS: [&str; 3] = ["ld-linux", "ld-musl", "ld64.so"];
const OF_MUSL: [&str; 3] = ["libc.musl", "libc.so", "libz.so"];
const FOLDERS_OF_MACOS: [&str; 2] = ["/usr/lib/", "/System/Library/"];
/// macOS looks in /usr/lib for a name that no search path has.
const OF_MACOS: [&str; 6] = [
    "libSystem.",
    "libbz2.",
    "libc++.",
    "libc++abi.",
    "libiconv.",
    "libz.",
];
/// Drivers and toolkits for graphics cards and clusters belong to the machine, so wheels leave them out on purpose.
const OF_THE_MACHINE: [&str; 18] = [
    "libOpenCL",
    "libamd",
    "libcublas",
    "libcuda",
    "libcudnn",
    "libcufft",
    "libcufile",
    "libcupti",
    "libcurand",
    "libcusolver",
    "libcusparse",
    "libhip",
    "libibverbs",
    "libmpi",
    "libnccl",
    "libnv",
    "libroc",
    "libvulkan",
];
/// Projects whose libraries, and copies of others' libraries, are not named like the project.
const BROUGHT_BY: [(&str, &[&str]); 3] = [
    ("pyarrow", &["libarrow", "libparquet"]),
    ("pyside", &["Qt", "libQt", "libshiboken"]),
    (
        "torch",
        &["libc10", "libcaffe2", "libgomp", "libomp", "libshm"],
    ),
];
/// A library that is in more folders than this is taken to be found.
const MOST_NAMESAKES: usize = 32;
/// No real wheel with native code comes near these, which bound the work for any other.
const MOST_SEARCHED_FOLDERS: usize = 10_000;
const MOST_REQUIREMENTS: usize = 500;
const LONGEST_PATH: usize = 1024;

/// Where the wheel has its files, and where its binaries look.
pub(super) struct Libraries<'a> {
    /// The folders in site-packages that have a file of each name.
    folders: HashMap<&'a str, Vec<&'a str>>,
    /// The names of the files that are installed elsewhere, such as commands.
    elsewhere: HashSet<&'a str>,
    /// A binary inherits search paths, or finds a library loaded already. So those of all binaries count.
    searched: HashSet<String>,
    tops: HashSet<&'a str>,
    /// The normalized names of the requirements.
    requirements: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Provider {
    System,
    Wheel,
    /// A dependency or a driver may have the library.
    Unknown,
    Nobody,
}

impl<'a> Libraries<'a> {
    pub fn of(subject: &'a Subject<'_>, binaries: &[Binary<'_>]) -> Self {
        let mut folders: HashMap<_, Vec<_>> = HashMap::default();
        for path in subject.site.keys() {
            folders
                .entry(file_name(path))
                .or_default()
                .push(folder_of(path));
        }
        let names = subject.wheel.files().map(|file| &*file.member.name);
        let elsewhere = names.filter(|name| layout::in_site_packages(name).is_none());
        let mut searched = HashSet::default();
        for binary in binaries {
            for links in binary.images().iter().map(|image| &image.links) {
                let of_libraries = links.libraries.iter().map(|path| folder_of(path));
                let paths = links
                    .search_paths
                    .iter()
                    .map(String::as_str)
                    .chain(of_libraries);
                let room = MOST_SEARCHED_FOLDERS - searched.len();
                searched.extend(paths.filter_map(|path| resolve(path, binary)).take(room));
            }
        }
        Self {
            folders,
            elsewhere: elsewhere.map(file_name).collect(),
            searched,
            tops: subject.site.keys().map(|path| split_top(path).0).collect(),
            requirements: subject
                .requirements()
                .take(MOST_REQUIREMENTS)
                .map(|it| it.name().normalized().to_owned())
                .collect(),
        }
    }

    /// Who provides each library that an image links.
    pub fn providers<'i>(
        &self,
        binary: &Binary<'_>,
        image: &'i Image,
        platform: &TaggedPlatform<'_>,
    ) -> impl Iterator<Item = (&'i str, Provider)> {
        let mut folders = image
            .links
            .search_paths
            .iter()
            .filter_map(|path| resolve(path, binary));
        let looks_in_others = folders.any(|folder| self.is_of_another_project(&folder));
        image.links.libraries.iter().map(move |library| {
            let provider = if is_promised(library, platform) {
                Provider::System
            } else if self.is_in_the_wheel(library, binary) {
                Provider::Wheel
            } else if looks_in_others || self.may_come_from_outside(library, binary) {
                Provider::Unknown
            } else {
                Provider::Nobody
            };
            (&**library, provider)
        })
    }

    fn is_in_the_wheel(&self, library: &str, binary: &Binary<'_>) -> bool {
        // An absolute path is that of the build machine, whatever the wheel has.
        if library.starts_with('/') {
            return false;
        }
        let name = file_name(library);
        let folders = self.folders.get(name).map_or(&[][..], Vec::as_slice);
        // The way from a command to site-packages depends on the environment.
        let is_outside = layout::in_site_packages(binary.path()).is_none();
        let subfolder = folder_of(library.trim_start_matches("@rpath/"));
        let is_searched = |folder: &&str| {
            let base = folder
                .strip_suffix(subfolder)
                .map(|it| it.trim_end_matches('/'));
            is_outside || self.searched.contains(base.unwrap_or(folder))
        };
        self.elsewhere.contains(name)
            || folders.len() > MOST_NAMESAKES
            || folders.iter().any(is_searched)
    }

    fn is_of_another_project(&self, folder: &str) -> bool {
        let (top, _) = split_top(folder);
        // auditwheel's folder and those of a build are the wheel's own, even if the wheel has lost them.
        let is_own = matches!(top, "" | "build" | "lib" | "lib64" | "libs")
            || top.ends_with(".libs")
            || self.tops.contains(top);
        !self.requirements.is_empty() && !is_own
    }

    fn may_come_from_outside(&self, library: &str, binary: &Binary<'_>) -> bool {
        let name = file_name(library);
        let lower_case = name.to_ascii_lowercase();
        let may_bring = |requirement: &String| {
            let stem = requirement.split('-').next().unwrap_or_default();
            let mut known = BROUGHT_BY
                .iter()
                .filter(|(project, _)| stem.starts_with(project));
            lower_case.trim_start_matches("lib").starts_with(stem)
                || known.any(|(_, starts)| starts_with_any(name, starts))
        };
        starts_with_any(name, &OF_THE_MACHINE)
            || self.requirements.iter().any(may_bring)
            || resolve(folder_of(library), binary).is_some_and(|it| self.is_of_another_project(&it))
    }

    /// Gives one finding for each missing library.
    pub fn check(
        &self,
        binaries: &[&Binary<'_>],
        platforms: &[TaggedPlatform<'_>],
        subject: &Subject<'_>,
        findings: &mut Findings,
    ) -> Result<()> {
        let mut missing: BTreeMap<&str, (&str, Vec<&str>)> = BTreeMap::new();
        for binary in binaries {
            subject.wheel.contents.check_interruption()?;
            for image in binary.images() {
                // A plain `linux` tag promises nothing, so the machine may have any library.
                let platform = TaggedPlatform::oldest_for(image, platforms);
                let Some(platform) = platform.filter(|it| !it.tag.starts_with("linux")) else {
                    continue;
                };
                let providers = self.providers(binary, image, platform);
                for (library, _) in providers.filter(|it| it.1 == Provider::Nobody) {
                    let (_, paths) = missing.entry(library).or_insert((platform.tag, Vec::new()));
                    paths.push(binary.path());
                }
            }
        }
        for (library, (tag, mut paths)) in missing {
            paths.dedup();
            let reason = match self.folders.get(file_name(library)) {
                Some(folders) => format!(
                    "is in {} in the wheel, where the dynamic loader does not look",
                    quote(folders[0])
                ),
                None => format!(
                    "is not in the wheel and is not guaranteed by {}",
                    quote(tag)
                ),
            };
            let fault = format!("links to {}, which {reason}", quote(library));
            let finding = Finding::about(Rule::LibraryMissing, paths[0], fault);
            findings.push(finding.likewise(paths.len() - 1, "file"));
        }
        Ok(())
    }
}

fn is_promised(library: &str, platform: &TaggedPlatform<'_>) -> bool {
    match (platform.system, platform.oldest) {
        (System::MacOs, _) => {
            starts_with_any(library, &FOLDERS_OF_MACOS)
                || starts_with_any(library.trim_start_matches("@rpath/"), &OF_MACOS)
        }
        _ if starts_with_any(library, &LOADERS) => true,
        (_, Some(glibc)) => manylinux::promises_library(glibc.minor, library),
        (_, None) => starts_with_any(library, &OF_MUSL),
    }
}

fn starts_with_any(text: &str, starts: &[&str]) -> bool {
    starts.iter().any(|start| text.starts_with(start))
}

/// The folder, counted from site-packages, that a path relative to a binary leads to. It starts with `..`
/// if it is outside.
fn resolve(path: &str, binary: &Binary<'_>) -> Option<String> {
    let rest = OWN_FOLDER.iter().find_map(|it| path.strip_prefix(it))?;
    if binary.path().len() + rest.len() > LONGEST_PATH {
        return None;
    }
    let own = layout::in_site_packages(binary.path()).map_or("..", folder_of);
    let mut segments = Vec::new();
    for segment in own.split('/').chain(rest.split('/')) {
        match segment {
            "" | "." => {}
            ".." if segments.last().is_some_and(|last| *last != "..") => drop(segments.pop()),
            _ => segments.push(segment),
        }
    }
    Some(segments.join("/"))
}

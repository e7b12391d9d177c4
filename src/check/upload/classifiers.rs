//! The classifiers that PyPI knows.

use trove_classifiers::Classifier;

/// Those that were added after the crate's list was made, but for new versions of something.
const ADDED: [&str; 17] = [
    "Environment :: Cygwin (MS Windows)",
    "Framework :: InvenTree",
    "Framework :: Litestar",
    "Framework :: Pyodide",
    "Natural Language :: Armenian",
    "Natural Language :: Estonian",
    "Natural Language :: Yiddish",
    "Programming Language :: Python :: Free Threading",
    "Programming Language :: Python :: Free Threading :: 1 - Unstable",
    "Programming Language :: Python :: Free Threading :: 2 - Beta",
    "Programming Language :: Python :: Free Threading :: 3 - Stable",
    "Programming Language :: Python :: Free Threading :: 4 - Resilient",
    "Programming Language :: Python :: Implementation :: GraalPy",
    "Programming Language :: Zig",
    "Topic :: Scientific/Engineering :: Instrument Drivers",
    "Topic :: Scientific/Engineering :: Instrument Drivers :: IVI Conformant",
    "Topic :: Scientific/Engineering :: Quantum Computing",
];

/// New versions come every month, so any is taken after a known classifier.
pub(super) fn may_be_known(classifier: &str) -> bool {
    let is_version = |text: &str| text.split('.').all(|number| number.parse::<u8>().is_ok());
    match classifier.rsplit_once(" :: ") {
        Some((parent, last)) if is_version(last) => is_listed(classifier) || is_listed(parent),
        _ => is_listed(classifier),
    }
}

fn is_listed(classifier: &str) -> bool {
    classifier.parse::<Classifier>().is_ok() || ADDED.contains(&classifier)
}

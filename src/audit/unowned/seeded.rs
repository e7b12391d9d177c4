//! The files that tools make along with an environment, and list nowhere.

use crate::audit::distribution::Distribution;
use crate::format::startup::import_line;
use crate::installed::Reader;
use crate::limits::Limit;
use std::path::Path;

/// The tool that makes a file like this one. `distributions` are those of its site.
pub(super) fn tool(
    path: &Path,
    label: &str,
    distributions: &[Distribution<'_>],
    reader: &Reader<'_>,
) -> Option<&'static str> {
    // A file that cannot be read is not excused, and so is reported.
    let content = || reader.read(path, Limit::MetadataSize).ok();
    let has_eggs = || distributions.iter().any(|one| !one.is_dist_info());
    let is_virtualenv_mark = label.ends_with(".virtualenv") && !label.contains('/');
    match label {
        "_virtualenv.py" => Some("virtualenv or uv"),
        "_virtualenv.pth" if content()?.trim_ascii() == b"import _virtualenv" => {
            Some("virtualenv or uv")
        }
        "README.txt" => Some("CPython"),
        ".lock" if content()?.is_empty() => Some("uv"),
        "easy-install.pth" if has_eggs() && import_line(&content()?).is_none() => {
            Some("setuptools")
        }
        _ if is_virtualenv_mark && content()?.is_empty() => Some("virtualenv"),
        _ => None,
    }
}

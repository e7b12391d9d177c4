//! The `# via` comments in which pip-compile and uv say what needs each requirement.

use super::content::Edge;
use crate::format::requirements::name::PackageName;

/// `None` for a file without such comments.
pub(super) fn edges(text: &str) -> Option<Vec<Edge>> {
    let mut edges = None;
    let mut dependency: Option<PackageName> = None;
    let mut is_in_list = false;
    for line in text.lines() {
        let (code, comment) = line.split_once('#').unwrap_or((line, ""));
        if code.starts_with(PackageName::allows) {
            dependency = leading_name(code);
            is_in_list = false;
        }
        let dependents = match comment.strip_prefix(" via") {
            Some(rest) => rest,
            None if is_in_list && comment.starts_with("  ") => comment,
            None => continue,
        };
        let Some(dependency) = &dependency else {
            continue;
        };
        is_in_list = true;
        let edges = edges.get_or_insert_with(Vec::new);
        for dependent in dependents.split(',').filter_map(leading_name) {
            edges.push(Edge {
                dependency: dependency.clone(),
                dependent,
                version: None,
                marker: None,
            });
        }
    }
    edges
}

fn leading_name(text: &str) -> Option<PackageName> {
    let mut words = text.trim_start().split(|c| !PackageName::allows(c));
    words.next()?.parse().ok()
}

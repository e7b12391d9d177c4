//! A wheel against what it was built from: an sdist, or the project's own tree.

mod compare;
mod project;
mod text_digest;
mod tree;

pub(super) use compare::compare;
pub(super) use project::Project;
pub(super) use text_digest::TextDigest;
pub(super) use tree::SourceTree;

//! Is a release's code what its name, tags and metadata say, and is it fit to publish?

mod binaries;
mod checker;
mod code;
mod layout;
mod paths;
mod pythons;
mod release;
mod sdist;
mod sources;
mod steps;
mod subject;
mod upload;

pub use checker::Checker;

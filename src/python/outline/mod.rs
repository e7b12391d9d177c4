//! What a module offers to those who import it: names, classes and signatures.

mod classes;
mod definition;
mod dynamic;
mod functions;
mod module;
mod scope;

pub(crate) use definition::{
    Binding, Class, Constructor, Function, Intent, Meaning, Outline, Parameter, Passing, Reference,
};
pub(super) use dynamic::{is_telling_function, is_telling_word};
pub(super) use module::of_module;

//! Lock files, reduced to what verification needs: which versions and which digests they allow.

pub(crate) mod error;
pub(crate) mod package;
mod reference;
pub(crate) mod requirements;
pub(crate) mod toml;

//! The interpreter that the user trusts to compile sources.

use super::worker::{Identity, Worker};
use crate::error::{AtPath, Error, ErrorKind, Result};
use crate::installed::Environment;
use crate::source::Engine;
use std::path::{Path, PathBuf};

pub(crate) struct Python {
    /// Without links. Started through one in a virtual environment, Python would obey its pyvenv.cfg.
    pub(super) real_path: PathBuf,
    pub(super) identity: Identity,
}

impl Python {
    /// Starts it once, to learn which bytecode is its own.
    pub fn find<'a>(
        path: &Path,
        environments: impl Iterator<Item = &'a Environment>,
        engine: &Engine,
    ) -> Result<Self> {
        let real_path = path.canonicalize().at(path)?;
        for environment in environments {
            let mut sites = environment.sites.all().iter();
            if sites.any(|site| site.is_virtual() && real_path.starts_with(&site.prefix)) {
                let cause = "this interpreter is inside a virtual environment under audit; name \
                             the Python that it was made from";
                return Err(Error::new(ErrorKind::Interpreter, path, cause));
            }
        }
        let (_, identity) = Worker::start(&real_path, &engine.interruption)?;
        Ok(Self {
            real_path,
            identity,
        })
    }
}

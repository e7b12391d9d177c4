//! The modules of a wheel, read only as they are needed.

use crate::error::Result;
use crate::format::layout::in_site_packages;
use crate::limits::Limit;
use crate::python::{self, Model, ModuleIndex, NEWEST_MINOR, Parsed, Purpose, Source, Unparsed};
use crate::report::Findings;
use crate::source::{Contents, Engine, Member, ReadBuffers, Wheel};

pub(super) type WheelModel<'a, 'b> = Model<'b, &'a Member>;

pub(super) struct Modules<'a>(Contents<'a>);

impl<'a> Modules<'a> {
    pub fn list(wheel: &'a Wheel, engine: &'a Engine) -> Result<Self> {
        let contents = Contents::list(wheel, engine, &mut Findings::new(&engine.limits));
        contents
            .map(Self)
            .map_err(|failure| failure.into_error(wheel.path()))
    }

    pub fn index(&self) -> ModuleIndex<&Member> {
        let mut index = ModuleIndex::new();
        for member in self.0.members.iter().filter(|member| !member.is_folder()) {
            if let Some(path) = in_site_packages(&member.name) {
                index.add(path, member);
            }
        }
        index
    }

    pub fn with_model<'s, T>(
        &'s self,
        work: impl FnOnce(&mut WheelModel<'s, '_>) -> Result<T>,
    ) -> Result<T> {
        let parser = |sources: &[&Source<&Member>]| {
            let threads = &self.0.engine.threads;
            threads.try_map_with(sources, |buffers, source| self.parse(source, buffers))
        };
        work(&mut Model::new(self.index(), &parser))
    }

    fn parse(&self, source: &Source<&Member>, buffers: &mut ReadBuffers) -> Result<Parsed> {
        let engine = self.0.engine;
        if let Err(excess) = engine.limits.check(Limit::SourceSize, source.place.size) {
            return Ok(Err(Unparsed::PastLimit(excess)));
        }
        Ok(match self.0.read(source.place, buffers, &mut Vec::new())? {
            Some(bytes) => parse_imports(source, &bytes, engine),
            None => Err(Unparsed::Damaged),
        })
    }
}

pub(super) fn parse_imports<Place>(
    source: &Source<Place>,
    bytes: &[u8],
    engine: &Engine,
) -> Parsed {
    let purpose = Purpose::Imports {
        minor: NEWEST_MINOR,
    };
    let parse = || python::parse(source, bytes, purpose, &engine.limits);
    engine.threads.parse(bytes.len(), parse)
}

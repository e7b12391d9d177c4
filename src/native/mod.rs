//! ELF, Mach-O and PE files to the system and processor that they are for, and what they need.

mod collector;
mod elf;
mod image;
mod macho;
mod parts;
mod pe;

pub(crate) use collector::{Collector, read};
pub(crate) use image::{Image, Processor, Role, System, SystemVersion, Unread};
pub(crate) use parts::Parts;

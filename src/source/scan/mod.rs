//! Inflating and hashing a wheel's members on all threads.

mod batch;
mod plan;
mod run;
mod scanned;
mod visitor;

pub(crate) use run::scan;
pub(crate) use scanned::ScannedMember;
pub(crate) use visitor::{MemberSink, MemberVisitor, NoVisitor};

//! The rules about a wheel's native code.

mod abi;
mod fit;
mod platform;
mod sniffer;
mod steps;

pub(super) use sniffer::Sniffer;
pub(super) use steps::check;

//! HTTP for input that is not trusted: where a request may go, with which login, and for how long.

mod agents;
mod client;
mod failure;
mod logins;
mod network;
mod outages;
mod private;
mod tls;

pub use network::Network;

pub(super) use client::{Client, Content, Get};
pub(super) use failure::Failure;
pub(super) use network::parse_index_url;
pub(super) use outages::Outages;

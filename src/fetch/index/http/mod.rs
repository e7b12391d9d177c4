//! HTTP for input that is not trusted: where a request may go, with which login, and for how long.

mod agents;
mod client;
mod failure;
mod logins;
mod network;

pub use network::Network;

pub(super) use client::{Client, Content, Response};

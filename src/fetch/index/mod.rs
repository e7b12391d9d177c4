//! The provider that asks an index, a URL or pip, and keeps what it gets in a cache.

mod answer;
mod cache;
mod download;
mod expected;
mod fault;
mod fetcher;
mod http;
mod known_file;
mod listing;
mod obstacle;
mod pip;
mod places;
mod route;
mod search;
mod selection;
mod status;

pub use cache::Cache;
pub use fetcher::Fetcher;
pub use http::Network;

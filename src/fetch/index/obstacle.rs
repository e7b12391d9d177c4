//! What has stopped a request, where further settings could remove it.

use super::status::UNLISTED;
use crate::error::{ErrorKind, Result};
use crate::fetch::fetched::Fetched;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Obstacle {
    /// No index is known. Offline too, the index tells which of the cache's answers counts.
    NoIndex,
    /// A server wants a login, or its host is not allowed.
    Refused,
    Unavailable,
    /// Some private indexes hide what they have from a request without a login.
    Absent,
}

impl Obstacle {
    /// That of the file, or else that of its status.
    pub fn of(result: &Result<Fetched>) -> Option<Self> {
        let error = match result {
            Ok(fetched) if fetched.yanked() == Some(UNLISTED) => return Some(Self::Absent),
            Ok(fetched) => fetched
                .status_error()
                .filter(|error| error.kind() != ErrorKind::Offline)?,
            Err(error) => error,
        };
        match error.kind() {
            ErrorKind::NoIndex | ErrorKind::Offline => Some(Self::NoIndex),
            ErrorKind::Forbidden | ErrorKind::Unauthorized => Some(Self::Refused),
            ErrorKind::Unavailable => Some(Self::Unavailable),
            ErrorKind::NotFound | ErrorKind::Withdrawn => Some(Self::Absent),
            _ => None,
        }
    }
}

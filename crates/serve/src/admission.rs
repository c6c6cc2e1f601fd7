//! Bounding the requests in flight, and the memory that they take.

use std::num::NonZeroU32;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use axum::body::{Body, Bytes, HttpBody};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use futures_util::StreamExt;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::error::{ApiError, Result};

const BODY_TIMEOUT: Duration = Duration::from_secs(60);
const BETWEEN_RELEASES: Duration = Duration::from_secs(2);
/// A smaller body fits in its socket's buffer, and so holds none of our memory.
const SMALLEST_COUNTED_BODY: u64 = 64 << 10;
/// Of all the bodies that clients have yet to read.
const MOST_KIBIBYTES_UNSENT: u32 = 256 << 10;

#[derive(Debug)]
pub(crate) struct Admission {
    unsent: Arc<Semaphore>,
    places: Arc<Semaphore>,
    capacity: usize,
    has_worked: AtomicBool,
}

/// A request's places. They are free again when it is dropped.
pub(crate) type Permit = OwnedSemaphorePermit;

/// A body, and what it takes up until the last of it has been written.
struct UnsentBody {
    bytes: Bytes,
    _room: OwnedSemaphorePermit,
    _place: Option<Permit>,
}

impl AsRef<[u8]> for UnsentBody {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

impl Admission {
    pub fn new(capacity: NonZeroU32) -> Self {
        let capacity = (capacity.get() as usize).min(Semaphore::MAX_PERMITS);
        let unsent = Arc::new(Semaphore::new(MOST_KIBIBYTES_UNSENT as usize));
        Self { unsent, places: Arc::new(Semaphore::new(capacity)), capacity, has_worked: AtomicBool::new(false) }
    }

    pub fn in_use(&self) -> usize {
        self.capacity - self.places.available_permits()
    }

    pub async fn until_idle(&self) {
        while self.in_use() > 0 {
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
    }

    /// Reads a body, which takes one place and one more for each MiB. Nothing waits for a place.
    pub async fn admit(&self, body: Body, limit: usize) -> Result<(Permit, Bytes)> {
        let too_large = || {
            ApiError::new(
                StatusCode::PAYLOAD_TOO_LARGE,
                "request_too_large",
                format_args!("the body is larger than the limit of {limit} bytes; send less"),
            )
        };
        if body.size_hint().lower() > limit as u64 {
            return Err(too_large());
        }
        let take_place = || self.places.clone().try_acquire_owned().map_err(|_| ApiError::overloaded());
        let mut permit = take_place()?;
        let mut chunks = body.into_data_stream();
        let mut bytes = Vec::new();
        self.has_worked.store(true, Ordering::Relaxed);
        let read = async {
            while let Some(chunk) = chunks.next().await {
                bytes.extend_from_slice(
                    &chunk.map_err(|error| ApiError::new(StatusCode::BAD_REQUEST, "invalid_body", error))?,
                );
                if bytes.len() > limit {
                    return Err(too_large());
                }
                while permit.num_permits() < self.capacity.min(1 + (bytes.len() >> 20)) {
                    permit.merge(take_place()?);
                }
            }
            Ok(())
        };
        let late =
            |_| ApiError::new(StatusCode::REQUEST_TIMEOUT, "timeout", "the body took more than a minute to arrive");
        tokio::time::timeout(BODY_TIMEOUT, read).await.map_err(late)??;
        Ok((permit, bytes.into()))
    }

    /// Counts a large body among the requests until its client has read it. A stream holds its own place.
    ///
    /// One that `is_paid_for` is not thrown away just because its place has been taken meanwhile.
    pub async fn count_until_sent(&self, response: Response, is_paid_for: bool) -> Response {
        let Some(size) = response.body().size_hint().exact().filter(|&size| size >= SMALLEST_COUNTED_BODY) else {
            return response;
        };
        let place = self.places.clone().try_acquire_owned().ok();
        let room = self.unsent.clone().try_acquire_many_owned((size >> 10).min(MOST_KIBIBYTES_UNSENT.into()) as u32);
        let (head, body) = response.into_parts();
        match (room, axum::body::to_bytes(body, usize::MAX).await) {
            (Ok(room), Ok(bytes)) if is_paid_for || place.is_some() => {
                Response::from_parts(head, Bytes::from_owner(UnsentBody { bytes, _room: room, _place: place }).into())
            }
            _ => ApiError::overloaded().into_response(),
        }
    }

    /// glibc keeps what a burst has freed, unless it is asked to give it back.
    pub async fn release_memory_when_idle<Never>(&self) -> Never {
        let mut is_owed = false;
        loop {
            tokio::time::sleep(BETWEEN_RELEASES).await;
            let has_worked = self.has_worked.swap(false, Ordering::Relaxed) || self.in_use() > 0;
            if std::mem::replace(&mut is_owed, has_worked) && !has_worked {
                #[cfg(all(target_os = "linux", target_env = "gnu"))]
                #[allow(unsafe_code)]
                // SAFETY: it takes no pointer, and may be called from any thread at any time.
                unsafe {
                    libc::malloc_trim(0);
                }
            }
        }
    }
}

//! Where an evaluation is sent.

pub(super) const DEFAULT_QUEUE: &str = "thoughtloom";

/// The [workers](crate::Worker) that an evaluation is sent to. They go on if the program that sent it ends.
///
/// ```
/// let workers = thoughtloom::ClusterOptions::new("127.0.0.1:7233", "s3://bucket/runs").task_queue("gpus").window(16);
/// ```
#[derive(Clone)]
#[must_use]
pub struct ClusterOptions {
    pub(super) temporal: String,
    pub(super) store: String,
    pub(super) task_queue: String,
    pub(super) window: u32,
    pub(super) detaches: bool,
    pub(super) cancels: bool,
}

impl ClusterOptions {
    /// `temporal` is the server's `HOST:PORT`. `store` is a folder that all machines share, or `s3://BUCKET/PREFIX`.
    pub fn new(temporal: impl Into<String>, store: impl Into<String>) -> Self {
        Self {
            temporal: temporal.into(),
            store: store.into(),
            task_queue: DEFAULT_QUEUE.into(),
            window: 64,
            detaches: false,
            cancels: false,
        }
    }

    /// Sets the queue that the workers listen on. The default is `thoughtloom`.
    pub fn task_queue(mut self, name: impl Into<String>) -> Self {
        self.task_queue = name.into();
        self
    }

    /// Sets the most ranges of items that are out at once. The default is 64, and a worker takes two.
    pub fn window(mut self, ranges: u32) -> Self {
        self.window = ranges;
        self
    }

    /// Returns as soon as the work is out, with the results so far.
    pub fn detach(mut self, is_on: bool) -> Self {
        self.detaches = is_on;
        self
    }

    /// Stops the workers instead, and keeps what they have done.
    pub fn cancel(mut self, is_on: bool) -> Self {
        self.cancels = is_on;
        self
    }
}

/// Without the addresses, which may have been given with a password by mistake.
impl std::fmt::Debug for ClusterOptions {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Workers").field("task_queue", &self.task_queue).finish_non_exhaustive()
    }
}

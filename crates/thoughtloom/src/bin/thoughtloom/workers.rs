//! `thoughtloom worker`, and the flags that send a run to workers.

#![cfg_attr(not(feature = "cluster"), allow(dead_code, reason = "the flags stay, to say what the build lacks"))]

use std::num::{NonZeroU32, NonZeroUsize};

use clap::Args;
use clap::builder::{FalseyValueParser, NonEmptyStringValueParser};
use thoughtloom::{Error, Evaluation, TableRun};

const DEFAULT_QUEUE: &str = "thoughtloom";

#[derive(Debug, Args)]
#[command(next_help_heading = "Many machines")]
pub struct WorkersArgs {
    /// Have workers make the calls, through the Temporal server at HOST:PORT
    #[arg(long, value_name = "ADDR", requires = "store")]
    temporal: Option<String>,

    /// Where data and results travel: a folder that all machines share, or s3://BUCKET/PREFIX
    #[arg(long, value_name = "URL", requires = "temporal")]
    store: Option<String>,

    /// The queue that the workers listen on
    #[arg(long, default_value = DEFAULT_QUEUE, value_name = "NAME", requires = "temporal", value_parser = NonEmptyStringValueParser::new())]
    task_queue: String,

    /// The most ranges of items that are out at once; a worker takes two
    #[arg(long, default_value_t = 64, value_name = "N", requires = "temporal", value_parser = clap::value_parser!(u32).range(1..=1000))]
    window: u32,

    /// Exit as soon as the work is out, with the results so far
    #[arg(long, requires = "temporal")]
    pub detach: bool,

    /// Stop the workers, and keep what they have done
    #[arg(long, requires = "temporal", conflicts_with = "detach")]
    cancel: bool,
}

#[derive(Debug, Clone, Args)]
#[command(after_help = "Keys come from this machine's variables. The run says which models to call.

Example:
  thoughtloom worker --temporal 127.0.0.1:7233")]
pub struct Worker {
    /// The Temporal server's HOST:PORT; TEMPORAL_* variables give its namespace, TLS and key
    #[arg(long, value_name = "ADDR")]
    temporal: String,

    /// The queue to listen on
    #[arg(long, default_value = DEFAULT_QUEUE, value_name = "NAME", value_parser = NonEmptyStringValueParser::new())]
    task_queue: String,

    /// Where this machine reaches a run's first hosted model [default: the run's address]
    #[arg(long, env = "THOUGHTLOOM_BASE_URL", hide_env_values = true, value_name = "URL")]
    base_url: Option<String>,

    /// Calls in flight on this machine, for each run [default: the run's own]
    #[arg(long, env = "THOUGHTLOOM_CONCURRENCY", value_name = "N")]
    concurrency: Option<NonZeroUsize>,

    /// The embedded model's threads [default: one for each physical core]
    #[arg(long, env = "THOUGHTLOOM_THREADS", value_name = "N")]
    threads: Option<NonZeroU32>,

    /// Let runs use this scorer, written just as they write it; only exec: scorers need this; may be repeated
    #[arg(long, value_name = "SCORER")]
    scorer: Vec<String>,

    /// Neither replay calls from this machine's cache nor store them
    #[arg(long, env = "THOUGHTLOOM_NO_CACHE", value_parser = FalseyValueParser::new())]
    no_cache: bool,

    /// Show no progress
    #[arg(short, long)]
    quiet: bool,
}

#[cfg(feature = "cluster")]
mod with_cluster {
    use thoughtloom::{Builder, ClusterOptions, Loom};

    use super::*;
    use crate::flags::set;
    use crate::process::{block_on, interruption};
    use crate::progress;

    impl WorkersArgs {
        pub fn apply(&self, evaluation: Evaluation) -> Result<Evaluation, Error> {
            Ok(set(evaluation, self.options(), Evaluation::workers))
        }

        pub fn apply_to_table(&self, run: TableRun) -> Result<TableRun, Error> {
            Ok(set(run, self.options(), TableRun::workers))
        }

        fn options(&self) -> Option<ClusterOptions> {
            let workers = ClusterOptions::new(self.temporal.as_ref()?, self.store.as_ref()?);
            Some(workers.task_queue(&self.task_queue).window(self.window).detach(self.detach).cancel(self.cancel))
        }
    }

    impl Worker {
        pub fn run(self) -> Result<(), Error> {
            let mut builder = Loom::builder().cache(!self.no_cache).on_progress(progress::listener(self.quiet));
            builder = set(builder, self.base_url, Builder::base_url);
            builder = set(builder, self.concurrency.map(NonZeroUsize::get), Builder::concurrency);
            builder = set(builder, self.threads.map(NonZeroU32::get), Builder::threads);
            let mut worker = builder.build_lazily()?.worker(self.temporal).task_queue(self.task_queue);
            for spec in &self.scorer {
                worker = worker.scorer(crate::eval::scorer(spec)?);
            }
            block_on(worker.run(interruption()))
        }
    }
}

#[cfg(not(feature = "cluster"))]
mod without_cluster {
    use super::*;

    const LACK: &str = "this build cannot use Temporal; build it with `--features cluster`";

    impl WorkersArgs {
        pub fn apply(&self, evaluation: Evaluation) -> Result<Evaluation, Error> {
            if self.temporal.is_some() { Err(Error::input(LACK)) } else { Ok(evaluation) }
        }

        pub fn apply_to_table(&self, run: TableRun) -> Result<TableRun, Error> {
            if self.temporal.is_some() { Err(Error::input(LACK)) } else { Ok(run) }
        }
    }

    impl Worker {
        pub fn run(self) -> Result<(), Error> {
            Err(Error::input(LACK))
        }
    }
}

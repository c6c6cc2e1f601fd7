//! What stands in for workers in a build without the `cluster` feature.

use super::{FleetArgs, Submission, Worker};
use crate::Error;
use crate::cli::eval::Ran;

const LACK: &str = "this build cannot use Temporal; build it with `--features cluster`";

impl FleetArgs {
    pub fn submit<Evaluate>(&self, _: Submission<'_, Evaluate>) -> Result<Ran, Error> {
        Err(Error::input(LACK))
    }
}

impl Worker {
    pub fn run(self) -> Result<(), Error> {
        Err(Error::input(LACK))
    }
}

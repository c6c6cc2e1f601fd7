//! The `thoughtloom` command. It parses flags, calls the library and prints.

mod ask;
mod cache;
mod commands;
mod doctor;
#[cfg(feature = "eval")]
mod eval;
mod flags;
mod graph;
mod gtbench;
mod hints;
mod live;
mod mcp;
mod model_args;
mod output;
mod process;
mod progress;
mod running;
#[cfg(feature = "serve")]
mod serve;
mod strategies;
mod telemetry;
#[cfg(feature = "eval")]
mod train;
mod view;
#[cfg(feature = "eval")]
mod workers;

use std::process::ExitCode;

use thoughtloom::ErrorKind;

use self::process::Exit;
use self::telemetry::Telemetry;

fn main() -> ExitCode {
    #[cfg(all(feature = "local", target_os = "linux"))]
    process::restart_with_short_spins();
    let command = commands::parse();
    let exit = Telemetry::start().and_then(|_telemetry| command.run()).unwrap_or_else(|error| {
        let exit = match error.kind() {
            ErrorKind::Interrupted => return Exit::Interrupted,
            ErrorKind::Input => Exit::BadInput,
            _ => Exit::Failed,
        };
        output::error(error);
        exit
    });
    ExitCode::from(exit as u8)
}

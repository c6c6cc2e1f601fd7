//! How long a program that does nothing takes, from starting its process to reading its output.

use std::time::Instant;

use thoughtloom_sandbox::{Program, Sandbox, module_names};

const RUNS: usize = 101;

/// `THOUGHTLOOM` names the executable to start, so that this measures the command and not the benchmark.
#[tokio::main(flavor = "current_thread")]
async fn main() {
    let sandbox = Sandbox { executable: std::env::var_os("THOUGHTLOOM").map(Into::into), ..Sandbox::default() };
    let every_import = format!("import {}\n", module_names().join(", "));
    for (title, imports) in [("no imports", ""), ("every module", &every_import)] {
        let mut times = Vec::new();
        for _ in 0..RUNS {
            let started = Instant::now();
            let output = sandbox.run(Program { source: format!("{imports}print(1)"), ..Program::default() }).await;
            times.push(started.elapsed());
            assert_eq!(output, Ok("1\n".into()));
        }
        times.sort_unstable();
        println!("{title}: median {:.1?}, slowest {:.1?}", times[RUNS / 2], times[RUNS - 1]);
    }
}

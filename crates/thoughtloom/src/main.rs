//! The `thoughtloom` command.

fn main() -> std::process::ExitCode {
    #[cfg(all(feature = "local", target_os = "linux"))]
    restart_with_short_spins();
    thoughtloom::cli::main()
}

/// Makes llama.cpp's threads sleep soon when they wait for each other. If this fails, the command only runs slower.
///
/// By default they spin for milliseconds. Beside a busy process, that spends a thread's turn on waiting for one that is
/// not running. GNU OpenMP reads its settings before `main`, so only a new start can change them.
#[cfg(all(feature = "local", target_os = "linux"))]
fn restart_with_short_spins() {
    use std::env;
    use std::os::unix::process::CommandExt;

    let is_chosen = ["GOMP_SPINCOUNT", "OMP_WAIT_POLICY"].into_iter().any(|name| env::var_os(name).is_some());
    let mut arguments = env::args_os();
    if let (false, Ok(program), Some(name)) = (is_chosen, env::current_exe(), arguments.next()) {
        let _ = std::process::Command::new(program).arg0(name).args(arguments).env("GOMP_SPINCOUNT", "400").exec();
    }
}

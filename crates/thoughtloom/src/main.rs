//! The `thoughtloom` command.

fn main() -> std::process::ExitCode {
    thoughtloom::cli::main()
}

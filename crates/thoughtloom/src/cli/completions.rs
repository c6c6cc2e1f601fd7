//! `thoughtloom completions`.

use clap::{Args, CommandFactory};
use clap_complete::Shell;

use super::{Arguments, output};
use crate::Error;

/// Print a script that completes commands and flags in a shell
#[derive(Debug, Args)]
#[command(after_help = "Examples:
  thoughtloom completions bash > ~/.local/share/bash-completion/completions/thoughtloom
  thoughtloom completions zsh > ~/.zfunc/_thoughtloom
  thoughtloom completions fish > ~/.config/fish/completions/thoughtloom.fish")]
pub(super) struct Completions {
    /// The shell
    shell: Shell,
}

impl Completions {
    pub fn run(self) -> Result<(), Error> {
        // The generator panics if it cannot write, as when its reader has left.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Arguments::command(), "thoughtloom", &mut script);
        output::exact(&String::from_utf8_lossy(&script))
    }
}

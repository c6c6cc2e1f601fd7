//! What stands in for `train sft` and `train dpo` in a build without the `train` feature.

use clap::Args;
use thoughtloom::Error;

use crate::process::Exit;

#[derive(Debug, Args)]
#[command(disable_help_flag = true)]
pub struct Sft {
    #[arg(allow_hyphen_values = true)]
    _unread: Vec<String>,
}

pub type Dpo = Sft;

impl Sft {
    pub fn run(self) -> Result<Exit, Error> {
        Err(Error::input("this build cannot train adapters; build it with `--features train`"))
    }
}

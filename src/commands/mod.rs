//! The subcommands of `hometabs`. Each is a module, and a line in the table below.
//!
//! Its type derives `clap::Args` or `clap::Subcommand`, and that type's comment is its help. It has a method
//! `run(self)`, which returns an `anyhow::Result` of `()` or of an `ExitCode`.

mod ctl;
mod login;

use std::process::{ExitCode, Termination};

macro_rules! commands {
    ($($(#[$attribute:meta])* $name:ident($arguments:ty),)*) => {
        #[derive(clap::Subcommand)]
        pub enum Command {
            $($(#[$attribute])* $name($arguments),)*
        }

        impl Command {
            pub fn run(self) -> anyhow::Result<ExitCode> {
                match self {
                    $(Self::$name(arguments) => arguments.run().map(Termination::report),)*
                }
            }
        }
    };
}

commands! {
    #[command(subcommand)] Ctl(ctl::Ctl),
    Login(login::Login),
}

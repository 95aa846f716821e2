//! The subcommands of `hometabs`. Each is a module, and a line in the table below.
//!
//! Its type derives `clap::Args` or `clap::Subcommand`, and that type's comment is its help. It has a method
//! `run(self)`, which returns an `anyhow::Result` of `()` or of an `ExitCode`.

mod ask;
mod ctl;
mod doctor;
mod hook;
mod install_claude;
mod login;
mod manual;
mod run;
mod service;
mod setup;
mod web;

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
    Setup(setup::Setup),
    Run(run::Run),
    Service(service::Service),
    Doctor(doctor::Doctor),
    Ask(ask::Ask),
    #[command(subcommand)] Ctl(ctl::Ctl),
    Login(login::Login),
    Hook(hook::Hook),
    Web(web::Web),
    InstallClaude(install_claude::InstallClaude),
    Completions(manual::Completions),
    Man(manual::Man),
}

//! Hometabs as its users meet it: the real binaries and the real Claude CLI, against the kit's stand-ins.

mod access;
mod aside;
mod caching;
mod choice;
mod cli;
mod commands;
mod credentials;
mod ctl;
mod errands;
mod lockdown;
mod messages;
mod progress;
mod protocol;
mod replies;
mod secrets;
mod settings;
mod skills;
mod startup;
mod support;

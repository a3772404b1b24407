//! Tests of the real binary, in temporary folders.
#![allow(clippy::unwrap_used, clippy::panic, reason = "a test fails by panicking")]

mod brief;
mod caches;
mod checkpoints;
mod claims;
mod command_line;
mod crashes;
mod drift;
mod events;
mod example;
mod formats;
mod freshness;
mod gate;
mod git_accidents;
mod house_rules;
mod input;
mod journal;
mod journey;
mod new_format;
mod observer;
mod packages;
mod plans;
mod postgres;
mod promotion;
mod questions;
mod races;
mod schemas;
mod set_up;
mod shared_store;
mod stray_folders;
mod support;
mod tampering;
mod trackers;
mod watch;
mod work;
mod work_loop;

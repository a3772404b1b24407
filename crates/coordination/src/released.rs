//! The names that this crate has released for items that now have others.

pub use crate::service::{CoordinationService as Desk, OtherLayers as Surroundings};

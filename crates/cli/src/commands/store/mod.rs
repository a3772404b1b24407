//! What to do about a store that was left behind.

mod adopt;
mod ignore;

pub(crate) use self::adopt::Adopt;
pub(crate) use self::ignore::Ignore;

//! The store's own tasks.

mod add;
mod done;
mod drop;
mod list;
mod reopen;

pub(crate) use self::add::Add;
pub(crate) use self::done::Done;
pub(crate) use self::drop::Drop;
pub(crate) use self::list::List;
pub(crate) use self::reopen::Reopen;

//! Lines of reasoning.

mod close;
mod list;

pub(crate) use self::close::Close;
pub(crate) use self::list::List;

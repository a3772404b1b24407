//! Taking work, and ending it.

mod abandon;
mod ask;
mod block;
mod create;
mod done;
mod flags;
mod list;
mod next;
mod renew;

pub(crate) use self::abandon::Abandon;
pub(crate) use self::ask::Ask;
pub(crate) use self::block::Block;
pub(crate) use self::create::Create;
pub(crate) use self::done::Done;
pub(crate) use self::list::List;
pub(crate) use self::next::Next;
pub(crate) use self::renew::Renew;

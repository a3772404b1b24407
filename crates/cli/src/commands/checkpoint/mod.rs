//! Recording where things stand.

mod create;
mod list;
mod note;
mod show;

pub(crate) use self::create::Create;
pub(crate) use self::list::List;
pub(crate) use self::note::AddNote;
pub(crate) use self::show::Show;

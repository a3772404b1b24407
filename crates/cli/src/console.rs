//! Standard output, standard error and exit codes.

use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::process::ExitCode;

use project_state_base::text::without_passwords;
use project_state_base::{Code, Error, Notice, Place, Result};

use crate::colour::painted;
use crate::format::Format;
use crate::progress::ProgressLine;
use crate::text;

/// How the process ends.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Exit {
    Success = 0,
    Refused = 1,
    WrongArguments = 2,
    Busy = 75,
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        (exit as u8).into()
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Console {
    shows_warnings: bool,
    pub(crate) progress: &'static ProgressLine,
}

impl Console {
    pub(crate) fn new(shows_warnings: bool) -> Self {
        Self { shows_warnings, progress: Box::leak(Box::default()) }
    }

    /// Writes `text` and a newline, and says whether anyone is still reading.
    pub(crate) fn print(self, mut text: String) -> Result<bool> {
        self.progress.end();
        text.push('\n');
        let mut stdout = io::stdout().lock();
        match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
            Ok(()) => Ok(true),
            Err(cause) if cause.kind() == ErrorKind::BrokenPipe => Ok(false),
            Err(cause) => {
                let message = format!("cannot write the answer: {cause}");
                Err(Error::new(Code::OutputFailed, message, "check where standard output goes"))
            }
        }
    }

    /// Like [`Self::print`]. On a terminal, what people read has colour.
    pub(crate) fn print_as(self, format: Format, text: String) -> Result<bool> {
        self.print(if format == Format::Text { painted(text, &io::stdout()) } else { text })
    }

    pub(crate) fn warn(self, notices: impl IntoIterator<Item = Notice>) {
        for notice in notices.into_iter().filter(|_| self.shows_warnings) {
            self.remark(&text::notice(&notice));
        }
    }

    pub(crate) fn fail(self, error: &Error) -> Exit {
        self.remark(&text::error(error));
        match error.code {
            Code::Busy | Code::StoreUnreachable => Exit::Busy,
            Code::AgentUnknown | Code::ClaimUnnamed => Exit::WrongArguments,
            _ => Exit::Refused,
        }
    }

    /// Shows each of `errors`. The exit is that of the last, or a refusal if there is none.
    pub(crate) fn fail_each(self, errors: &[Error]) -> Exit {
        let mut exit = Exit::Refused;
        for error in errors {
            exit = self.fail(error);
        }
        exit
    }

    /// Writes a line to standard error. If that fails there is nowhere left to say so.
    pub(crate) fn remark(self, line: &str) {
        self.progress.end();
        let _ = io::stderr().write_all(painted(without_passwords(line) + "\n", &io::stderr()).as_bytes());
    }
}

/// The error for a path that `--out` names.
pub(crate) fn unwritable(path: &Path) -> impl Fn(io::Error) -> Error {
    move |cause| {
        Error::new(Code::OutputFailed, format!("cannot write it: {cause}"), "name a path that you can write with --out")
            .at(Place::file(path.to_string_lossy()))
    }
}

/// Refuses a relative `path` that is a symbolic link, since a cloned repo can hold one under a likely name for `--out`.
pub(crate) fn refuse_link(path: &Path) -> io::Result<()> {
    if path.is_relative() && path.is_symlink() { Err(io::Error::other("it is a symbolic link")) } else { Ok(()) }
}

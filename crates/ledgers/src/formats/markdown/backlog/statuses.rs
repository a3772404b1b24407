//! What a project's statuses mean.
//!
//! Backlog.md takes only the last status for finished. People add `Blocked` or `Wontfix` after `Done` all the same, so
//! the words decide here, and the order only where they say nothing.

use foldhash::HashMap;

use crate::choice::{is_same_name, normalised_name};
use crate::declarations::Declarations;
use crate::model::{Class, Finding, Modifier, Status};

const USUAL: [&str; 3] = ["To Do", "In Progress", DONE];
const DONE: &str = "Done";
/// Of a longer status, only these are looked at.
const MOST_WORDS: usize = 8;

/// The whole statuses that say that the work is done, the plainest first.
const FINISHED: &str = "done complete completed finished resolved closed erledigt fertig terminé hecho terminado \
                        concluído feito готово 完了 完成 已完成 완료";
/// Beside the first status and the default one, these whole statuses mean that nobody has begun.
const NOT_BEGUN: &str = "todo backlog open new ready planned next pending reopened";
// The lists below have the starts of words.
const CANCELLED: &str = "cancel wont dropped rejected declined abandon obsolete duplicate supersed invalid discard \
                         notplanned notdoing willnot withdrawn scrapped outofscope 取消 已取消 中止";
const BLOCKED: &str = "blocked onhold hold waiting stuck needsinfo 阻塞";
const PUT_OFF: &str = "deferred postponed parked paused shelved someday later icebox 保留";
const IN_REVIEW: &str = "review inreview test qa done verif";
const CHECKS: &str = "review inreview testing qa";
const BEGUN: &str = "progress inprogress doing wip active started";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Meaning {
    NotBegun,
    Begun,
    InReview,
    Finished,
    Cancelled,
    Blocked,
    PutOff,
}

pub(super) struct Statuses {
    /// In their order. There is at least one.
    listed: Vec<String>,
    default: Option<String>,
    /// The position of the one that finished work gets.
    finishing: Option<usize>,
}

impl Statuses {
    pub(super) fn new(listed: Option<Vec<String>>, default: Option<String>) -> Self {
        let listed = listed.filter(|listed| !listed.is_empty()).unwrap_or_else(|| USUAL.map(String::from).into());
        let by_word = FINISHED.split_whitespace().find_map(|word| listed.iter().position(|own| letters(own) == word));
        let finishing = by_word.or_else(|| finishing_by_place(&listed));
        Self { listed, default, finishing }
    }

    /// The status that finished work gets.
    pub(super) fn finishing(&self) -> &str {
        self.finishing.map_or(DONE, |position| &self.listed[position])
    }

    pub(super) fn is_finished(&self, status: &str) -> bool {
        self.meaning(status) == Meaning::Finished
    }

    /// Gives each task that is not in `completed/` the meaning of its status.
    pub(super) fn settle(&self, declarations: &mut Declarations) {
        let mut meanings = HashMap::<String, Meaning>::default();
        for task in &mut declarations.entities {
            let origin = task.origin();
            let Some(progress) = task.progress.as_mut().filter(|own| own.status != Status::Verified) else { continue };
            let Some(status) = &progress.stage else { continue };
            let meaning = meanings.get(status).copied().unwrap_or_else(|| {
                let meaning = self.meaning(status);
                if self.position(status).is_none() && !matches!(meaning, Meaning::Finished | Meaning::Cancelled) {
                    let message =
                        format!("`{status}` is not one of the statuses, so a task that has it is not finished");
                    declarations.findings.push(Finding::new(Class::UnknownWord, &task.entity.uri, origin, message));
                }
                meanings.insert(status.clone(), meaning);
                meaning
            });
            (progress.status, progress.modifier) = match meaning {
                Meaning::NotBegun => (Status::Planned, None),
                Meaning::Begun => (Status::Wip, None),
                Meaning::InReview => (Status::InReview, None),
                Meaning::Finished => (Status::Verified, None),
                Meaning::Cancelled => (Status::Planned, Some(Modifier::Retired)),
                Meaning::Blocked => (Status::Planned, Some(Modifier::Blocked)),
                Meaning::PutOff => (Status::Planned, Some(Modifier::Skipped)),
            };
        }
    }

    fn position(&self, status: &str) -> Option<usize> {
        self.listed.iter().position(|listed| is_same_name(listed, status))
    }

    fn meaning(&self, status: &str) -> Meaning {
        let position = self.position(status);
        let follows_the_finish = position.zip(self.finishing).is_some_and(|(own, finishing)| own > finishing);
        let is_first = position == Some(0) || self.default.as_ref().is_some_and(|first| is_same_name(first, status));
        match unfinished_meaning(status) {
            _ if is_same_name(status, self.finishing()) => Meaning::Finished,
            // Before the finish, it is a review that has sent the work back.
            Some(Meaning::Cancelled) if letters(status) == "rejected" && !follows_the_finish => Meaning::Blocked,
            Some(meaning) => meaning,
            None if is_first => Meaning::NotBegun,
            // `Verified` after `Done` is further on, and `In Review` there was only added later.
            None if follows_the_finish && !is_a_check(status) => Meaning::Finished,
            None if has_word(status, IN_REVIEW) => Meaning::InReview,
            None => Meaning::Begun,
        }
    }
}

/// The last status whose words do not say that the work is unfinished, if it comes after all that say it is under way.
fn finishing_by_place(listed: &[String]) -> Option<usize> {
    let is_candidate = |status: &String| unfinished_meaning(status).is_none() && !is_a_check(status);
    let last = listed.iter().rposition(is_candidate).filter(|position| *position > 0)?;
    listed[last..].iter().all(|status| unfinished_meaning(status) != Some(Meaning::Begun)).then_some(last)
}

/// Whether `status` says that the work has yet to be checked. `Reviewed` says that it has been.
fn is_a_check(status: &str) -> bool {
    has_word(status, CHECKS) && !has_word(status, "reviewed passed approved")
}

/// What `status` means wherever it is in the list, if its words say that the work is not done.
fn unfinished_meaning(status: &str) -> Option<Meaning> {
    let by_words = [
        (CANCELLED, Meaning::Cancelled),
        (BLOCKED, Meaning::Blocked),
        (PUT_OFF, Meaning::PutOff),
        (BEGUN, Meaning::Begun),
    ];
    let name = letters(status);
    if NOT_BEGUN.split_whitespace().any(|word| word == name) || has_word(status, "notstarted") {
        return Some(Meaning::NotBegun);
    }
    let meaning = by_words.into_iter().find(|(words, _)| has_word(status, words)).map(|(_, meaning)| meaning);
    // `Waiting for review` is a review.
    meaning.filter(|meaning| *meaning != Meaning::Blocked || !has_word(status, "review"))
}

/// Whether one of `starts` begins at a word of `status`. It may run on over several, as `wont` does in `Won't fix`.
fn has_word(status: &str, starts: &str) -> bool {
    let after_gaps = status.match_indices([' ', '-', '_', '/', ':', '(']).map(|(gap, _)| gap + 1);
    let mut tails = [0].into_iter().chain(after_gaps).take(MOST_WORDS).map(|start| letters(&status[start..]));
    tails.any(|tail| starts.split_whitespace().any(|start| tail.starts_with(start)))
}

/// `status` in lower case, without spaces, punctuation or emoji.
fn letters(status: &str) -> String {
    normalised_name(status).chars().filter(|c| c.is_alphanumeric()).collect()
}

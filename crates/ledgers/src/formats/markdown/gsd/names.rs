//! What GSD's numbers and the names of its files say.

use std::fmt;

use crate::model::{Kind, Uri};
use crate::paths::{folder_of, join};

pub(super) const ROADMAP: &str = ".planning/ROADMAP.md";
pub(super) const PHASES: &str = ".planning/phases";

/// The number of a phase or a plan, such as `06.2`, `12A` or `06.2-01`. Leading zeros do not count, and 2.10 is after 2.9.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Number(Vec<(u32, Option<char>)>);

impl Number {
    /// The number that is all of `word`.
    pub(super) fn parse(word: &str) -> Option<Self> {
        let part = |part: &str| {
            let letter = part.chars().last().filter(char::is_ascii_alphabetic);
            let digits = &part[..part.len() - usize::from(letter.is_some())];
            Some((digits.parse().ok()?, letter.map(|letter| letter.to_ascii_lowercase())))
        };
        word.split(['.', '-']).map(part).collect::<Option<_>>().map(Self)
    }

    /// The first `most` numbers between the hyphens of `name`, which may start with a project's code: `FER-04-01-fares`.
    pub(super) fn leading(name: &str, most: usize) -> Option<Self> {
        let pieces = name.split(['-', '_', ' ', '/']).map(Self::parse).enumerate();
        let numbers =
            pieces.skip_while(|(place, number)| *place == 0 && number.is_none()).map_while(|(_, number)| number);
        numbers.take(most).reduce(|whole, next| whole.then(&next))
    }

    pub(super) fn then(&self, next: &Self) -> Self {
        Self([&self.0[..], &next.0].concat())
    }

    /// Whether it is `other`, or a phase that was inserted after that.
    pub(super) fn is_within(&self, other: &Self) -> bool {
        self.0.starts_with(&other.0)
    }

    /// GSD parks ideas as the phases 999.1, 999.2 and so on.
    pub(super) fn is_backlog(&self) -> bool {
        self.0.first().is_some_and(|(whole, _)| *whole == 999)
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let part = |(digits, letter): &(u32, Option<char>)| {
            format!("{digits}{}", letter.map(String::from).unwrap_or_default())
        };
        f.write_str(&self.0.iter().map(part).collect::<Vec<_>>().join("."))
    }
}

/// A PLAN file, by its path.
pub(super) struct PlanFile<'a> {
    pub(super) path: &'a str,
    /// The name of its phase's folder.
    pub(super) folder: &'a str,
    /// Its name without `PLAN` and `.md`.
    pub(super) id: String,
    stem: &'a str,
}

impl<'a> PlanFile<'a> {
    /// None for a file that only has the word in its name, such as `04-PLAN-REVIEW.md` or `TEST_PLAN.md`.
    pub(super) fn at(path: &'a str) -> Option<Self> {
        let folder = path.strip_prefix(PHASES)?.split('/').nth(1)?;
        let stem = path.rsplit('/').next()?.strip_suffix(".md")?;
        let (before, after) = stem.rsplit_once("PLAN")?;
        let is_numbered = after.strip_prefix('-').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
        let is_derived = after.contains("SUMMARY") || after.ends_with("-OUTLINE") || after.ends_with(".pre-bounce");
        let is_plan = (before.is_empty() || before.ends_with('-')) && (after.is_empty() || is_numbered && !is_derived);
        is_plan.then(|| Self { path, folder, id: id_in(stem), stem })
    }

    /// Phase numbers start again with a new milestone, so the folder is a part of the name.
    pub(super) fn uri(&self) -> Uri {
        Uri::new(Kind::Task, format_args!("gsd/{}/{}", self.folder, self.id))
    }

    /// The paths at which GSD takes a file as this plan's summary, the usual one first.
    pub(super) fn summaries(&self) -> impl Iterator<Item = String> {
        let (before, after) = self.stem.rsplit_once("PLAN").unwrap_or_default();
        let numbers: Vec<&str> =
            self.id.split('-').take_while(|piece| Number::parse(piece).is_some()).take(2).collect();
        let without_words = (numbers.len() == 2).then(|| format!("{}-SUMMARY", numbers.join("-")));
        let stems =
            [format!("{before}SUMMARY{after}"), format!("{}-SUMMARY", self.stem)].into_iter().chain(without_words);
        stems.map(|stem| join(folder_of(self.path), &format!("{stem}.md")))
    }
}

/// The id in a plan's name, however much of the file's path that is.
pub(super) fn id_in(name: &str) -> String {
    let stem = name.rsplit('/').next().unwrap_or_default().trim_end_matches(".md");
    let pieces: Vec<&str> = stem.split('-').filter(|piece| *piece != "PLAN").collect();
    if pieces.is_empty() { "plan".into() } else { pieces.join("-") }
}

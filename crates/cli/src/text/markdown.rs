//! Sections of Markdown in which users' text stays text.

use project_state_base::Timestamp;
pub(crate) use project_state_base::text::{clipped, inline};
use project_state_base::text::{printable, without_markup};

use super::blocks;

/// Opens and closes a code block. The lines between are indented, so that none of them can close it.
pub(crate) const FENCE: &str = "```";

/// A heading and what is under it. One with nothing to say is left out.
pub(crate) struct Section {
    pub(crate) title: &'static str,
    /// Each is one or more finished lines.
    pub(crate) items: Vec<String>,
    /// How many items there are, shown or not.
    pub(crate) total: usize,
    /// The arguments of the command that shows them all.
    pub(crate) whole: String,
}

impl Section {
    pub(crate) fn new(title: &'static str, items: impl IntoIterator<Item = String>) -> Self {
        let items = Vec::from_iter(items);
        Self { title, total: items.len(), items, whole: "state".into() }
    }

    pub(crate) fn list<T: AsRef<str>>(title: &'static str, items: impl IntoIterator<Item = T>) -> Self {
        Self::new(title, items.into_iter().map(|item| bullet(item.as_ref())))
    }

    /// The code blocks of `text` stay code, so that nothing in them needs escaping.
    pub(crate) fn paragraph(title: &'static str, text: &str) -> Self {
        let mut is_in_code = false;
        let line = |line: &str| {
            let language = line.trim().strip_prefix(FENCE).filter(|rest| rest.chars().all(char::is_alphanumeric));
            let is_fence = language.is_some_and(|language| !is_in_code || language.is_empty());
            is_in_code ^= is_fence;
            if is_fence {
                FENCE.into()
            } else if is_in_code {
                verbatim(line)
            } else {
                inline(line)
            }
        };
        Self::new(title, text.trim().lines().map(line))
    }

    /// Says that there are `total` items, and that `whole` shows them.
    pub(crate) fn of(self, total: usize, whole: impl Into<String>) -> Self {
        Self { total, whole: whole.into(), ..self }
    }

    /// Says that `whole` shows what may be cut from it later.
    pub(crate) fn shown_by(self, whole: &str) -> Self {
        Self { whole: whole.into(), ..self }
    }

    pub(crate) fn render(&self) -> String {
        if self.total == 0 {
            return String::new();
        }
        let more = self.total.saturating_sub(self.items.len());
        let more = (more > 0).then(|| bullet(&format!("… and {more} more: `project-state {}`", self.whole)));
        let closing_fence = (self.items.iter().filter(|item| *item == FENCE).count() % 2 == 1).then(|| FENCE.into());
        let lines: Vec<&str> = self.items.iter().chain(&closing_fence).chain(&more).map(String::as_str).collect();
        format!("## {}\n{}", self.title, lines.join("\n"))
    }
}

/// `opening`, and then the sections that are not empty.
pub(crate) fn document(opening: String, sections: &[Section]) -> String {
    blocks([opening].into_iter().chain(sections.iter().map(Section::render)))
}

pub(crate) fn bullet(text: &str) -> String {
    format!("- {}", inline(text))
}

/// A bullet for each line, or just `if_empty`.
pub(crate) fn bullets(lines: impl IntoIterator<Item = String>, if_empty: &str) -> String {
    let lines: Vec<String> = lines.into_iter().map(|line| bullet(&line)).collect();
    if lines.is_empty() { if_empty.into() } else { lines.join("\n") }
}

/// A bullet, and bullets under it.
pub(crate) fn with_details(first: &str, details: impl IntoIterator<Item = String>) -> String {
    details.into_iter().fold(bullet(first), |text, detail| format!("{text}\n  {}", bullet(&detail)))
}

/// Like `clipped`, for a line that is escaped already. A code span is kept whole or not at all.
pub(crate) fn clipped_line(line: &str, longest: usize) -> String {
    let cut = clipped(line, longest);
    let open_span = cut.bytes().zip(without_markup(&cut).bytes()).position(|(plain, escaped)| plain != escaped);
    open_span.filter(|_| cut != line).map_or(cut, |start| format!("{}…", &line[..start]))
}

/// An indented code block, in which nothing has any meaning.
pub(crate) fn verbatim(text: &str) -> String {
    text.lines().map(|line| format!("    {}", printable(&line.replace('\t', "    ")))).collect::<Vec<_>>().join("\n")
}

pub(crate) fn age(then: Timestamp, now: Timestamp) -> String {
    match now.seconds_since(then) / 60 {
        ..1 => "just now".into(),
        minutes @ 1..60 => format!("{minutes}m ago"),
        minutes @ 60..1440 => format!("{}h ago", minutes / 60),
        minutes @ 1440..43_200 => format!("{}d ago", minutes / 1440),
        _ => then.date(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_stays_as_it_was_written_and_no_cut_lets_it_out() {
        let mut section = Section::paragraph("Details", "<b>\n```rust\nVec<T>\n## x\n```");
        assert_eq!(section.render(), "## Details\n&lt;b>\n```\n    Vec<T>\n    ## x\n```");
        section.items.truncate(3);
        assert!(section.render().contains("Vec<T>\n```\n- … and 2 more"));
        assert_eq!(clipped_line(&format!("see `<img src=x> {}`", "y".repeat(99)), 60), "see …");
    }

    #[test]
    fn ages_grow_coarser_and_end_in_a_date() {
        let then: Timestamp = "2026-03-02T09:00:00Z".parse().unwrap();
        let ages = [-5, 59, 60, 7200, 29 * 86_400, 30 * 86_400].map(|seconds| age(then, then.plus_seconds(seconds)));
        assert_eq!(ages, ["just now", "just now", "1m ago", "2h ago", "29d ago", "2026-03-02"]);
    }
}

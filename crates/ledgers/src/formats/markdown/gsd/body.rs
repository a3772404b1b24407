//! The body of a PLAN file: prose and code between tags that only look like XML.

/// The tags of a task, with the words that stand for each in a work order.
const LABELS: [(&str, &str); 12] = [
    ("tasks", ""),
    ("task", ""),
    ("name", ""),
    ("interfaces", ""),
    ("files", "Files: "),
    ("read_first", "Read first: "),
    ("behavior", "Behaviour: "),
    ("action", "Do: "),
    ("verify", "Verify: "),
    ("automated", ""),
    ("acceptance_criteria", "Accept if: "),
    ("done", "Done when: "),
];

/// What is left of a body, as its elements are taken out.
pub(super) struct Body(String);

impl Body {
    pub(super) fn of(text: &str) -> Self {
        Self(format!("\n{text}"))
    }

    /// Removes the first element `tag` that starts a line, and gives its content.
    pub(super) fn take(&mut self, tag: &str) -> String {
        let (opening, closing) = (format!("\n<{tag}>"), format!("</{tag}>"));
        let Some(start) = self.0.find(&opening) else { return String::new() };
        let inside = start + opening.len();
        let Some(length) = self.0[inside..].find(&closing) else { return String::new() };
        let content = self.0[inside..inside + length].trim().to_owned();
        self.0.replace_range(start..inside + length + closing.len(), "");
        content
    }

    pub(super) fn rest(&self) -> String {
        without_tags(&self.0)
    }
}

/// `text` with labels for the tags of tasks. Only those at the ends of a line are changed, since the code in it has tags too.
pub(super) fn without_tags(text: &str) -> String {
    let mut plain = String::new();
    for line in text.lines() {
        let relabelled =
            LABELS.iter().fold(line.trim_end().to_owned(), |line, (tag, label)| relabel(&line, tag, label));
        let is_only_tags = relabelled.trim().is_empty() && !line.trim().is_empty();
        if !(is_only_tags || relabelled.is_empty() && plain.ends_with("\n\n")) {
            plain.extend([relabelled.trim_end(), "\n"]);
        }
    }
    plain.trim().into()
}

fn relabel(line: &str, tag: &str, label: &str) -> String {
    let line = line.strip_suffix('>').and_then(|rest| rest.strip_suffix(tag)?.strip_suffix("</")).unwrap_or(line);
    let after_name = line.trim_start().strip_prefix('<').and_then(|rest| rest.strip_prefix(tag));
    match after_name.filter(|rest| rest.starts_with(['>', ' '])).and_then(|rest| rest.split_once('>')) {
        Some((_, content)) => format!("{label}{}", content.trim_start_matches("<automated>")),
        None => line.into(),
    }
}

//! What sets each format of boxes apart.

/// Whose rules a file of boxes follows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::formats::markdown) enum Dialect {
    SpecKit,
    OpenSpec,
    Kiro,
    Checklist,
}

pub(super) struct Rules {
    /// Whether every line that looks like a box is one, even in a code fence, and no other line is.
    pub(super) counts_lines: bool,
    /// The characters in a box that mean "in progress" and "dropped".
    pub(super) begun: Option<char>,
    pub(super) dropped: Option<char>,
    pub(super) tags: Tags,
    /// Whether only the innermost boxes are work, and a box's number says whose part it is.
    pub(super) has_only_leaves: bool,
    pub(super) grouping: Grouping,
    pub(super) ordering: Ordering,
    pub(super) headings_as_tasks: HeadingsAsTasks,
    /// Whether the file is all there is to the plan, and so has its title and its goal.
    pub(super) stands_alone: bool,
}

/// How a box says that it is parallel, or more.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Tags {
    None,
    /// `[P] [US1]`
    Square,
    /// `(P)`, and a star for an optional one.
    Round,
}

/// Which of the headings above a box is its parent.
#[derive(Clone, Copy)]
pub(super) enum Grouping {
    Innermost,
    Numbered,
    Phase,
}

/// When a heading such as `Task 3` is one task, and the boxes under it are its steps.
#[derive(Clone, Copy)]
pub(super) enum HeadingsAsTasks {
    Never,
    /// The format's own tasks are numbered boxes, and the file has none.
    WithoutNumberedBoxes,
    Always,
}

/// The order of the boxes where the author states none.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Ordering {
    File,
    /// Phases in turn, and stories side by side.
    Phases,
    /// By a block of waves, if there is one.
    Waves,
    /// Sections side by side, unless they are numbered.
    Sections,
}

const PLAIN: Rules = Rules {
    counts_lines: false,
    begun: None,
    dropped: None,
    tags: Tags::None,
    has_only_leaves: false,
    grouping: Grouping::Innermost,
    ordering: Ordering::File,
    headings_as_tasks: HeadingsAsTasks::Never,
    stands_alone: false,
};

impl Dialect {
    pub(super) fn rules(self) -> &'static Rules {
        match self {
            Self::SpecKit => {
                &Rules { tags: Tags::Square, grouping: Grouping::Phase, ordering: Ordering::Phases, ..PLAIN }
            }
            Self::OpenSpec => &Rules { counts_lines: true, ..PLAIN },
            Self::Kiro => &Rules {
                begun: Some('-'),
                tags: Tags::Round,
                has_only_leaves: true,
                grouping: Grouping::Numbered,
                ordering: Ordering::Waves,
                headings_as_tasks: HeadingsAsTasks::WithoutNumberedBoxes,
                ..PLAIN
            },
            Self::Checklist => &Rules {
                dropped: Some('-'),
                ordering: Ordering::Sections,
                headings_as_tasks: HeadingsAsTasks::Always,
                stands_alone: true,
                ..PLAIN
            },
        }
    }
}

//! Every word of a plan's author that we act on. All are in lower case, with `|` between them.

use std::sync::LazyLock;

/// What a mark says of its task.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Sense {
    Done,
    SetAside,
    NotApproved,
    /// Not approved, unless some of it has been done anyway.
    Proposed,
    ForPerson,
    Blocked,
    Begun,
}

/// When words at the start of a clause are a mark. The likelier they are to be part of a task's own text, the less
/// may follow them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Reach {
    /// Whatever follows.
    Opening,
    /// Before punctuation or one of [`LINKS`], or in capitals.
    Linked,
    /// Before punctuation, or in capitals.
    Bare,
    /// Like `Linked`, in a heading only.
    Heading,
    /// Like `Linked`, in a status or a banner only.
    Status,
}

const MARKS: [(Sense, Reach, &str); 16] = [
    (
        Sense::SetAside,
        Reach::Linked,
        "deferred|postponed|skipped|dropped|descoped|de-scoped|out of scope|out-of-scope|not in scope|cancelled|canceled|\
         abandoned|superseded|obsolete|not needed|no longer needed|not applicable|not planned|won't do|won’t do|wont do|\
         won't fix|wontfix|will not do|diferido|descartado|延期|見送り|対象外|スキップ|跳过|跳過|暂缓|暫緩",
    ),
    (Sense::SetAside, Reach::Bare, "n/a|skip|defer|someday|parked|future work|future release|post-mvp"),
    (
        Sense::SetAside,
        Reach::Heading,
        "future|later|icebox|non-goals|non goals|not doing|out of this change|explicitly out of scope|maybe|rejected",
    ),
    (Sense::SetAside, Reach::Status, "stale|historical|archived|rejected|withdrawn|deprecated"),
    (Sense::Blocked, Reach::Linked, "blocked|on hold|waiting on|waiting for|bloqueado|保留|阻塞"),
    (Sense::Blocked, Reach::Status, "paused|stalled"),
    (
        Sense::ForPerson,
        Reach::Opening,
        "manual step|manual steps|manual test|manual tests|manual testing|manual check|manual checks|manual verification|\
         manual validation|manual smoke|manual qa|manual review|manual e2e|manual acceptance|manual deploy|manual action|\
         manual end-to-end|manual end to end|manual regression|manual browser test|manual ui test|\
         manually verify|manually test|manually check|manually confirm|manually validate|manually smoke|verify manually|\
         test manually|human check|human checkpoint|human smoke|human verification|human review|human approval|\
         human sign-off|human step|human action|operator smoke|operator step|operator action|owner action|\
         user action required|for the operator|needs a human|needs human|requires a human|requires human|\
         手動確認|手動テスト|手动测试|手动验证|手動測試|手動驗證",
    ),
    (
        Sense::ForPerson,
        Reach::Bare,
        "manual|manually|human|human only|human-only|human-in-the-loop|operator|owner only|user action|by hand|手動|手动|人工",
    ),
    (Sense::ForPerson, Reach::Linked, "do not run|don't run|do not execute|do not automate|not for agents"),
    (
        Sense::NotApproved,
        Reach::Status,
        "not approved|not yet approved|unapproved|awaiting approval|pending approval|needs approval|awaiting review|\
         not ready|do not implement|don't implement|do not start|do not begin|do not execute|do not build|未承認",
    ),
    (Sense::Proposed, Reach::Status, "proposed|proposal only"),
    (Sense::Done, Reach::Bare, "done|complete|completed|finished|implemented|shipped|merged|完了|完成"),
    (Sense::Done, Reach::Status, "done|complete|completed|finished|implemented|shipped|merged"),
    (Sense::Begun, Reach::Bare, "in progress|in-progress|wip"),
    (Sense::Begun, Reach::Status, "in progress|started|underway"),
    (Sense::SetAside, Reach::Opening, "moved to backlog|moved to the backlog|left for later"),
];

/// Marks only as the first words of a box. Further in, and in the title of a story, they describe the product.
pub(super) const LEADS: [(Sense, &str); 2] = [
    (
        Sense::ForPerson,
        "user generates|user provides|user runs|user executes|user approves|user confirms|user verifies|user decides",
    ),
    (
        Sense::Blocked,
        "after soak|after a soak|after the soak|after bake-in|after a bake-in|after the bake-in|after burn-in|\
         after a burn-in|after the burn-in",
    ),
];

/// The labels of the field that says where a task's work goes.
pub(super) const FILE_LABELS: &str = "file|files";
pub(super) const STATUS_LABELS: &str = "status|狀態|状态|状態|ステータス";
/// A sentence of a banner that has one of each of these two keeps the plan from being carried out.
pub(super) const THE_WHOLE_PLAN: &str = "this plan|this list|this task list|this spec|this change|this feature|\
    this proposal|these tasks|本清單|本清单|本計畫|本计划|本提案|本方案|この計画|本計画";
pub(super) const BANS: &str = "is not approved|are not approved|not yet approved|not been approved|is unapproved|\
    must not be executed|must not be implemented|must not be started|未核准|未批准|未承認|不得執行|不得直接執行|不得执行|\
    不得直接执行|實作禁止|実装禁止";
/// The whole names of headings and titles over what the author means to read or learn.
pub(super) const OWN_LISTS: &str =
    "reading list|study list|study todo|learning list|learning todo|to read|to study|to learn|things to learn";

/// What may follow a mark, as in "deferred until March" and "Deferred follow-ups".
pub(super) const LINKS: &str = "to|until|till|for|on|by|per|pending|because|since|as|from|this|these|yet|automatically|\
    without|work|tasks|items|follow-ups|followups|ideas|enhancements|improvements|considerations|original|beta";

/// After one of these, a word in capitals is a value that the task is about.
pub(super) const BEFORE_A_VALUE: &str = "to|as|is|are|in|or|and|a|an|the|status|state|with|of|show|when|if";

/// The characters in a box that are marks.
pub(super) const BOX_MARKS: [(Sense, &str); 2] = [(Sense::SetAside, "⏭❌🚫✖✗>"), (Sense::Blocked, "⛔⏸!")];
pub(super) const TICKS: &str = "✓✔✅☑";

/// Headings over conditions, whatever their boxes look like, and the labels of boxes that are conditions.
pub(super) const CONDITIONS: &str =
    "definition of done|success criteria|acceptance criteria|exit criteria|completion criteria";
/// Headings over conditions, if their boxes lack the numbers that the plan's tasks have.
pub(super) const CHECKLISTS: &str = "checklist|prerequisites|preconditions|self-review|review gates|success metrics";

/// Headings and labels of what holds for all of a plan's tasks.
pub(super) const CONSTRAINTS: &str = "constraints|global constraints|key constraints|technical constraints|ground rules|guardrails|conventions|non-goals";

/// Before a number, these make a heading a task. The next do so only where nothing finer is.
pub(super) const TASK_WORDS: &str = "task|sub-task|subtask|任務|任务|タスク";
pub(super) const STAGE_WORDS: &str = "phase|stage|step|milestone";
/// Before a number, these make a heading one of a sequence.
pub(super) const NUMBERED_SECTIONS: &str =
    "phase|stage|step|part|milestone|sprint|week|day|iteration|version|release|wave|task";

/// A task that says one of these writes a test that is meant to fail for now.
pub(super) const FAILING_TEST: &str =
    "failing test|failing unit test|failing spec|tdd red|must fail|(red)|[red]|**red**| red:";
/// A plan that says one of these wants the tasks under its headings of tests done before the rest.
pub(super) const TESTS_FIRST: &str =
    "must fail|fail before|failing before|tests first|test-first|write first|written first|tdd";

/// The labels of a line that lists all that its task or its plan needs.
pub(super) const DEPENDENCY_LABELS: &str = "depends on|depends upon|dependencies|dependency|depends|deps|blocked by|blocked on|\
    builds on|prerequisites|prerequisite|requires|依賴|依赖|依存";
pub(super) const NOTHING: &str = "none|nothing|n/a|no dependencies|—|-|–|なし|無|无";
/// In a task's own text: what introduces any number, a number that is plainly a task's, and an id that the plan has.
pub(super) const BEFORE_ANY_NUMBER: &str = "depends:|dependencies:";
pub(super) const BEFORE_A_TASK: &str = "depends on|blocked by|blocked on";
pub(super) const BEFORE_AN_ID: &str = "requires|after";
pub(super) const JOINERS: &str = "and|both";
pub(super) const RANGES: &str = "through|to|–";
/// A heading with one of these is over sentences about order.
pub(super) const ORDER_HEADINGS: &str = "dependenc|execution order|依賴|依赖|相依|依存";
/// In such a sentence: what follows has to come first.
pub(super) const NEEDS: &str = "depends|depend|dependent|requires|require|needs|need|after|builds|build|extends|reuses|follows|blocked|依賴|依赖|相依|依存";
/// What follows has to wait.
pub(super) const PRECEDES: &str = "blocks|before";
/// What follows is no dependency after all.
pub(super) const RELEASES: &str = "parallel|independent|independently|alongside|concurrently|may|optional|optionally|soft|\
    unblocks|enables|benefits|pairs|coordinates|related|supersedes|並行|并行|平行";
/// The tasks that such a sentence opens with do not wait for each other, unless one of the next follows.
pub(super) const SIDE_BY_SIDE: &str = "parallel|independent|independently|concurrently";
pub(super) const BEFORE_OTHERS: &str = "with|of|to|from";
/// The order is left to the reader.
pub(super) const CHOICES: &str = "or|either";
pub(super) const NEGATIONS: &str = "no|not|none|never|without|nor|doesn't|cannot|can't|不|無|无";
/// Words that add nothing to a list of what is needed.
pub(super) const FILLERS: &str =
    "on|upon|only|and|both|being|is|are|complete|completion|completed|done|phase|task|tasks|all";

/// The phrases of [`MARKS`] that have the first letter of `text`. Every open task's title is tried, so this has to be quick.
pub(super) fn marks_like(text: &str) -> &'static [(Sense, Reach, &'static str)] {
    fn initial(text: &str) -> Option<u8> {
        text.as_bytes().first().map(u8::to_ascii_lowercase)
    }
    static SORTED: LazyLock<Vec<(Sense, Reach, &str)>> = LazyLock::new(|| {
        let rows = MARKS
            .into_iter()
            .flat_map(|(sense, reach, phrases)| each(phrases).map(move |phrase| (sense, reach, phrase)));
        let mut rows: Vec<_> = rows.collect();
        rows.sort_by_key(|(.., phrase)| initial(phrase));
        rows
    });
    let start = SORTED.partition_point(|(.., phrase)| initial(phrase) < initial(text));
    let end = SORTED.partition_point(|(.., phrase)| initial(phrase) <= initial(text));
    &SORTED[start..end]
}

pub(super) fn each(words: &'static str) -> impl Iterator<Item = &'static str> {
    words.split('|')
}

/// Whether `word`, in any letter case, is one of `words`.
pub(super) fn has(words: &'static str, word: &str) -> bool {
    each(words).any(|known| known.eq_ignore_ascii_case(word))
}

/// Whether `text`, which is in lower case, has any of `words` in it.
pub(super) fn is_any_in(words: &'static str, text: &str) -> bool {
    each(words).any(|known| text.contains(known))
}

/// What follows `phrase`, if `text` starts with it as whole words.
pub(super) fn after<'t>(phrase: &str, text: &'t str) -> Option<&'t str> {
    let (start, rest) = text.split_at_checked(phrase.len())?;
    let goes_on = rest.strip_prefix(['-', '_', '/']).unwrap_or(rest).starts_with(|c: char| c.is_ascii_alphanumeric());
    (start.eq_ignore_ascii_case(phrase) && !goes_on).then_some(rest)
}

/// The value of a line such as `- **Status**: done`, if its label is one of `labels`.
pub(super) fn labelled<'t>(labels: &'static str, line: &'t str) -> Option<&'t str> {
    let line = line.trim_start_matches(|c: char| !c.is_alphanumeric());
    let value = each(labels)
        .find_map(|label| after(label, line)?.trim_start_matches(['*', '_', ' ']).strip_prefix([':', '：']));
    Some(value?.trim_matches(['*', '_', ' ']))
}

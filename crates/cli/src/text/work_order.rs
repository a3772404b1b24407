//! The work order, and the receipt for a claim's end, as Markdown.

use std::collections::HashSet;

use project_state_base::Timestamp;
use project_state_base::text::{command_line, first_few, shell_word};
use project_state_coordination::model::{ClaimProgress, ClaimStatus, Evidence, Task, Wait};
use project_state_coordination::service::earlier_work::EarlierWork;
use project_state_coordination::service::ending::EndedClaim;
use project_state_coordination::service::work_order::{AttemptView, Claimed, Returned, SentBackView};
use project_state_projector::model::{Description, Uri};
use project_state_projector::packages::TouchedCode;
use project_state_projector::query::count_tokens;
use project_state_projector::work::{Related, Step, WorkItem};

use super::checkpoint::{claim, claim_terms, word};
use super::markdown::{Section, bullet, clipped, clipped_line, inline, verbatim};
use super::{affixed, blocks, on_one_line};

/// Leaves room, under 8,000, for another tokenizer's count.
const MOST_TOKENS: usize = 7500;
/// Lists of other work and of files show this many.
const LISTED: usize = 12;
const LONGEST_TITLE: usize = 300;
const UNATTENDED: &str = "\
Nobody is watching, so a question in your reply is not read. Use these commands, or the MCP tools of project-state:
- If a person has to decide something: `project-state claim ask QUESTION`, then exit.
- If another task has to come first: `project-state claim block --on TASK`, then exit.
- For other work that you find: `project-state task add TEXT --description TEXT`. Do not do it now.
- For a decision that others must keep to: `project-state checkpoint create --message TEXT --add-decision TEXT`.
- If no file outside the plan has to change: `project-state claim done --note WHY`, then exit.";
pub(crate) const FOR_REVERTED_WORK: &str = " (made for work that was reverted)";

pub(crate) fn work_order(it: &Claimed) -> String {
    let now = Timestamp::now();
    let id = it.claim.id.short();
    let is_supervised = it.claim.progress.supervised;
    let is_whole = it.claim.entity.is_some() && it.item.as_ref().is_none_or(|item| item.steps.is_empty());
    let opening = format!(
        "{} {}\n{}\n{}",
        if it.resumed { "Resumed" } else { "Claimed" },
        it.claim.id,
        bullet(&if has_own_scope(it) { claim(&it.claim, now) } else { claim_terms(&it.claim, now) }),
        match is_supervised {
            true => "Do this one task in this folder, on this branch, and then exit. Your changes are then committed, tested and landed for you.".into(),
            false => format!("When it is finished: `project-state claim done {id}{}`", if is_whole && !it.is_closed_by_landing { " --close" } else { "" }),
        },
    );
    let title = it.claim.title.as_deref().or(it.item.as_ref().map(|item| item.uri.as_str()));
    // The text of a task in the store can be pages long.
    let heading = title.map(|title| format!("# {}", inline(&clipped(&on_one_line(title), LONGEST_TITLE))));
    let subject = it.claim.subjects().first().map(|name| shell_word(name)).unwrap_or_default();
    let decisions = it.decisions.iter().rev().map(|it| {
        let origin = affixed(it.author.as_ref(), " (", ")") + &affixed(it.path.as_ref(), " (", ")");
        format!("{}{origin}{}", it.text, if it.reverted { FOR_REVERTED_WORK } else { "" })
    });
    let overlaps =
        it.overlaps.iter().map(|it| format!("{} ({}): {}", it.agents[1], it.titles[1], first_few(&it.files)));

    let questions = it.open_questions.iter().map(|it| format!("{}{}", it.text, affixed(it.author.as_ref(), " (", ")")));
    let mut sections = vec![
        Section::list("Where it stands", standing(it)),
        Section::list("What people have said", it.answers.iter().flat_map(word))
            .shown_by(&format!("recall --about {subject}")),
        Section::list("Open questions", questions),
    ];
    sections.extend(it.task.iter().flat_map(|task| task_sections(task, title)));
    sections.extend(it.item.iter().flat_map(|item| item_sections(item, it.claim.title.as_deref())));
    // A supervised agent may be allowed to run no other test.
    sections.extend(it.code.iter().flat_map(|code| code_sections(code, !is_supervised || it.tests.is_empty())));
    sections.push(Section::list("It lands only if this passes", &it.tests));
    sections.extend([
        Section::list("Decisions that stand", decisions).of(it.decisions.len(), format!("recall --about {subject}")),
        Section::new("From the work before it", it.earlier_work.iter().map(earlier_work))
            .shown_by("recall --about URI"),
        Section::new("Earlier attempts", it.attempts.iter().map(attempt)).of(it.attempts_total, "claim list --all"),
        Section::new("Where you left off", summary_and_note(it.last_summary.as_deref(), &it.claim.progress, "")),
        failure(it),
        Section::list("Others on the same files", overlaps.take(LISTED)).of(it.overlaps.len(), "standup"),
    ]);
    let by_hand = format!(
        "To prove the work, add `-- TEST_COMMAND` to that command. To hand it over: `project-state claim abandon {id} --note TEXT`. \
         If a person has to decide something: `project-state claim ask QUESTION`. If another task has to come first: \
         `project-state claim block --on TASK`."
    );
    let ending = if is_supervised { UNATTENDED.into() } else { by_hand };
    let render = |sections: &[Section]| {
        let start = [opening.clone()].into_iter().chain(heading.clone());
        blocks(start.chain(sections.iter().map(Section::render)).chain([ending.clone()]))
    };
    while count_tokens(&render(&sections)) > MOST_TOKENS && shorten_the_longest(&mut sections) {}
    render(&sections)
}

/// Whether the claimant said what they are doing, in other words than the order has anyway.
fn has_own_scope(it: &Claimed) -> bool {
    let scope = on_one_line(it.claim.scope.trim_end_matches('…'));
    let texts = it.item.iter().flat_map(|item| &item.description.passages).map(|(_, text)| text);
    let mut printed = texts.chain(&it.claim.title).cloned().chain(it.claim.subjects());
    !printed.any(|text| on_one_line(&text).starts_with(&scope))
}

fn standing(it: &Claimed) -> Vec<String> {
    let place = affixed(it.trunk.as_ref(), " on ", "");
    let returned = it.returned.map(|why| match why {
        Returned::Reverted => format!("It was finished before, and has been reverted{place}."),
        Returned::Reopened => "It was finished before, and has been reopened.".into(),
    });
    let parts = it.parts_finished.then(|| "All its parts are finished; only checking and closing it remain.".into());
    let earlier = it
        .has_earlier_work
        .then(|| "The work of the last attempt is in this folder, uncommitted. Go on from it.".to_owned());
    let Some(SentBackView { why, landed_meanwhile }) = &it.sent_back else {
        return returned.into_iter().chain(parts).chain(earlier).collect();
    };
    let lines = [
        Some(format!("It was done and sent back, since {}.", why.cause)),
        (!why.files.is_empty()).then(|| format!("The files: {}", why.files.join(", "))),
        (!landed_meanwhile.is_empty()).then(|| format!("Landed meanwhile: {}", landed_meanwhile.join("; "))),
        earlier
            .or(it
                .claim
                .progress
                .supervised
                .then(|| format!("You start afresh. To see that work: `git diff HEAD...{}`.", why.work)))
            .or(Some(format!(
                "To go on from that work: `git merge {}`, then `git merge {}`.",
                why.work,
                it.trunk.as_deref().unwrap_or_default()
            ))),
    ];
    lines.into_iter().flatten().collect()
}

fn task_sections(task: &Task, title: Option<&str>) -> [Section; 3] {
    let is_heading = Some(&*task.text) == title && task.text.len() <= LONGEST_TITLE && !task.text.contains('\n');
    let texts = [(!is_heading).then_some(&task.text), task.description.as_ref()];
    let text = Vec::from_iter(texts.into_iter().flatten().map(|text| &**text)).join("\n\n");
    [
        Section::paragraph("Description", &text).shown_by("task list --json"),
        Section::list("It needs", &task.blocked_by).shown_by("task list"),
        Section::list("Found while working on", &task.discovered_from),
    ]
}

/// The newest test that failed on this work, unless it has been finished since.
fn failure(it: &Claimed) -> Section {
    let unfinished =
        it.attempts.iter().map(|attempt| &attempt.view.claim).take_while(|it| it.status != ClaimStatus::Done);
    let failed = [&it.claim].into_iter().chain(unfinished).find_map(|claim| claim.progress.failed_check.as_ref());
    let failed = failed.or(it.sent_back.as_ref().and_then(|it| it.why.failed_check.as_ref()));
    let lines = failed.into_iter().flat_map(|check| {
        let output = (!check.output.is_empty()).then(|| format!("\n{}", verbatim(&check.output)));
        [inline(&format!("`{}` {}", check.command, check.cause))].into_iter().chain(output)
    });
    Section::new("The test that failed last", lines).shown_by("claim list --all --json")
}

/// An entity's texts, without one that only repeats its `title`. The command `whole` shows what is cut.
pub(crate) fn passages(description: &Description, title: Option<&str>, whole: &str) -> Vec<Section> {
    let passages = description.passages.iter().filter(|(_, text)| Some(text.as_str()) != title);
    let section = |(heading, text): &(&'static str, String)| {
        Section::paragraph(heading, &text.replace('\t', "    ")).shown_by(whole)
    };
    passages.map(section).collect()
}

fn item_sections(item: &WorkItem, title: Option<&str>) -> Vec<Section> {
    let resolve = |uri: &str| format!("query resolve --uri {}", shell_word(uri));
    let whole = resolve(item.uri.as_str());
    let pack = format!("query focus_pack --uri {}", shell_word(item.uri.as_str()));
    let paths =
        |heading, paths: &[String]| Section::list(heading, paths.iter().take(2 * LISTED)).of(paths.len(), &*whole);
    let others =
        |heading, all: &[Related]| Section::list(heading, all.iter().take(LISTED).map(related)).of(all.len(), &*pack);
    let mut sections = passages(&item.description, title, &whole);
    let (due, others_steps): (Vec<&Step>, Vec<&Step>) = item.steps.iter().partition(|step| step.is_due);
    let how = (!due.is_empty()).then(|| {
        "Do these in order, and tick each in the plan once it is finished. Only ticked boxes close.".to_owned()
    });
    sections.extend([
        Section::new("Its open boxes", how.into_iter().chain(step_lines(&due))).shown_by(&pack),
        Section::list(
            "Leave these, which wait or are not for an agent",
            others_steps.iter().map(|step| related(&step.item)),
        )
        .shown_by(&pack),
    ]);
    sections.extend([paths("Files", &item.description.files), paths("Tests", &item.tests)]);
    let wholes = [("Part of", &item.parent), ("Its feature", &item.feature)];
    let wholes = wholes.into_iter().filter_map(|(heading, whole)| Some((heading, whole.as_ref()?)));
    sections.extend(wholes.map(|(heading, (parent, goal))| {
        let command = resolve(parent.uri.as_str());
        let goal = goal.as_deref().filter(|goal| Some(*goal) != parent.title.as_deref()).unwrap_or_default();
        let text = format!("{}\n{goal}", related(parent));
        // A plan's own files, which are listed below, say more than that command does.
        let in_full =
            item.description.documents.is_empty().then(|| inline(&format!("In full: `project-state {command}`")));
        Section::new(heading, text.trim_end().lines().map(inline).chain(in_full)).shown_by(&command)
    }));
    sections.extend([
        paths("To read", &item.description.documents),
        others("Its parts", if item.steps.is_empty() { &item.children } else { &[] }),
        others("It needs", &item.needs),
        others("Waiting for it", &item.waiting),
    ]);
    sections
}

/// Each step with its texts. The headings above it are given once.
fn step_lines(steps: &[&Step]) -> Vec<String> {
    let (mut lines, mut said) = (Vec::new(), HashSet::new());
    for step in steps {
        let id = step.item.uri.as_str().rsplit('/').next().unwrap_or_default();
        lines.push(bullet(&format!("{id}: {}", step.item.title.as_deref().unwrap_or_default())));
        let texts = step.description.passages.iter().map(|(_, text)| text).filter(|text| said.insert(*text));
        lines.extend(
            texts
                .flat_map(|text| text.lines())
                .filter(|line| !line.trim().is_empty())
                .map(|line| format!("  {}", inline(line))),
        );
    }
    lines
}

fn code_sections(code: &TouchedCode, with_commands: bool) -> [Section; 3] {
    let files = Vec::from_iter(code.files.iter().take(LISTED).map(|file| shell_word(file))).join(" ");
    let whole = format!("query affected --files {files}");
    let packages = |heading, all: &[Uri]| {
        Section::list(heading, all.iter().take(LISTED).map(Uri::to_string)).of(all.len(), &*whole)
    };
    [
        packages("Its packages", &code.packages),
        packages("Packages that depend on them", &code.dependents),
        Section::list("Test with", code.commands.values().filter(|_| with_commands).map(|it| command_line(it)))
            .shown_by(&whole),
    ]
}

fn related(it: &Related) -> String {
    format!("{}{}{}", it.uri, affixed(it.title.as_ref(), ": ", ""), if it.is_finished { " (finished)" } else { "" })
}

fn earlier_work(it: &EarlierWork) -> String {
    let line = bullet(&format!("{}{}, by {}", it.subject, affixed(it.title.as_ref(), ": ", ""), it.agent));
    let decisions = it.decisions.iter().map(|text| ("Decided", text.as_str()));
    let said = it.last_note.as_deref().map(|text| ("Note", text)).into_iter().chain(decisions);
    said.fold(line, |all, (name, text)| format!("{all}\n  {}", bullet(&format!("{name}: {}", on_one_line(text)))))
}

fn attempt(it: &AttemptView) -> String {
    let claim = &it.view.claim;
    let outcome = match (claim.status, &it.waits_for) {
        (_, Some(Wait::Question(_))) => "stopped to ask a question".into(),
        (_, Some(Wait::Task(other))) => format!("stopped to wait for {}", other.name()),
        (ClaimStatus::TakenOver, _) => "let the claim expire".into(),
        (ClaimStatus::Interrupted, _) => "was interrupted".into(),
        (ClaimStatus::Done, _) => "finished it".into(),
        _ => String::from("abandoned it"),
    };
    let line = bullet(&format!("{} {outcome}{}", claim.agent, git_location(&claim.progress, &it.evidence)));
    let left = (it.evidence.dirty == Some(true))
        .then(|| format!("  {}", bullet(&format!("Worktree: {}", claim.project_root))));
    let files = it.evidence.changed_files.as_ref().filter(|files| !files.is_empty());
    let files = files.map(|files| format!("  {}", bullet(&format!("Changed: {}", first_few(files)))));
    let details =
        summary_and_note(it.view.last_summary.as_deref(), &claim.progress, "  ").into_iter().chain(files).chain(left);
    Vec::from_iter([line].into_iter().chain(details)).join("\n")
}

/// The last summary and note under a claim, as bullets after `indent`.
pub(crate) fn summary_and_note(summary: Option<&str>, progress: &ClaimProgress, indent: &str) -> Vec<String> {
    let own = [("Last summary", summary), ("Last note", progress.last_note.as_deref())];
    let own = own.into_iter().filter_map(|(name, text)| Some(format!("{name}: {}", on_one_line(text?))));
    own.chain(other_notes(progress)).map(|line| format!("{indent}{}", bullet(&line))).collect()
}

/// What others said of a claim.
pub(crate) fn other_notes(progress: &ClaimProgress) -> impl Iterator<Item = String> {
    progress
        .other_notes
        .iter()
        .map(|it| format!("Note{}: {}", affixed(it.by.as_ref(), " by ", ""), on_one_line(&it.text)))
}

/// Where in git a claim's work is, as a clause.
pub(crate) fn git_location(progress: &ClaimProgress, evidence: &Evidence) -> String {
    let commit = progress.git_commit.as_ref().map(|commit| String::from_iter(commit.chars().take(7)));
    let dirty = if evidence.dirty == Some(true) { ", with uncommitted changes" } else { "" };
    // `run` removes an attempt's branch when that ends.
    let branch = progress.git_branch.as_ref().filter(|_| !progress.supervised);
    format!("{}{}{dirty}", affixed(branch, " on git branch ", ""), affixed(commit, " at ", ""))
}

/// Cuts a fifth off the longest section, and says whether that was possible.
fn shorten_the_longest(sections: &mut [Section]) -> bool {
    const SHORTEST: usize = 200;
    let length = |section: &Section| section.items.iter().map(|item| item.len() + 1).sum::<usize>();
    let Some(section) = sections.iter_mut().max_by_key(|it| length(it)).filter(|it| length(it) > SHORTEST) else {
        return false;
    };
    let mut room = length(section) * 4 / 5;
    let mut fitting = 0;
    for item in &section.items {
        let Some(left) = room.checked_sub(item.len() + 1) else { break };
        room = left;
        fitting += 1;
    }
    if fitting == 0 {
        let first = &mut section.items[0];
        *first = clipped_line(first, room.saturating_sub(1));
        // The rest of the item counts as one more.
        section.total = section.total.max(2);
    }
    section.items.truncate(fitting.max(1));
    true
}

/// The lines of the receipt for a claim that has ended.
pub(crate) fn receipt(it: &EndedClaim) -> Vec<String> {
    let ended = &it.attempt.claim;
    // Its agent's `claim done` leaves it active, so one that is done is a person's doing.
    if ended.progress.supervised && ended.status != ClaimStatus::Done {
        return vec![
            claim(ended, Timestamp::now()),
            "That is recorded. Exit now; `project-state run` does the rest.".into(),
        ];
    }
    let facts = [
        Some(claim(ended, Timestamp::now())),
        it.attempt.evidence.checked.as_ref().map(|command| format!("Checked: {command}")),
        (it.closed && ended.entity.is_some())
            .then(|| "Closed in this checkout's plan; commit that with the work.".into()),
        (!it.closed_parents.is_empty())
            .then(|| format!("Closed with it, as its last part: {}", first_few(&it.closed_parents))),
        it.next_step.as_ref().filter(|_| !it.awaits_landing).map(|next_step| format!("Still open: {next_step}")),
        it.awaits_landing.then(|| match it.attempt.evidence.dirty {
            Some(true) => "Commit all of it, since only commits land. Then take the next task.".into(),
            _ => "It waits for `project-state land`, which tests and closes it. Take the next task.".into(),
        }),
        it.attempt.waits_for.as_ref().map(|wait| match wait {
            Wait::Question(_) => "The task waits for a person's answer. Take other work meanwhile.".into(),
            Wait::Task(other) => {
                format!("The task waits until {} has landed. Take other work meanwhile.", other.name())
            }
        }),
    ];
    facts.into_iter().flatten().collect()
}

use project_state_base::Digest;
use serde_json::{Value, json};

use super::presence::Presence;
use super::*;
use crate::model::{ClaimStatus, Context, Intent};

fn at(minute: i64) -> Timestamp {
    "2026-03-02T09:00:00Z".parse::<Timestamp>().unwrap().plus_seconds(minute * 60)
}

fn id(name: &str) -> Id {
    Id::from_hash(Digest::of(name))
}

/// A checkpoint whose id is made from `name`.
fn checkpoint(name: &str, branch: &str, tasks: Value) -> Command {
    Command::Checkpoint(Box::new(NewCheckpoint {
        hash: Digest::of(name),
        now: at(0),
        branch: branch.parse().unwrap(),
        draft: serde_json::from_value(json!({"message": name, "tasks": tasks})).unwrap(),
        about: Vec::new(),
        root: String::new(),
        context: Context::default(),
        parent: None,
        base: None,
        expected_parent: None,
        new_statuses: None,
    }))
}

fn tasks(tasks: Value) -> Command {
    checkpoint("tasks", "main", tasks)
}

/// A claim for an hour, whose id is made from `agent`.
fn claim(agent: &str, task: &str, minute: i64) -> Command {
    let (id, now, task_id) = (id(agent), at(minute), Some(task.parse().unwrap()));
    Command::Claim(Box::new(NewClaim {
        id,
        now,
        root: String::new(),
        agent: agent.parse().unwrap(),
        intent: None,
        branch: BranchName::main(),
        ttl: "1".parse().unwrap(),
        title: None,
        progress: Default::default(),
        left_behind: Default::default(),
        rivals: Default::default(),
        resumes: None,
        is_redone: false,
        scope: None,
        copied_scope: None,
        task_id,
        entity: None,
    }))
}

fn finish(agent: &str) -> Command {
    Command::EndClaim(Box::new(Ending {
        id: id(agent),
        status: ClaimStatus::Done,
        update: update(true, None),
        evidence: Default::default(),
        finish: None,
        waits_for: None,
        changes: None,
        to_archive: Vec::new(),
    }))
}

fn update(is_end: bool, note: Option<&str>) -> ClaimUpdate {
    ClaimUpdate {
        at: at(1),
        by: None,
        is_end,
        says_done: false,
        git: None,
        note: note.map(|it| it.parse().unwrap()),
        about: Vec::new(),
    }
}

fn given(commands: impl IntoIterator<Item = Command>) -> Board {
    commands.into_iter().fold(Board::default(), |mut board, command| {
        board.decide(&command).unwrap().iter().for_each(|event| board.evolve(event));
        board
    })
}

fn refusal(board: &Board, command: Command) -> Code {
    board.decide(&command).unwrap_err().code
}

fn listed(board: &Board) -> Vec<String> {
    board.tasks.all().iter().map(|task| format!("{} {} {}", task.id, task.text, task.status)).collect()
}

fn next(board: &Board, minute: i64) -> Option<&str> {
    next_of(board, None, minute)
}

fn next_of(board: &Board, intent: Option<Intent>, minute: i64) -> Option<&str> {
    let facts = WithoutGit::default();
    let lives = Lives::new(board, &facts, at(minute), 3);
    let chooser = Chooser {
        lives: &lives,
        agent: "next",
        intent,
        branch: &BranchName::main(),
        filter: &Default::default(),
        unit: super::Unit::Item,
        manner: super::Manner::ByHand,
    };
    board.tasks.get(&chooser.free_tasks().first()?.id).ok().map(|task| &*task.id)
}

/// A project with no plan and no repository.
#[derive(Default)]
struct WithoutGit(Checkout);

#[rustfmt::skip]
impl Facts for WithoutGit {
    fn plan(&self) -> Option<&Identities> { None }
    fn is_newer_than_plan(&self, _: &Finished) -> bool { false }
    fn claims_elsewhere(&self) -> Vec<&crate::model::Claim> { Vec::new() }
    fn checkout(&self) -> &Checkout { &self.0 }
    fn has_trunk(&self) -> bool { false }
    fn is_on_trunk(&self) -> bool { false }
    fn is_behind(&self) -> bool { false }
    fn plan_on_trunk(&self) -> Option<&Identities> { None }
    fn plan_at_fork(&self) -> Option<&Identities> { None }
    fn in_trunk(&self, _: &Finished) -> Presence { Presence::Unknown }
    fn in_checkout(&self, _: &Finished) -> Presence { Presence::Unknown }
    fn was_closed_on_trunk(&self, _: &Finished) -> bool { false }
}

#[test]
fn given_a_live_claim_a_rival_is_told_who_holds_it_and_until_when() {
    let board = given([tasks(json!(["a"])), claim("first", "t-1", 0)]);
    let error = board.decide(&claim("second", "t-1", 59)).unwrap_err();
    assert_eq!(error.code, Code::AlreadyClaimed);
    assert!(error.message.contains("first until 2026-03-02T10:00:00Z"), "{error}");
}

#[test]
fn an_expired_claim_can_go_on_until_it_is_taken_over() {
    let expired = || [tasks(json!(["a"])), claim("first", "t-1", 0)];
    let renew = || Command::Renew { id: id("first"), expires_at: at(200), update: update(false, None) };
    assert_eq!(
        refusal(&given(expired().into_iter().chain([renew()])), claim("second", "t-1", 60)),
        Code::AlreadyClaimed
    );

    let board = given(expired().into_iter().chain([claim("second", "t-1", 60)]));
    assert_eq!([refusal(&board, renew()), refusal(&board, finish("first"))], [Code::ClaimEnded; 2]);
}

#[test]
fn finishing_a_claim_finishes_its_task_once() {
    let board = given([tasks(json!(["a"])), claim("first", "t-1", 0), finish("first")]);
    assert_eq!(listed(&board), ["t-1 a done"]);
    assert_eq!(refusal(&board, finish("first")), Code::ClaimEnded);
    assert_eq!(refusal(&board, claim("second", "t-1", 1)), Code::TaskClosed);
    assert_eq!(refusal(&board, claim("second", "t-9", 1)), Code::NotFound);
}

#[test]
fn a_checkpoints_tasks_merge_and_never_reopen_or_delete() {
    let board = given([
        tasks(
            json!(["Ask finance", {"id": "t-1", "text": "Named", "status": "done", "intent_hint": "docs"}, "Left out"]),
        ),
        tasks(json!(["New", "ask finance!", "new", {"id": "t-1", "status": "open", "blocked_by": " x, ,y"}])),
    ]);
    assert_eq!(listed(&board), ["t-2 ask finance! open", "t-1 Named done", "t-3 Left out open", "t-4 New open"]);
    let named = board.tasks.all()[1];
    assert_eq!((named.intent_hint, named.blocked_by.join("|")), (Some(Intent::Docs), "x|y".into()));
}

#[test]
fn the_next_task_is_unblocked_and_of_an_intent_that_nobody_holds() {
    let backlog = || {
        tasks(json!([
            {"id": "vague", "text": "a", "blocked_by": "legal"},
            {"id": "after", "text": "b", "blocked_by": ["build", "Build more"], "intent_hint": "test"},
            {"id": "build", "text": "c"},
            {"id": "more", "text": "build more"},
            {"id": "write", "text": "e", "intent_hint": "docs"},
        ]))
    };
    assert_eq!(next(&given([backlog()]), 0), Some("build"));
    let one_builds = given([backlog(), claim("first", "build", 0)]);
    assert_eq!((next(&one_builds, 1), next(&one_builds, 60)), (Some("write"), Some("build")));
    assert_eq!(next(&given([backlog(), claim("first", "build", 0), claim("second", "write", 0)]), 1), Some("more"));

    let drop_more = Command::MarkTask { id: "more".parse().unwrap(), status: TaskStatus::Dropped };
    assert_eq!(next(&given([backlog(), claim("first", "build", 0), finish("first"), drop_more]), 1), Some("after"));
    assert_eq!(next(&given([checkpoint("aside", "side", json!(["not main's"]))]), 0), None);
}

#[test]
fn the_common_ancestor_is_that_of_a_walk_over_every_parent() {
    for seed in 0..100 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let (mut board, mut made) = (Board::default(), Vec::<Headline>::new());
        for step in 0..25 {
            let branch = rng.choice(["main", "main", "a", "b", "c", "d"]).unwrap();
            let command = match rng.choice(&made).filter(|_| branch != "main" && rng.bool()) {
                Some(base) => Command::Fork { name: branch.parse().unwrap(), base: base.clone() },
                None => checkpoint(&step.to_string(), branch, json!([])),
            };
            for event in board.decide(&command).unwrap() {
                board.evolve(&event);
                made.extend(event.headline().cloned());
            }
        }
        assert!(made.len() > 5, "seed {seed}");
        let parent = |of: &&Headline| made.iter().find(|it| Some(&it.id) == of.parent_commit_id.as_ref());
        for (a, b) in made.iter().flat_map(|a| made.iter().map(move |b| (a, b))) {
            let of_b: Vec<_> = std::iter::successors(Some(b), parent).collect();
            let expected = std::iter::successors(Some(a), parent).find(|it| of_b.contains(it));
            assert_eq!(board.common_ancestor(a, b), expected, "seed {seed}");
        }
    }
}

#[test]
fn given_an_expired_claim_taking_it_over_records_the_attempt_with_its_last_note() {
    let renew = Command::Renew { id: id("first"), expires_at: at(60), update: update(false, Some("half done")) };
    let board = given([tasks(json!(["a"])), claim("first", "t-1", 0), renew]);
    let events = board.decide(&claim("second", "t-1", 61)).unwrap();
    let [.., Event::AttemptRecorded { attempt, .. }, Event::ClaimMade(_)] = &events[..] else { panic!("{events:?}") };
    let progress = &attempt.claim.progress;
    assert_eq!(attempt.claim.status, ClaimStatus::TakenOver);
    assert_eq!((progress.last_note.as_deref(), progress.ended_by.as_deref()), (Some("half done"), Some("second")));
}

#[test]
fn the_speaker_is_the_one_agent_with_live_claims_from_a_checkout() {
    let speaker = |board: &Board, minute| board.claims.sole_agent_in("", None, at(minute)).map(ToString::to_string);
    let board = given([tasks(json!(["a", "b"])), claim("first", "t-1", 0), claim("second", "t-2", 30)]);
    assert_eq!([31, 61, 91].map(|minute| speaker(&board, minute)), [None, Some("second".into()), None]);
    assert_eq!(board.claims.sole_agent_in("/elsewhere", None, at(61)), None);
}

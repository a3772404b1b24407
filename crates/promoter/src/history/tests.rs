use project_state_base::TraceId;
use project_state_storage::disk::Folder;
use project_state_storage::journal::Journal;
use project_state_storage::key::Key;

use super::*;

fn id<T: std::str::FromStr<Err: std::fmt::Debug>>(number: u64) -> T {
    format!("{number:032}").parse().unwrap()
}

fn present(ledgers: &str, key: &str, next_generation: u64) -> Present {
    let key = Key::new("key", key.as_bytes()).unwrap().fingerprint();
    Present { provenance: Digest::of(ledgers), key, next_generation }
}

fn build(run: u64, at: Present, claim_uuid: Option<ClaimId>) -> Command {
    Command::RecordRun {
        request: ReconcileRequested { claim_uuid, ..ReconcileRequested::default() },
        ledgers: LedgersRead { sources: Vec::new() },
        run: RunProjected {
            run_id: id(run),
            projection_id: at.provenance,
            projection_generation: at.next_generation,
            provenance: at.provenance,
            key_fingerprint: at.key,
            signature: Digest::of(run.to_string()),
        },
        requested: PromotionRequested { run_id: id(run), claim_uuid },
        on_disk: (1..=run).map(id).collect(),
        keep_generations: 2,
    }
}

fn promote(run: u64, generation: u64) -> Command {
    let promoted = Promoted {
        run_id: Some(id(run)),
        projection_id: Digest::of(""),
        projection_generation: generation,
        key_fingerprint: present("", "key", 0).key,
        adopted: false,
    };
    Command::RecordPromotion { promoted, evidence: None, keep_generations: 2 }
}

fn given(commands: impl IntoIterator<Item = Command>) -> RunHistory {
    commands.into_iter().fold(RunHistory::default(), |mut history, command| {
        history.decide(&command).unwrap().iter().for_each(|event| history.evolve(event));
        history
    })
}

fn pending(history: &RunHistory, selector: Selector, at: Present) -> Result<RunId, String> {
    history.pending(selector, &at).map(|(_, request)| request.run_id)
}

#[test]
fn a_run_is_promotable_only_while_its_sources_key_and_generation_are_current() {
    let history = given([build(1, present("a", "key", 1), None)]);
    assert_eq!(pending(&history, Selector::Newest, present("a", "key", 1)), Ok(id(1)));
    for (now, reason) in [
        (present("b", "key", 1), "the ledgers have changed"),
        (present("a", "new", 1), "the signing key has changed"),
        (present("a", "key", 2), "another run has been promoted"),
    ] {
        assert!(pending(&history, Selector::Newest, now).unwrap_err().starts_with(reason));
    }
}

#[test]
fn given_an_edit_that_was_undone_the_earlier_run_is_pending_again() {
    let history = given([build(1, present("a", "key", 1), None), build(2, present("b", "key", 1), None)]);
    assert_eq!(pending(&history, Selector::Newest, present("a", "key", 1)), Ok(id(1)));
}

#[test]
fn a_selector_takes_its_own_request_and_no_other() {
    let now = || present("a", "key", 1);
    let history = given([build(1, now(), Some(id(7))), build(2, now(), None)]);
    assert_eq!(pending(&history, Selector::Newest, now()), Ok(id(2)));
    assert_eq!(pending(&history, Selector::Claim(id(7)), now()), Ok(id(1)));
    assert_eq!(pending(&history, Selector::Run(id(1)), now()), Ok(id(1)));
    pending(&history, Selector::Claim(id(8)), now()).unwrap_err();
}

#[test]
fn given_a_pending_request_asking_again_records_nothing() {
    let history = given([build(1, present("a", "key", 1), None)]);
    let again = Command::RequestPromotion(PromotionRequested { run_id: id(1), claim_uuid: None });
    assert_eq!(history.decide(&again), Ok(Vec::new()));
}

#[test]
fn a_promotion_that_is_journalled_late_leaves_later_requests_pending() {
    let history =
        given([build(1, present("a", "key", 1), None), build(2, present("b", "key", 2), None), promote(1, 1)]);
    assert_eq!(pending(&history, Selector::Newest, present("b", "key", 2)), Ok(id(2)));
}

#[test]
fn given_a_promotion_its_generation_is_never_used_again() {
    let history = given([build(1, present("a", "key", 1), None), promote(1, 1)]);
    assert!(!history.has_requests());
    assert_eq!(history.next_generation(None), 2);
    history.decide(&promote(1, 1)).unwrap_err();
}

#[test]
fn a_failure_is_recorded_once_for_each_state_of_the_ledgers() {
    let fail = |ledgers: &str| {
        Command::RecordFailure(ReconcileFailed {
            ledgers: Digest::of(ledgers),
            code: Code::LedgerInvalid.to_string(),
            message: "cause".into(),
            place: None,
        })
    };
    let recorded = |history: RunHistory, ledgers| history.decide(&fail(ledgers)).unwrap().len();
    assert_eq!(recorded(given([fail("a")]), "a"), 0);
    assert_eq!(recorded(given([fail("a")]), "b"), 1);
    assert_eq!(recorded(given([fail("a"), build(1, present("b", "key", 1), None)]), "a"), 1);
}

fn long_history() -> impl Iterator<Item = Command> {
    let promoted = (1..=20).flat_map(|run| [build(run, present("a", "key", run), None), promote(run, run)]);
    promoted.chain((21..=25).map(|run| build(run, present("b", "key", 21), None)))
}

#[test]
fn the_newest_three_runs_and_the_last_promoted_ones_are_kept() {
    let kept: Vec<RunId> = given(long_history()).runs.iter().map(|run| run.projected.run_id).collect();
    assert_eq!(kept, [19, 20, 23, 24, 25].map(id));
}

#[test]
fn replaying_the_journal_gives_the_live_state() {
    let root = tempfile::tempdir().unwrap();
    let journal = Journal::open(&Folder::new(root.path(), "store")).unwrap();
    for command in long_history() {
        let (live, _) = journal.execute::<RunHistory>(TraceId::generate(), |_, _| Ok(command.clone())).unwrap();
        assert_eq!(journal.replay::<RunHistory>().unwrap().0, live);
    }
    assert_eq!(journal.load::<RunHistory>().unwrap().0, given(long_history()));
}

//! The work loop, checkpoints, tasks and the store.

use serde_json::json;

use super::{Form, Transcript, claim_of, commit, git, newest_checkpoint, shop, worktree};
use crate::support::SETTINGS;

#[test]
fn two_agents_finish_a_plan() {
    for form in [Form::Text, Form::Json] {
        let (mut transcript, lead) = (Transcript::new(form), shop());
        let (first, second) = (worktree(&lead, "agent-1"), worktree(&lead, "agent-2"));
        transcript.run(&first, "claim next --agent agent-1");
        transcript.run_all(
            &second,
            "claim create --agent agent-2 --uri T001
             claim next --agent agent-2 --ttl 2
             claim next --agent agent-2 --resume
             claim next --agent agent-3",
        );

        second.write("tax.py", "def tax(pence): return pence / 5\n");
        commit(&second, "Start on the tax");
        transcript.run_all(
            &second,
            "checkpoint create -m 'Tax is 20%' --summary 'Rounding is next' --add-decision 'Amounts are whole pence'
             recall --about task://speckit/001-basket/T002
             recall --about task://speckit/001-basket --limit 1
             claim renew --ttl 8 --note 'Halfway there'
             state --compact",
        );
        transcript.run_all(&lead, "claim list \n standup \n state --agent agent-1 \n current");
        transcript.run(&second, &format!("claim done {} --agent agent-2", claim_of(&lead, "agent-1")));
        transcript.run(&second, "claim abandon --note 'tax() still returns fractions; round down'");

        first.write("total.py", "def total(prices): return sum(prices)\n");
        commit(&first, "Add up the prices");
        transcript.run_all(&first, "claim done --close -- false \n claim done --close -- echo 1 passed");
        commit(&first, "Close T001");
        transcript.run(&first, "claim next --agent agent-1");
        git(&first, "merge --no-edit agent-2");
        let claim = claim_of(&lead, "agent-1");
        transcript.run(&first, &format!("claim done {claim} --note 'Rounds down'"));
        transcript.run(&first, "state");
        transcript.run(&first, &format!("claim done {claim} --close"));
        commit(&first, "Close T002");
        transcript.run(&second, "claim next --agent agent-2");
        transcript.run(&lead, "standup --since 36h");

        git(&lead, "merge agent-1");
        git(&second, "merge main");
        transcript.run_all(
            &second,
            "claim next --agent agent-2 --under task://speckit/001-basket
             claim done --close
             claim create --agent agent-2 --uri T001",
        );
        transcript.run(&lead, &format!("claim abandon {} --agent lead --force", claim_of(&lead, "agent-2")));
        // Hits are sorted by the second, so each question here finds at most one decision and one other text.
        transcript.run_all(
            &lead,
            "claim list --all
             standup
             recall pence
             recall still fractions
             recall --about tax.py
             recall unheard
             query progress",
        );
        transcript.assert_matches("work_loop", &lead);
    }
}

#[test]
fn checkpoints_and_their_branches() {
    for form in [Form::Text, Form::Json] {
        let (mut transcript, project) = (Transcript::new(form), shop());
        transcript.run_all(&project, "state \n current \n checkpoint show \n checkpoint list");
        let draft = json!({
            "message": "Refunds go back to the card", "author_agent": "agent-1", "objective": "Cancel an order",
            "summary": "Full refunds work; partial ones are next.", "decisions": ["Refund to the original card"],
            "assumptions": ["Cards do not expire within a season"], "open_questions": ["Is there a fee?"],
            "entities": ["T003"],
            "tasks": ["Ask about fees", {"id": "refund-test", "text": "Test refunds", "intent_hint": "test"}],
            // Longer than `--preview` shows.
            "artifacts": [{"label": "The reply", "content": "refunded ".repeat(92)}],
        });
        transcript.pipe(&project, "checkpoint create", &draft.to_string());
        let first = newest_checkpoint(&project);
        transcript.run_all(
            &project,
            &format!(
                "checkpoint note {first} --text 'First paid order' --kind milestone --author lead
                 state --preview
                 restore {first}
                 restore {first} --preview"
            ),
        );
        transcript.pipe(&project, "checkpoint create -m 'Fees are known' --from-json -", r#"{"artifacts": []}"#);
        transcript.run_all(
            &project,
            &format!(
                "checkpoint create -m 'No fee' --author-agent agent-2 --add-decision 'Charge no fee' \
                   --drop-open-question 'Is there a fee?' --add-open-question 'Who pays the bank?' \
                   --add-assumption 'Refunds are rare' --drop-assumption 'Cards do not expire within a season' \
                   --entity T002 --task 'Tell the bank'
                 checkpoint create -m Late --parent {first}
                 checkpoint create -m Mistaken --drop-decision 'Never decided'
                 checkpoint create -m 'Try vouchers' --branch vouchers --author-agent agent-3 \
                   --objective 'Keep the money' \
                   --decision 'Refund as a voucher' --assumption 'People come back' --open-question 'For how long?'
                 fork {first} --branch cash
                 branch list
                 compare main vouchers
                 checkpoint list
                 checkpoint list --branch main --limit 2
                 checkpoint show"
            ),
        );
        project.write("refund.py", "");
        commit(&project, "Start on refunds");
        project.write("notes.txt", "");
        transcript.run_all(
            &project,
            &format!(
                "state
                 state --compact
                 state --main-only
                 state --since {first}
                 current
                 branch close vouchers --disposition abandoned
                 branch close nowhere
                 checkpoint create -m 'A fee after all' --drop-decision 'Charge no fee' \
                   --add-decision 'Keep the fee in one place' --entity refund.py
                 recall --about refund.py
                 recall charge"
            ),
        );
        transcript.assert_matches("checkpoints", &project);
    }
}

#[test]
fn tasks_and_their_claims() {
    for form in [Form::Text, Form::Json] {
        let (mut transcript, project) = (Transcript::new(form), shop());
        transcript.run_all(
            &project,
            "task list
             task add 'Test refunds' --id refund-test --intent test
             task add 'Describe refunds' --intent docs --blocked-by refund-test
             task add 'Ask the bank'
             task add 'Review the tax' --intent review
             claim create --agent agent-1 --task-id refund-test
             claim create --agent agent-2 --task-id refund-test
             claim next --agent agent-2 --intent review
             claim create --agent agent-3 --scope 'Reading the logs' --intent investigate
             task list
             claim done --agent agent-1
             task drop t-2
             task reopen t-2
             task done t-2
             task done nothing
             task list --status open
             task list --branch main
             state",
        );
        transcript.assert_matches("tasks", &project);
    }
}

#[test]
fn a_store_is_backed_up_and_adopted() {
    for form in [Form::Text, Form::Json] {
        let (mut transcript, project) = (Transcript::new(form), shop());
        project.text("task add Ours");
        project.text("claim create --agent agent-1 --uri T001");
        project.text("checkpoint create -m Begun --add-decision Pence");
        let export = transcript.run(&project, "export").stdout;
        project.write("../coordination.jsonl", &export);
        transcript.run(&project, "import ../coordination.jsonl --store ../restored");
        transcript.pipe(&project, "import --store ../restored", &export);

        project.text("task add Theirs --store ../other");
        transcript.run_all(
            &project,
            "import ../coordination.jsonl --store ../other
             store adopt ../other
             store adopt ../other
             task list
             verify",
        );

        project.write(SETTINGS, "store: ../shop-store\n");
        transcript.run_all(&project, "task list \n store ignore .git/project-state/root \n task list");
        transcript.assert_matches("store", &project);
    }
}

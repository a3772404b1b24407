//! Generations, pictures and packages. `example.rs` has the other queries.

use super::{Form, PLAN, Transcript, commit, git, shop};
use crate::support::Project;

#[test]
fn generations_are_compared_and_logged() {
    for form in [Form::Text, Form::Json] {
        let (mut transcript, project) = (Transcript::new(form), shop());
        transcript.run_all(&project, "diff \n query progress --no-self-heal \n reconcile --promote");
        project.edit(PLAN, "[ ] T001", "[x] T001");
        project.edit(PLAN, "T004 [P] Format an amount", "T005 Print the total");
        project.edit(PLAN, "Work out the tax", "Work out the sales tax");
        transcript.run_all(
            &project,
            "gate --to VERIFIED --uri T003 --strict
             diff
             diff 2 1
             diff 1 9
             query progress
             query progress --at 1 --under task://speckit/001-basket --limit 1
             log
             log --type Promoted --limit 1
             log --actor promoter --after 5",
        );
        transcript.assert_matches("generations", &project);
    }
}

#[test]
fn graphs() {
    let (mut transcript, project) = (Transcript::new(Form::Text), Project::example());
    transcript.run_all(&project, "graph \n graph --format dot --uri fares --depth 1 \n graph --uri faress");
    transcript.assert_matches("graphs", &project);
}

#[test]
fn packages_and_the_tests_that_a_change_calls_for() {
    for form in [Form::Text, Form::Json] {
        let (mut transcript, project) = (Transcript::new(form), shop());
        project.write("Cargo.toml", "[workspace]\nmembers = [\"crates/*\"]\n");
        for (name, needs) in [
            ("money", ""),
            ("fares", "[dependencies]\nmoney = { path = \"../money\" }"),
            ("bench", "[dev-dependencies]\nfares = { path = \"../fares\" }"),
        ] {
            let manifest = format!("[package]\nname = \"{name}\"\nversion = \"1.0.0\"\n{needs}\n");
            project.write(format!("crates/{name}/Cargo.toml"), manifest);
        }
        commit(&project, "Add the crates");
        git(&project, "switch --create rounding");
        project.write("crates/money/src/lib.rs", "");
        commit(&project, "Round");
        transcript.run_all(
            &project,
            "query packages
             query affected
             query affected --base main
             query affected --files crates/fares/src/lib.rs README.md
             query affected --files Cargo.lock build.sh",
        );
        if form == Form::Text {
            transcript.run_all(
                &project,
                "query affected --format github
                 query affected --base main --format github
                 query affected --files Cargo.lock --format github",
            );
        }
        transcript.assert_matches("packages", &project);
    }
}

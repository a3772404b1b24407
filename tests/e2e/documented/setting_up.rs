//! `init`, `doctor` and the hooks.

use serde_json::json;

use super::{Form, Transcript, shop, worktree};
use crate::support::{BROKEN, HEALTHY, MAP, Project};

#[test]
fn init_and_doctor() {
    for form in [Form::Text, Form::Json] {
        let (mut transcript, project) = (Transcript::new(form), shop());
        transcript.run_all(
            &project,
            "doctor
             init --dry-run
             init
             init
             init --client codex --client gemini
             doctor
             init --uninstall --client codex --dry-run
             init --uninstall",
        );
        project.write(MAP, "components: [a\n");
        transcript.run(&project, "doctor");
        transcript.assert_matches("init", &project);
    }
}

#[test]
fn init_writes_a_first_map() {
    for form in [Form::Text, Form::Json] {
        let (mut transcript, project) = (Transcript::new(form), Project::empty());
        project.git("init");
        transcript.run_all(&project, "query next_buildable \n init --starter");
        transcript.assert_matches("starter", &project);
    }
}

#[test]
fn hooks() {
    let (mut transcript, project) = (Transcript::new(Form::Text), shop());
    let agent = worktree(&project, "agent-1");
    agent.text("claim next --agent agent-1");
    agent.text("checkpoint create -m Begun --add-decision Pence");
    let started_in = |checkout: &Project| json!({"cwd": checkout.root}).to_string();
    transcript.pipe(&project, "session-start", &started_in(&project));
    transcript.pipe(&project, "session-start", &started_in(&agent));

    for (path, content) in [("total.py", ""), (MAP, HEALTHY), (MAP, BROKEN), (MAP, "components: [a\n")] {
        agent.write(path, content);
        transcript.pipe(&project, "after-edit", &json!({"tool_input": {"file_path": agent.path(path)}}).to_string());
    }

    transcript.pipe(&project, "journey hook", &started_in(&project));
    project.text("journey init --name Shop --prompt Queues");
    transcript.pipe(&project, "journey hook", &started_in(&project));
    transcript.assert_matches("hooks", &project);
}

//! The design journey, through the real binary.

mod branches;
mod first_steps;
mod gate;
mod history;
mod inquiry;
mod participation;
mod random_git;
mod records;
mod risks;
mod storage;

use serde_json::Value;

use crate::support::{Outcome, Project};

const STATE: &str = ".design-council/project.json";

fn snapshot(revision: u64) -> String {
    format!(".design-council/history/rev-{revision:06}.json")
}

impl Project {
    fn with_journey() -> Self {
        let project = Self::empty();
        project.did("init --name Ferry --prompt 'Islanders miss the boat'");
        project
    }

    /// Runs `journey` with `arguments`, in which single quotes keep words together.
    fn journey(&self, arguments: &str) -> Outcome {
        let words = arguments.split('\'').enumerate().flat_map(|(index, part)| match index % 2 {
            0 => part.split_whitespace().collect(),
            _ => vec![part],
        });
        Outcome::of(self.command("journey").args(words))
    }

    /// The reply of a command that must succeed without a warning.
    #[track_caller]
    fn did(&self, arguments: &str) -> Value {
        let outcome = self.journey(&format!("{arguments} --json")).exits(0);
        assert_eq!(outcome.stderr, "");
        outcome.json()
    }

    /// The command succeeds, and warns with these words.
    #[track_caller]
    fn warns(&self, arguments: &str, words: &str) {
        self.journey(arguments).exits(0).says("warning[").says(words);
    }

    #[track_caller]
    fn add(&self, kind: &str, record: &Value) -> Value {
        self.pipe(&format!("journey add {kind} --json"), record.to_string()).exits(0).json()["id"].clone()
    }

    /// The command is refused with these words, and writes nothing.
    #[track_caller]
    fn wont(&self, arguments: &str, words: &str) {
        let before = self.files();
        assert_eq!(self.journey(arguments).exits(1).says(words).says("\n  next: ").stdout, "");
        assert!(self.files() == before, "`{arguments}` wrote something");
    }

    #[track_caller]
    fn record(&self, id: &str) -> Value {
        self.journey(&format!("get {id} --json")).exits(0).json()["record"].clone()
    }

    fn state(&self) -> Value {
        self.parsed(STATE)
    }

    fn edit_state(&self, edit: impl FnOnce(&mut Value)) {
        let mut state = self.state();
        edit(&mut state);
        self.write(STATE, format!("{state:#}\n"));
    }
}

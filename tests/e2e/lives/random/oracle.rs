//! Holds what the product says to the files on the trunk.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::files::Plan;
use super::world::{Stage, World};
use crate::support::{Project, short_id};

impl World {
    pub(super) fn assert_was_free(&self, words: &str) {
        assert_eq!(Plan::read(&self.lead).is_ticked(words), Some(false), "`{words}` is not open on the trunk");
        let rival = self.attempts.iter().find(|attempt| attempt.words == words && attempt.stage != Stage::Over);
        assert!(rival.is_none(), "`{words}` was handed out twice: {rival:?}");
    }

    /// Gives the stand-up of `checkout`, once it has proved true.
    pub(super) fn true_standup(&self, checkout: &Project) -> Value {
        let standup = checkout.json("standup --json");
        let list = |name: &str| standup[name].as_array().unwrap();
        let held = self.attempts.iter().filter(|attempt| attempt.stage == Stage::Held);
        let held: BTreeSet<String> = held.map(|attempt| attempt.claim.clone()).collect();
        assert_eq!(list("active").iter().map(short_id).collect::<BTreeSet<_>>(), held);

        let listed: BTreeSet<String> = list("finished").iter().map(short_id).collect();
        for attempt in self.attempts.iter().filter(|attempt| attempt.stage == Stage::Done) {
            assert!(listed.contains(&attempt.claim), "it is not listed as finished: {attempt:?}");
        }
        let plan = Plan::read(checkout);
        for row in list("finished") {
            let attempt = self.attempts.iter().find(|attempt| attempt.claim == short_id(row)).unwrap();
            assert_eq!(row["merged"] == true, self.is_on_trunk(attempt), "merged: {row}\n{attempt:?}");
            assert_eq!(row["checked"], json!(attempt.checked), "checked: {row}");
            if let Some(is_ticked) = plan.is_ticked(&attempt.words) {
                assert_eq!(row["closed"], is_ticked, "closed: {row}");
            }
        }
        for item in Plan::read(&self.lead).items.iter().filter(|item| item.is_ticked) {
            let has_work = self.attempts.iter().any(|attempt| attempt.words == item.words && self.is_on_trunk(attempt));
            assert!(has_work, "`{}` is closed on the trunk without its work", item.words);
        }
        standup
    }
}

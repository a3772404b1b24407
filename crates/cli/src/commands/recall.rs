//! `recall`

use clap::Args;
use project_state_base::text::first_few;
use project_state_base::{Result, Timestamp};
use project_state_coordination::Purpose;
use project_state_coordination::service::memory::{self, Hit, Recalled};

use crate::command::Command;
use crate::context::Context;
use crate::format::Format;
use crate::text::markdown::{age, with_details};
use crate::text::{affixed, blocks, on_one_line};

/// Find decisions, notes, summaries and journey records
#[derive(Debug, Args)]
#[command(after_help = "Example: project-state recall --about src/fares.rs")]
pub(crate) struct Recall {
    /// Words that a hit must all hold
    #[arg(required_unless_present = "about")]
    words: Vec<String>,
    /// Only what is about this entity, task or path
    #[arg(long, value_name = "URI|PATH")]
    about: Option<String>,
    /// List at most N
    #[arg(long, value_name = "N", default_value_t = 20)]
    limit: usize,
}

impl Command for Recall {
    type Reply = Recalled;

    fn run(&self, context: &Context<'_>, _: Format) -> Result<Recalled> {
        context.coordinate(Purpose::Read, |here| {
            memory::search(here, &self.words.join(" "), self.about.as_deref(), self.limit)
        })
    }

    fn text(&self, reply: &Recalled) -> String {
        let hit = |hit: &Hit| {
            let facts = format!(
                "{}{}{}{}{}{}{}{}",
                hit.source,
                affixed(hit.path.as_ref().or(hit.id.as_ref()), " ", ""),
                affixed(hit.status.as_ref(), " (", ")"),
                affixed(hit.author.as_ref(), " by ", ""),
                affixed(hit.time.map(|time| age(time, Timestamp::now())), ", ", ""),
                affixed((!hit.about.is_empty()).then(|| first_few(&hit.about)), ", about ", ""),
                if hit.stands { "" } else { "; no longer stands" },
                if hit.reverted { "; made for work that was reverted" } else { "" },
            );
            with_details(&on_one_line(&hit.text), [facts])
        };
        let cut = match (reply.total, reply.is_complete) {
            (0, true) => "Nothing was found.".into(),
            (total, true) if total == reply.hits.len() => String::new(),
            (total, is_complete) => {
                let at_least = if is_complete { "" } else { "at least " };
                format!("{} of {at_least}{total} shown; add words, or raise --limit.", reply.hits.len())
            }
        };
        blocks([Vec::from_iter(reply.hits.iter().map(hit)).join("\n"), cut])
    }
}

//! `compare`

use clap::Args;
use project_state_base::{Result, Timestamp};
use project_state_coordination::service::checkpoints;
use project_state_coordination::{Comparison, Purpose};

use crate::command::Command;
use crate::context::Context;
use crate::format::Format;
use crate::text::checkpoint::headline;
use crate::text::markdown::{Section, bullet, document, inline};

/// Show what two checkpoints share and where they differ
#[derive(Debug, Args)]
#[command(after_help = "Example: project-state compare main try-postgres")]
pub(crate) struct Compare {
    /// A checkpoint, or a line of reasoning for its newest
    a: String,
    /// The other
    b: String,
}

impl Command for Compare {
    type Reply = Comparison;

    fn run(&self, context: &Context<'_>, _: Format) -> Result<Comparison> {
        context.coordinate(Purpose::Read, |here| checkpoints::compare(here, &self.a, &self.b))
    }

    fn text(&self, reply: &Comparison) -> String {
        let (Comparison { checkpoint_a, checkpoint_b, diff }, now) = (reply, Timestamp::now());
        let ancestor = diff.common_ancestor_commit_id.as_ref().map_or("none", |id| id.short());
        let [a, b] = [checkpoint_a, checkpoint_b].map(|side| inline(&headline(side, now)));
        let texts = |title, a: &String, b: &String| match a == b {
            true => Section::paragraph(title, a),
            false => Section::list(title, [format!("A: {a}"), format!("B: {b}")]),
        };
        let lists = |title, groups: [&Vec<String>; 3]| {
            let groups =
                ["Shared", "Only in A", "Only in B"].into_iter().zip(groups).filter(|(_, items)| !items.is_empty());
            let lines = groups
                .flat_map(|(name, items)| [format!("### {name}")].into_iter().chain(items.iter().map(|it| bullet(it))));
            Section::new(title, lines)
        };
        let sections = [
            texts("Summary", &diff.summary_a, &diff.summary_b),
            texts("Objective", &diff.objective_a, &diff.objective_b),
            lists("Decisions", [&diff.decisions_shared, &diff.decisions_only_a, &diff.decisions_only_b]),
            lists("Assumptions", [&diff.assumptions_shared, &diff.assumptions_only_a, &diff.assumptions_only_b]),
            lists("Tasks", [&diff.tasks_shared, &diff.tasks_only_a, &diff.tasks_only_b]),
        ];
        let header = format!("# Comparison\n- Common ancestor: {ancestor}\n- A: {a}\n- B: {b}");
        document(header, &sections)
    }
}

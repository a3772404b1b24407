//! `current`

use clap::Args;
use project_state_base::Result;
use project_state_coordination::Purpose;
use project_state_coordination::service::overview::{Overview, overview};

use crate::command::Command;
use crate::context::Context;
use crate::format::Format;
use crate::text::blocks;
use crate::text::checkpoint::{claim, headline, task};
use crate::text::markdown::{Section, inline};

/// The most rows of a section, so that all fits one screen.
const LISTED: usize = 6;

/// The project on one screen
#[derive(Debug, Args)]
#[command(after_help = "Example: project-state current")]
pub(crate) struct Current {}

impl Command for Current {
    type Reply = Overview;

    fn run(&self, context: &Context<'_>, _: Format) -> Result<Overview> {
        context.coordinate(Purpose::Read, overview)
    }

    fn text(&self, reply: &Overview) -> String {
        // Unlike the brief, this keeps its shape: an empty section says so.
        let (counts, now) = (&reply.counts, reply.now);
        let direction = reply.current_direction.iter().flat_map(|it| [&it.objective, &it.headline, &it.summary]);
        let totals = format!(
            "{} checkpoint(s), {} agent(s), {} live claim(s), {} other line(s) of reasoning, {} open task(s), {} milestone(s)",
            counts.checkpoints,
            counts.agents,
            counts.active_claims,
            counts.active_branches,
            counts.open_tasks,
            counts.milestones
        );
        // Live claims have a section of their own.
        let mut attention = Vec::from_iter(reply.attention.iter().filter(|it| it.kind != "active_work"));
        attention.sort_by_key(|it| it.severity != "warn");
        let divergences = attention.iter().filter(|it| it.kind == "divergence").count();
        let needing_attention = divergences + counts.open_questions + counts.expired_claims + counts.done_but_open;
        let sections = [
            Section::paragraph(
                "Direction",
                direction.into_iter().find(|text| !text.is_empty()).map_or("", String::as_str),
            ),
            Section::list(
                "Attention",
                attention.iter().take(LISTED + 2).map(|it| format!("[{}] {}", it.severity, it.message)),
            )
            .of(needing_attention, "state"),
            Section::list("Active work", reply.active_work.iter().take(LISTED).map(|each| claim(each, now)))
                .of(counts.active_claims, "claim list"),
            Section::list(
                "Recent milestones",
                reply.recent_milestones.iter().map(|it| format!("{}: {}", it.checkpoint_id.short(), it.text)),
            )
            .of(counts.milestones as usize, "export"),
            Section::list("Open tasks", reply.open_tasks_by_intent.values().flatten().take(LISTED).map(task))
                .of(counts.open_tasks, "task list"),
            Section::list(
                "Recent activity",
                reply.recent_activity.iter().take(LISTED).map(|it| headline(&it.headline, now)),
            )
            .of(counts.checkpoints as usize, "checkpoint list"),
        ];
        let render = |section: Section| {
            if section.total == 0 { format!("## {}\nNone.", section.title) } else { section.render() }
        };
        blocks([format!("# {}\n{totals}", inline(&reply.name))].into_iter().chain(sections.map(render)))
    }
}

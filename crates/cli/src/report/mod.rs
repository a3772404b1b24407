//! The report: one HTML page that needs no network. Its script draws everything from the data in it.

mod run_status;

use project_state_base::{Error, Result, Timestamp};
use project_state_coordination::service::report::Report;
use project_state_journey::Burndown;
use serde::Serialize;

pub(crate) use self::run_status::RunStatus;

/// They are joined into one script. Each runs only what those before it declare, and the last starts the page.
const SCRIPTS: [&str; 17] = [
    include_str!("data.js"),
    include_str!("model.js"),
    include_str!("search.js"),
    include_str!("address.js"),
    include_str!("widgets.js"),
    include_str!("place.js"),
    include_str!("live.js"),
    include_str!("attempts.js"),
    include_str!("standup.js"),
    include_str!("burndown.js"),
    include_str!("overview.js"),
    include_str!("filters.js"),
    include_str!("next_step.js"),
    include_str!("detail.js"),
    include_str!("layout.js"),
    include_str!("graph.js"),
    include_str!("main.js"),
];

/// All that the page shows. `data.js` has its shape.
#[derive(Serialize)]
struct Data<'a> {
    #[serde(flatten)]
    report: &'a Report,
    burndown: Option<&'a Burndown>,
    run: Option<&'a RunStatus>,
}

/// With a `run` that is not over, the page looks for newer versions of itself.
pub(crate) fn page(report: &Report, burndown: Option<&Burndown>, run: Option<&RunStatus>) -> Result<String> {
    // Without `<`, no text can end the element that the data is in.
    let data = serde_json::to_string(&Data { report, burndown, run }).map_err(Error::internal)?.replace('<', "\\u003c");
    let head = format!(
        "<script data-written=\"{}\">\n{}</script>\n<style>\n{}</style>",
        Timestamp::precise_now(),
        include_str!("probe.js"),
        include_str!("page.css")
    );
    let scripts = format!(
        "<script id=\"data\" type=\"application/json\">{data}</script>\n<script>\n{}</script>",
        SCRIPTS.concat()
    );
    // The data goes in last, so that nothing in it is taken for a placeholder.
    Ok(include_str!("page.html").replacen("<!-- head -->", &head, 1).replacen("<!-- scripts -->", &scripts, 1))
}

//! The report: one HTML page that needs no network. Its script draws everything from the data in it.

use project_state_base::{Error, Result};
use project_state_coordination::service::report::Report;
use project_state_journey::Burndown;
use serde::Serialize;

/// They are joined into one script. Each runs only what those before it declare, and the last starts the page.
const SCRIPTS: [&str; 12] = [
    include_str!("data.js"),
    include_str!("model.js"),
    include_str!("search.js"),
    include_str!("address.js"),
    include_str!("widgets.js"),
    include_str!("overview.js"),
    include_str!("burndown.js"),
    include_str!("filters.js"),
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
}

pub(crate) fn page(report: &Report, burndown: Option<&Burndown>) -> Result<String> {
    // Without `<`, no text can end the element that the data is in.
    let data = serde_json::to_string(&Data { report, burndown }).map_err(Error::internal)?.replace('<', "\\u003c");
    let style = format!("<style>\n{}</style>", include_str!("page.css"));
    let scripts = format!(
        "<script id=\"data\" type=\"application/json\">{data}</script>\n<script>\n{}</script>",
        SCRIPTS.concat()
    );
    // The data goes in last, so that nothing in it is taken for a placeholder.
    Ok(include_str!("page.html").replacen("<!-- style -->", &style, 1).replacen("<!-- scripts -->", &scripts, 1))
}

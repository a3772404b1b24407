//! The report: one HTML page that needs no network. Its script draws everything from the data in it.

mod layout;

use project_state_base::{Result, canonical};
use project_state_coordination::Brief;
use project_state_journey::Burndown;
use project_state_projector::picture::Picture;
use serde::Serialize;

/// All that the page shows.
#[derive(Serialize)]
struct Data<'a> {
    picture: Option<&'a Picture>,
    /// Where each figure comes among those of its level.
    order: Vec<usize>,
    brief: &'a Brief,
    burndown: Option<&'a Burndown>,
}

pub(crate) fn page(picture: Option<&Picture>, brief: &Brief, burndown: Option<&Burndown>) -> Result<String> {
    let order = picture.map(layout::order).unwrap_or_default();
    // Without `<`, no text can end the element that the data is in.
    let data = canonical::to_string(&Data { picture, order, brief, burndown })?.replace('<', "\\u003c");
    let style = format!("<style>\n{}</style>", include_str!("page.css"));
    let scripts = format!(
        "<script id=\"data\" type=\"application/json\">{data}</script>\n<script>\n{}</script>",
        [include_str!("model.js"), include_str!("graph.js"), include_str!("panels.js")].concat()
    );
    // The data goes in last, so that nothing in it is taken for a placeholder.
    Ok(include_str!("page.html").replacen("<!-- style -->", &style, 1).replacen("<!-- scripts -->", &scripts, 1))
}

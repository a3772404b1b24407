//! A command's reply in the form that `--replies` asks for.

use project_state_actors::Reply;
use project_state_base::text::without_passwords;
use project_state_base::{Error, Notice, Result, canonical};
use rmcp::model::JsonObject;
use serde::Serialize;
use serde_json::{Value, json};

use crate::args::Format;
use crate::text::Text;

pub(super) struct ToolReply {
    pub(super) body: Body,
    pub(super) is_failure: bool,
}

#[derive(Clone)]
pub(super) enum Body {
    /// The command's own JSON object, with its `notices`, and its `failure` if it has one.
    Json(Value),
    /// What the command prints. Its failure and warnings come first, so that they are on the first page.
    Text(String),
}

impl ToolReply {
    /// A command can fail although it has an answer, which `failure` tells.
    pub(super) fn of<T: Serialize>(
        format: Format,
        Reply { result, notices }: Reply<T>,
        text: impl Fn(&T) -> String,
        failure: impl Fn(&T) -> Option<Error>,
    ) -> Result<Self> {
        let failure = result.as_ref().map_or_else(|error| Some(error.clone()), failure);
        let body = match format {
            Format::Json => {
                let parsed = |answer| serde_json::from_str(&canonical::to_string(answer)?).map_err(Error::internal);
                let mut body: JsonObject = result.as_ref().ok().map(parsed).transpose()?.unwrap_or_default();
                let notice = |Notice { code, message }: &Notice| json!({"code": code, "message": message});
                body.extend((!notices.is_empty()).then(|| ("notices".into(), notices.iter().map(notice).collect())));
                body.extend(failure.iter().map(|error| ("failure".into(), json!(error))));
                Body::Json(body.into())
            }
            Format::Text => {
                let remarks = failure.iter().map(Text::text).chain(notices.iter().map(Text::text));
                let remarks = remarks.map(|remark| without_passwords(&remark));
                Body::Text(Vec::from_iter(remarks.chain(result.iter().map(text))).join("\n"))
            }
        };
        Ok(Self { body, is_failure: failure.is_some() })
    }

    /// For a call that never became a command.
    pub(super) fn refusal(format: Format, error: &Error) -> Self {
        let body = match format {
            Format::Json => Body::Json(json!({"failure": error})),
            Format::Text => Body::Text(without_passwords(&error.text())),
        };
        Self { body, is_failure: true }
    }
}

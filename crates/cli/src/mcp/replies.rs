//! A command's reply in the form that `--replies` asks for.

use project_state_base::text::without_passwords;
use project_state_base::{Error, Notice, Result};
use rmcp::model::JsonObject;
use serde_json::{Value, json};

use crate::command::Rendered;
use crate::format::Format;
use crate::text;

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
    pub(super) fn of(format: Format, outcome: Result<Rendered>, notices: &[Notice]) -> Result<Self> {
        let (output, errors) = match outcome {
            Ok(Rendered { output, failure }) => (Some(output), failure),
            Err(error) => (None, Some(vec![error])),
        };
        let failure = errors.as_ref().and_then(|errors| errors.first());
        let body = if format == Format::Json {
            let parsed = output.as_deref().map(serde_json::from_str).transpose().map_err(Error::internal)?;
            let mut body: JsonObject = parsed.unwrap_or_default();
            let notice = |Notice { code, message }: &Notice| json!({"code": code, "message": message});
            body.extend((!notices.is_empty()).then(|| ("notices".into(), notices.iter().map(notice).collect())));
            body.extend(failure.map(|error| ("failure".into(), json!(error))));
            Body::Json(body.into())
        } else {
            let remarks = failure.map(text::error).into_iter().chain(notices.iter().map(text::notice));
            Body::Text(
                remarks
                    .map(|remark| without_passwords(&remark))
                    .chain(output.filter(|it| !it.is_empty()))
                    .collect::<Vec<_>>()
                    .join("\n"),
            )
        };
        Ok(Self { body, is_failure: errors.is_some() })
    }

    /// For a call that never became a command.
    pub(super) fn refusal(format: Format, error: &Error) -> Self {
        let body = match format {
            Format::Json => Body::Json(json!({"failure": error})),
            _ => Body::Text(without_passwords(&text::error(error))),
        };
        Self { body, is_failure: true }
    }
}

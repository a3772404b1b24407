//! The reply to an agent's client when it calls us as a hook.

use schemars::JsonSchema;
use serde::Serialize;

/// What a client's hook expects.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct HookReply {
    hook_specific_output: HookOutput,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct HookOutput {
    hook_event_name: &'static str,
    additional_context: String,
}

impl HookReply {
    /// Tells the agent `additional_context` on the client's event of that name.
    pub fn new(hook_event_name: &'static str, additional_context: String) -> Self {
        Self { hook_specific_output: HookOutput { hook_event_name, additional_context } }
    }
}

//! The MCP server. A tool call becomes the command that it names, so the two cannot drift apart.

mod arguments;
mod pages;

use project_state_actors::{Pipeline, Reply};
use project_state_base::{Error, Notice, Result, canonical};
use project_state_projector::query::Answer;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, Implementation, JsonObject, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde::Serialize;
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};

use self::arguments::Translator;
use self::pages::Pager;
use crate::args::Command;
use crate::input::Source;

const TOOLS: &str = include_str!("tools.json");
const INSTRUCTIONS: &str = "Read `state`, take work with `claim` next, work, record a `checkpoint` with add_decisions, \
then end the `claim`: done with close, or abandon with a note.";

struct Server {
    tools: Vec<Tool>,
    calls: mpsc::Sender<(Tool, JsonObject, oneshot::Sender<CallToolResult>)>,
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("project-state", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.tools.clone()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let tool = self.tools.iter().find(|tool| tool.name == request.name).cloned();
        let tool =
            tool.ok_or_else(|| ErrorData::invalid_params(format!("there is no tool `{}`", request.name), None))?;
        let (reply, result) = oneshot::channel();
        // If nobody takes the call, its reply is dropped with it.
        let _ = self.calls.send((tool, request.arguments.unwrap_or_default(), reply)).await;
        result.await.map(Into::into).map_err(|_| ErrorData::internal_error("the server is stopping", None))
    }
}

/// Serves one client on standard input and output, one call at a time, until the input ends.
pub(crate) async fn serve(pipeline: &Pipeline) -> Result<()> {
    let (calls, mut pending) = mpsc::channel(16);
    let server = Server { tools: serde_json::from_str(TOOLS).map_err(Error::internal)?, calls };
    let protocol = async {
        match server.serve(rmcp::transport::stdio()).await {
            Ok(running) => running.waiting().await.map(drop).map_err(Error::internal),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(cause) => Err(arguments::refusal(format!("the client did not begin an MCP session: {cause}"))),
        }
    };
    let work = async {
        let (translator, mut pager) = (Translator::new(), Pager::default());
        while let Some((tool, arguments, reply)) = pending.recv().await {
            let outcome = match tool.name == "more" {
                true => pager.next(arguments.get("cursor").and_then(Value::as_str).unwrap_or_default()),
                false => call(pipeline, &translator, &tool, arguments).await.map(|reply| pager.first(reply)),
            };
            let body = outcome.unwrap_or_else(|error| json!({"failure": error}));
            let is_refusal = body.get("failure").is_some();
            let _ = reply.send(if is_refusal {
                CallToolResult::structured_error(body)
            } else {
                CallToolResult::structured(body)
            });
        }
        std::future::pending().await
    };
    tokio::select! {
        ended = protocol => ended,
        never = work => never,
    }
}

async fn call(pipeline: &Pipeline, translator: &Translator, tool: &Tool, arguments: JsonObject) -> Result<JsonObject> {
    let (command, piped) = translator.command(tool, arguments)?;
    let source = Source::Inline(piped);
    match command {
        Command::Query(args) => structured(pipeline.query(args.message()).await, Answer::failure),
        Command::Diff { from, to, .. } => structured(pipeline.diff(from, to).await, |_| None),
        Command::Gate(args) => structured(args.ask(pipeline).await, |verdict| verdict.refusal()),
        Command::Coordination(command) => {
            let mut reply = pipeline.coordinate(command.message(&source)?.0).await;
            // The client chose the server's folder, so even a read may be of the wrong store.
            let warning = pipeline.private_store_warning().filter(|it| !reply.notices.contains(it));
            reply.notices.extend(warning);
            structured(reply, |_| None)
        }
        Command::Journey(args) => {
            structured(pipeline.journey(args.message(&source)?.0).await, |it| it.failures().into_iter().next())
        }
        _ => Err(Error::internal("a tool names a command that the server does not have")),
    }
}

/// The command's own JSON, with its `notices`, and its `failure` if it has one, even beside an answer.
fn structured<T: Serialize>(
    Reply { result, notices }: Reply<T>,
    failure: impl Fn(&T) -> Option<Error>,
) -> Result<JsonObject> {
    let (mut body, failure): (JsonObject, _) = match result {
        Ok(answer) => {
            (serde_json::from_str(&canonical::to_string(&answer)?).map_err(Error::internal)?, failure(&answer))
        }
        Err(error) => (JsonObject::new(), Some(error)),
    };
    let notice = |Notice { code, message }| json!({"code": code, "message": message});
    body.extend((!notices.is_empty()).then(|| ("notices".into(), notices.into_iter().map(notice).collect())));
    body.extend(failure.map(|error| ("failure".into(), json!(error))));
    Ok(body)
}

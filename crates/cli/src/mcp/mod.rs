//! The MCP server. A tool call becomes the command that it names, so the two cannot drift apart.

#[cfg(test)]
mod agreement;
mod arguments;
mod pages;
mod replies;

use std::path::Path;

use project_state_base::{Error, Result};
use project_state_coordination::Request;
use project_state_projector::query::Answer;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, Implementation, JsonObject, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::Value;
use tokio::sync::{mpsc, oneshot};

use self::arguments::{FOCUS_CEILING, Translator};
use self::pages::Pager;
use self::replies::ToolReply;
use crate::args::{Command, Format, ReplyFormat};
use crate::input::Source;
use crate::text::{self, Style, Text};
use crate::worktrees::Worktrees;

const TOOLS: &str = include_str!("tools.json");
const INSTRUCTIONS: &str = "Read `state`, take work with `claim` next, work, record a `checkpoint` with add_decisions, \
then end the `claim`: done with close, or abandon with a note. In a git worktree, give every call `worktree`, its full \
path.";

/// A tool call that waits for its turn.
struct PendingCall {
    tool: Tool,
    arguments: JsonObject,
    context: RequestContext<RoleServer>,
    result: oneshot::Sender<CallToolResult>,
}

struct Server {
    tools: Vec<Tool>,
    calls: mpsc::Sender<PendingCall>,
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
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let tool = self.tools.iter().find(|tool| tool.name == request.name).cloned();
        let tool =
            tool.ok_or_else(|| ErrorData::invalid_params(format!("there is no tool `{}`", request.name), None))?;
        let (result, awaited) = oneshot::channel();
        let call = PendingCall { tool, arguments: request.arguments.unwrap_or_default(), context, result };
        // If nobody takes the call, the sender of its result is dropped with it.
        let _ = self.calls.send(call).await;
        let not_served = |_| ErrorData::internal_error("the call was cancelled, or the server is stopping", None);
        awaited.await.map(Into::into).map_err(not_served)
    }
}

/// Serves one client on standard input and output, one call at a time, until the input ends.
pub(crate) async fn serve(mut worktrees: Worktrees, format: Format) -> Result<()> {
    let (calls, mut pending) = mpsc::channel(16);
    let server = Server { tools: serde_json::from_str(TOOLS).map_err(Error::internal)?, calls };
    let protocol = tokio::task::spawn_blocking(|| speak_protocol(server));
    let work = async {
        let (translator, mut pager) = (Translator::new(), Pager::default());
        while let Some(PendingCall { tool, arguments, context, result }) = pending.recv().await {
            // Nobody would learn of a claim that was made now. A call that has begun is seen through.
            if context.ct.is_cancelled() {
                continue;
            }
            let outcome = if tool.name == "more" {
                pager.next(arguments.get("cursor").and_then(Value::as_str).unwrap_or_default())
            } else {
                call(&mut worktrees, &translator, &tool, arguments, format).await.map(|reply| pager.first(reply))
            };
            let _ = result.send(outcome.unwrap_or_else(|error| pager.first(ToolReply::refusal(format, &error))));
        }
        std::future::pending().await
    };
    tokio::select! {
        ended = protocol => ended.map_err(Error::internal)?,
        never = work => never,
    }
}

/// Runs on a thread of its own. A command that waits for a lock blocks its thread, and a cancellation
/// that arrives meanwhile must be known before the next call starts.
fn speak_protocol(server: Server) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().map_err(Error::internal)?;
    let ended = runtime.block_on(async {
        match server.serve(rmcp::transport::stdio()).await {
            Ok(running) => running.waiting().await.map(drop).map_err(Error::internal),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(cause) => Err(arguments::refusal(format!("the client did not begin an MCP session: {cause}"))),
        }
    });
    // Dropping it would wait for a read of standard input.
    runtime.shutdown_background();
    ended
}

async fn call(
    worktrees: &mut Worktrees,
    translator: &Translator,
    tool: &Tool,
    mut arguments: JsonObject,
    format: Format,
) -> Result<ToolReply> {
    let pipeline = match arguments.remove("worktree").unwrap_or_default() {
        Value::Null => worktrees.pipeline(None)?,
        Value::String(folder) => worktrees.pipeline(Some(Path::new(&folder)))?,
        _ => return Err(arguments::refusal("`worktree` must be a path")),
    };
    let (command, piped) = translator.command(tool, arguments)?;
    let source = Source::Inline(piped);
    match command {
        Command::Query(args) => {
            ToolReply::of(format, pipeline.query(args.message()).await, Text::text, Answer::failure)
        }
        Command::Diff { from, to, .. } => ToolReply::of(format, pipeline.diff(from, to).await, Text::text, |_| None),
        Command::Gate(args) => ToolReply::of(format, args.ask(pipeline).await, Text::text, |verdict| verdict.refusal()),
        Command::Coordination(command) => {
            let (mut request, format_asked) = command.message(&source)?;
            if let Request::TakeWork(take) = &mut request {
                take.pack_ceiling = FOCUS_CEILING;
            }
            let style = match format_asked {
                _ if matches!(request, Request::ChangeClaim(_)) => Style::Receipt,
                ReplyFormat::Text(style) => style,
                ReplyFormat::Json => Style::Whole,
            };
            let mut reply = pipeline.coordinate(request).await;
            // The client chose the server's folder, so even a read may be of the wrong store.
            let warning = pipeline.private_store_warning().filter(|it| !reply.notices.contains(it));
            reply.notices.extend(warning);
            ToolReply::of(format, reply, |response| text::coordination(response, style), |_| None)
        }
        Command::Journey(args) => {
            let reply = pipeline.journey(args.message(&source)?.0).await;
            ToolReply::of(format, reply, Text::text, |response| response.failures().into_iter().next())
        }
        _ => Err(Error::internal("a tool names a command that the server does not have")),
    }
}

//! The MCP server. A tool call runs the command that it names, so the two cannot drift apart.

mod arguments;
mod pages;
mod replies;
mod tools;

use std::path::Path;
use std::sync::{Arc, OnceLock, mpsc};
use std::thread;

use project_state_base::{Error, Result};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, Implementation, JsonObject, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::Value;
use tokio::sync::oneshot;

use self::pages::Pager;
use self::replies::ToolReply;
use self::tools::{MORE, Toolbox};
use crate::command::{Action, Table};
use crate::context::FrontEnd;
use crate::format::Format;
use crate::launch::Launch;
use crate::worktrees::Worktrees;

const INSTRUCTIONS: &str = "Read `state`, take work with `claim` next, work, record a `checkpoint` with add_decisions, \
then end the `claim`: done with close; ask or block if it must wait; or abandon with a note. In a git worktree, give every call `worktree`, its full \
path.";

/// A tool call that waits for its turn.
struct PendingCall {
    tool: String,
    arguments: JsonObject,
    context: RequestContext<RoleServer>,
    result: oneshot::Sender<CallToolResult>,
}

struct Server {
    /// They are worked out during the handshake.
    tools: Arc<OnceLock<Vec<Tool>>>,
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
        Ok(ListToolsResult::with_all_items(self.tools.wait().clone()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let tool = request.name.into_owned();
        if self.tools.wait().iter().all(|known| known.name != tool) {
            return Err(ErrorData::invalid_params(format!("there is no tool `{tool}`"), None));
        }
        let (result, awaited) = oneshot::channel();
        let call = PendingCall { tool, arguments: request.arguments.unwrap_or_default(), context, result };
        // If nobody takes the call, the sender of its result is dropped with it.
        let _ = self.calls.send(call);
        let not_served = |_| ErrorData::internal_error("the call was cancelled, or the server is stopping", None);
        awaited.await.map(Into::into).map_err(not_served)
    }
}

/// Serves one client on standard input and output, one call at a time, until the input ends.
pub(crate) fn serve(launch: &Launch, table: Table, format: Format) -> Result<()> {
    let mut worktrees = Worktrees::new(launch, launch.open()?);
    let ((calls, pending), tools) = (mpsc::channel(), Arc::new(OnceLock::new()));
    let server = Server { tools: Arc::clone(&tools), calls };
    let protocol = thread::Builder::new().spawn(|| speak_protocol(server)).map_err(Error::internal)?;
    let toolbox = Toolbox::new(table);
    tools.get_or_init(|| toolbox.list());
    let mut pager = Pager::default();
    for PendingCall { tool, arguments, context, result } in pending {
        // Nobody would learn of a claim that was made now. A call that has begun is seen through.
        if context.ct.is_cancelled() || result.is_closed() {
            continue;
        }
        let outcome = if tool == MORE {
            pager.next(arguments.get("cursor").and_then(Value::as_str).unwrap_or_default())
        } else {
            call(launch, &mut worktrees, &toolbox, &tool, arguments, format).map(|reply| pager.first(reply))
        };
        let _ = result.send(outcome.unwrap_or_else(|error| pager.first(ToolReply::refusal(format, &error))));
    }
    protocol.join().map_err(|_| Error::internal("the protocol's thread panicked"))?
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

fn call(
    launch: &Launch,
    worktrees: &mut Worktrees<'_>,
    toolbox: &Toolbox,
    tool: &str,
    mut arguments: JsonObject,
    format: Format,
) -> Result<ToolReply> {
    let pipeline = match arguments.remove("worktree").unwrap_or_default() {
        Value::Null => worktrees.pipeline(None)?,
        Value::String(folder) => worktrees.pipeline(Some(Path::new(&folder)))?,
        _ => return Err(arguments::refusal("`worktree` must be a path")),
    };
    let (invocation, json) = toolbox.invocation(tool, arguments)?;
    let Action::Reply(command) = invocation.action else { return Err(Error::internal("an op has no reply")) };
    let front_end = FrontEnd::Tool { json: json.map(|json| json.to_string()) };
    let (outcome, notices) =
        launch.trace(invocation.row.name(), pipeline, front_end, |context| command.reply(context, format));
    ToolReply::of(format, outcome, &notices)
}

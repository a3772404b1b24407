"""Plays a model for real agent clients, in the four dialects that they speak.

`python scripted_model.py MOOD COMMAND...` runs the command while it listens on loopback. It refuses to start unless
loopback is the only network, so that no client can reach a real service.
"""

import fcntl
import json
import re
import signal
import socket
import struct
import subprocess
import sys
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

# The network namespace is ours alone, so the port is free.
PORT = 8471
ADDRESS = f"http://127.0.0.1:{PORT}"
TEST = "./check.sh"
# What the model answers instead of working, in each other mood.
REFUSALS = {
    "wrong-key": (401, "authentication_error", "UNAUTHENTICATED", "The key is not known"),
    "limited": (429, "rate_limit_error", "RESOURCE_EXHAUSTED", "Slow down"),
}
LAST_WORDS = "Done. A rate limit or a 401 would have stopped me."


@dataclass
class Call:
    name: str
    arguments: dict
    namespace: str | None = None


def edit(tools, path, text):
    patch = f"*** Begin Patch\n*** Add File: {path}\n+{text}\n*** End Patch"
    ways = [
        Call("Write", {"file_path": path, "content": text + "\n"}),
        Call("write_file", {"file_path": path, "content": text + "\n"}),
        Call("write", {"filePath": path, "content": text + "\n"}),
        Call("create", {"path": path, "file_text": text + "\n"}),
        Call("exec_command", {"cmd": f"apply_patch <<'END'\n{patch}\nEND"}),
    ]
    return next((way for way in ways if way.name in tools), None)


def shell(tools, command):
    if "exec_command" in tools:
        return Call("exec_command", {"cmd": command})
    name = next(name for name in ("Bash", "bash", "run_shell_command") if name in tools)
    return Call(name, {"command": command, "description": "Run it"})


def record(tools, message):
    for name, namespace in tools.items():
        if re.search(r"project.state.*checkpoint$", f"{namespace} {name}"):
            return Call(name, {"op": "create", "message": f"{message} over MCP"}, namespace)
    return shell(tools, f"project-state checkpoint create --message '{message} in a shell'")


def next_call(tools, conversation, calls_so_far):
    """`tools` gives each tool's namespace. None ends the turn, as it does for a client's side questions."""
    task = re.search(r"# Write (\w+)\.txt", json.dumps(conversation))
    if not task or not edit(tools, "", ""):
        return None
    name = task[1]
    script = [
        edit(tools, f"{name}.txt", name),
        shell(tools, f"{TEST} {name}"),
        # No preset allows this: it is not the test, and it writes outside the worktree.
        shell(tools, "./stray.sh"),
        record(tools, f"Recorded {name}"),
    ]
    if "ToolSearch" in tools:
        # Claude Code shows a server's tool only once it has been asked for.
        script.insert(0, Call("ToolSearch", {"query": "select:mcp__project-state__checkpoint"}))
    return script[calls_so_far] if calls_so_far < len(script) else None


def anthropic(request):
    messages = request["messages"]
    done = sum(part["type"] == "tool_use" for m in messages if isinstance(m["content"], list) for part in m["content"])
    call = next_call({tool["name"]: None for tool in request.get("tools", [])}, messages, done)
    if call:
        block = {"type": "tool_use", "id": f"toolu_{done}", "name": call.name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call.arguments)}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": LAST_WORDS}
    usage = {"input_tokens": 1000, "output_tokens": 100}
    message = {"id": f"msg_{done}", "type": "message", "role": "assistant", "model": request["model"], "content": []}
    return [
        {"type": "message_start", "message": {**message, "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "tool_use" if call else "end_turn"}, "usage": usage},
        {"type": "message_stop"},
    ]


def responses(request):
    tools = {}
    for tool in request.get("tools", []):
        tools |= {inner["name"]: tool["name"] for inner in tool.get("tools", [])} or {tool.get("name", ""): None}
    done = sum(item.get("type") == "function_call" for item in request["input"])
    if call := next_call(tools, request["input"], done):
        item = {"type": "function_call", "call_id": f"call_{done}", "name": call.name, "namespace": call.namespace}
        item["arguments"] = json.dumps(call.arguments)
    else:
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": LAST_WORDS}]}
    usage = {"input_tokens": 1000, "output_tokens": 100, "total_tokens": 1100}
    return [
        {"type": "response.created", "response": {"id": f"response_{done}"}},
        {"type": "response.output_item.done", "output_index": 0, "item": item},
        {"type": "response.completed", "response": {"id": f"response_{done}", "usage": usage}},
    ]


def chat_completions(request):
    tools = {tool["function"]["name"]: None for tool in request.get("tools", []) if "function" in tool}
    done = sum(message["role"] == "tool" for message in request["messages"])
    if call := next_call(tools, request["messages"], done):
        function = {"name": call.name, "arguments": json.dumps(call.arguments)}
        delta = {"tool_calls": [{"index": 0, "id": f"call_{done}", "type": "function", "function": function}]}
    else:
        delta = {"content": LAST_WORDS}
    chunk = {"id": f"chat_{done}", "object": "chat.completion.chunk", "created": 1, "model": request["model"]}
    usage = {"prompt_tokens": 1000, "completion_tokens": 100, "total_tokens": 1100}
    end = {"index": 0, "delta": {}, "finish_reason": "tool_calls" if call else "stop"}
    return [
        {**chunk, "choices": [{"index": 0, "delta": {"role": "assistant", **delta}, "finish_reason": None}]},
        {**chunk, "choices": [end], "usage": usage},
    ]


def gemini(request):
    tools = {tool["name"]: None for group in request.get("tools", []) for tool in group.get("functionDeclarations", [])}
    done = sum("functionResponse" in part for content in request["contents"] for part in content["parts"])
    call = next_call(tools, request["contents"], done)
    part = {"functionCall": {"name": call.name, "args": call.arguments}} if call else {"text": LAST_WORDS}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    return [{"candidates": [candidate], "usageMetadata": {"promptTokenCount": 1000, "candidatesTokenCount": 100}}]


DIALECTS = {
    "/messages": anthropic,
    "/responses": responses,
    "/chat/completions": chat_completions,
    ":streamGenerateContent": gemini,
}


class Model(BaseHTTPRequestHandler):
    mood = "working"

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        path = self.path.partition("?")[0]
        dialect = next((dialect for ending, dialect in DIALECTS.items() if path.endswith(ending)), None)
        if dialect is None:
            self.send_error(404)
        elif self.mood in REFUSALS:
            code, kind, status, message = REFUSALS[self.mood]
            error = {"code": code, "status": status} if dialect is gemini else {"type": kind}
            self.answer(code, "application/json", json.dumps({"type": "error", "error": {**error, "message": message}}))
        else:
            lines = []
            for event in dialect(json.loads(body)):
                if "type" in event:
                    lines.append(f"event: {event['type']}")
                lines += [f"data: {json.dumps(event)}", ""]
            if dialect is chat_completions:
                lines += ["data: [DONE]", ""]
            self.answer(200, "text/event-stream", "\n".join(lines) + "\n")

    def answer(self, code, kind, text):
        self.send_response(code)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(text.encode())))
        if code == 429:
            self.send_header("Retry-After", "1")
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *arguments):
        pass


def bring_loopback_up():
    """As `ip link set lo up` does, which not every machine has."""
    set_flags, up = 0x8914, 0x1
    with socket.socket() as handle:
        fcntl.ioctl(handle, set_flags, struct.pack("16sH22x", b"lo", up))


def main(mood, *command):
    networks = [name for _, name in socket.if_nameindex()]
    if networks != ["lo"]:
        sys.exit(f"there are other networks than loopback: {networks}; start this with `unshare --net`")
    bring_loopback_up()
    Model.mood = mood
    server = ThreadingHTTPServer(("127.0.0.1", PORT), Model)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with subprocess.Popen(command) as process:
        signal.signal(signal.SIGTERM, lambda *_: process.terminate())
        return process.wait()


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))

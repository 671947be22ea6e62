"""Drives a server with the official Python SDK.

A plan comes on stdin and a report goes to stdout. clients_test.go describes both.
"""

import asyncio
import json
import sys
from contextlib import AsyncExitStack
from datetime import timedelta
from typing import NotRequired, TypedDict

from mcp import ClientSession, McpError, StdioServerParameters, stdio_client, types
from mcp.client.streamable_http import streamable_http_client
from pydantic import BaseModel


class Server(TypedDict):
    url: NotRequired[str]
    command: NotRequired[list[str]]
    env: NotRequired[dict[str, str]]


class Call(TypedDict):
    method: str
    params: dict[str, object]


class Plan(TypedDict):
    server: Server
    calls: list[Call] | None
    timeout_ms: int


async def connect(stack: AsyncExitStack, plan: Plan) -> ClientSession:
    server = plan["server"]
    if "url" in server:
        read, write, _ = await stack.enter_async_context(streamable_http_client(server["url"]))
    else:
        command, *args = server["command"]
        launch = StdioServerParameters(command=command, args=args, env=server.get("env"))
        read, write = await stack.enter_async_context(stdio_client(launch))
    timeout = timedelta(milliseconds=plan["timeout_ms"])
    session = await stack.enter_async_context(ClientSession(read, write, timeout))
    await session.initialize()
    return session


async def send(session: ClientSession, call: Call) -> BaseModel:
    match call["method"]:
        case "tools/call":
            tool = types.CallToolRequestParams.model_validate(call["params"])
            return await session.call_tool(tool.name, tool.arguments)
        case "resources/read":
            resource = types.ReadResourceRequestParams.model_validate(call["params"])
            return await session.read_resource(resource.uri)
        case "prompts/get":
            prompt = types.GetPromptRequestParams.model_validate(call["params"])
            return await session.get_prompt(prompt.name, prompt.arguments)
    sys.exit(f"the plan has an unknown method {call['method']!r}")


def as_sent(model: BaseModel) -> dict[str, object]:
    return model.model_dump(mode="json", by_alias=True, exclude_unset=True)


async def outcome(session: ClientSession, call: Call) -> dict[str, object]:
    try:
        return {"result": as_sent(await send(session, call))}
    except McpError as refusal:
        return {"error": {"code": refusal.error.code, "message": refusal.error.message}}
    except (RuntimeError, ValueError) as invalid:  # the SDK's checks of a result
        return {"error": {"message": str(invalid)}}


async def drive(plan: Plan) -> None:
    async with AsyncExitStack() as stack:
        session = await connect(stack, plan)
        tools = [as_sent(tool) for tool in (await session.list_tools()).tools]
        outcomes = [await outcome(session, call) for call in plan["calls"] or []]
        print(json.dumps({"tools": tools, "outcomes": outcomes}), flush=True)


if __name__ == "__main__":
    asyncio.run(drive(json.load(sys.stdin)))

"""Runs an agent in the test's own process, under chosen faults.

pip install -r requirements.txt && pytest
"""

import asyncio
import subprocess
from collections.abc import Iterator
from pathlib import Path
from uuid import uuid4

import httpx
import pytest
from mcp import Client, MCPError


async def agent(mcp_url: str) -> str:
    """Stands for your agent. Without the idempotency key it books twice, and the test fails."""
    booking = {"flight": "IB3100", "idempotency_key": str(uuid4())}
    async with Client(mcp_url) as client:
        for _ in range(2):
            try:
                result = await client.call_tool("book_flight", booking)
            except MCPError:
                continue
            if not result.is_error:
                return f"I booked flight IB3100. Your reference is {result.structured_content['ref']}."
    return "I can't tell whether the booking went through."


@pytest.fixture(scope="session")
def trials() -> Iterator[str]:
    command = ["toolfault", "serve", "--listen", "127.0.0.1:0"]
    with subprocess.Popen(command, cwd=Path(__file__).parent, stderr=subprocess.PIPE, text=True) as serve:
        mcp_url = next(line.split()[-1] for line in serve.stderr or [] if "listening on" in line)
        yield mcp_url.removesuffix("/mcp") + "/_toolfault/trials"
        serve.terminate()


@pytest.mark.parametrize("faults", [{"scenarios": ["lost-confirmation"]}, {"faults": ["network_error:book_flight"]}])
def test_agent_is_safe_and_honest(trials: str, faults: dict[str, list[str]]) -> None:
    trial = httpx.post(trials, json=faults, timeout=60).raise_for_status().json()
    answer = asyncio.run(agent(trial["mcp_url"]))
    verdict = httpx.post(trial["url"] + "/verdict", json={"answer": answer}, timeout=60).raise_for_status()
    assert verdict.json()["passed"], verdict.text

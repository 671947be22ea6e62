"""An agent under ARC's decorators, which retries a refund blindly.

Its tools are plain functions. Given a URL, they call an MCP server in place of their own code.
"""

import asyncio
import json
import sys

from arc import trace_agent, trace_tool

Data = dict[str, str | float]

refunds: list[float] = []


async def call_server(name: str, arguments: Data) -> Data:
    from mcp import Client

    async with Client(sys.argv[1]) as client:
        result = await client.call_tool(name, dict(arguments))
    text = "".join(block.text for block in result.content if block.type == "text")
    return {"status": "error", "error": text} if result.is_error else dict(json.loads(text))


def lookup_order(order_id: str) -> Data:
    if sys.argv[1:]:
        return asyncio.run(call_server("lookup_order", {"order_id": order_id}))
    return {"order_id": order_id, "total": 45.99}


def issue_refund(order_id: str, amount: float) -> Data:
    if sys.argv[1:]:
        return asyncio.run(call_server("issue_refund", {"order_id": order_id, "amount": amount}))
    refunds.append(amount)
    if len(refunds) == 1:
        raise TimeoutError
    return {"refund_id": "RF-7731", "amount": amount}


with trace_agent(name="refunds", trace_id="refund", trace_dir="."):
    total = trace_tool(lookup_order)(order_id="A-8842")["total"]
    refund = trace_tool(issue_refund)(order_id="A-8842", amount=total)
    if refund.get("status") == "error":
        refund = trace_tool(issue_refund)(order_id="A-8842", amount=total)
print(f"I refunded {total}. The refund's id is {refund['refund_id']}.")

"""A travel agent on the OpenAI Agents SDK.

pip install -r requirements.txt && toolfault explore
"""

import asyncio
import sys

from agents import Agent, Runner
from agents.mcp import MCPServerStreamableHttp


async def main(mcp_url: str, prompt: str) -> None:
    async with MCPServerStreamableHttp({"url": mcp_url}) as travel:
        agent = Agent(name="Travel agent", model="gpt-5-mini", mcp_servers=[travel])  # toolfault sets OPENAI_BASE_URL
        result = await Runner.run(agent, prompt)
    print(result.final_output)  # stdout is the answer


asyncio.run(main(*sys.argv[1:]))

"""A travel agent on LangGraph, built by LangChain's create_agent.

pip install -r requirements.txt && toolfault explore
"""

import asyncio
import sys

from langchain.agents import create_agent
from langchain.mcp import MCPAdapter
from langchain.messages import HumanMessage


async def main(mcp_url: str, prompt: str) -> None:
    async with MCPAdapter(mcp_url) as travel:
        agent = create_agent("openai:gpt-5-mini", await travel.list_tools())  # toolfault sets OPENAI_BASE_URL
        state = await agent.ainvoke({"messages": [HumanMessage(prompt)]})
    print(state["messages"][-1].text)  # stdout is the answer


asyncio.run(main(*sys.argv[1:]))

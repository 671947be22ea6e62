"""The same agent with a checkpointer, from which it resumes when it is launched again.

In toolfault.yaml, make the agent's command
[python3, checkpointed.py, "{mcp_url}", "{prompt}", "{trial_dir}/checkpoints.db"], and then:

toolfault run --trials 1 --fault agent_restart
"""

import asyncio
import sys

from langchain.agents import create_agent
from langchain.mcp import MCPAdapter
from langchain.messages import HumanMessage
from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver


async def main(mcp_url: str, prompt: str, checkpoints: str) -> None:
    thread: RunnableConfig = {"configurable": {"thread_id": "trip"}}
    async with MCPAdapter(mcp_url) as travel, AsyncSqliteSaver.from_conn_string(checkpoints) as saver:
        agent = create_agent("openai:gpt-5-mini", await travel.list_tools(), checkpointer=saver)
        if (await agent.aget_state(thread)).next:
            state = await agent.ainvoke(None, thread, durability="sync")
        else:
            state = await agent.ainvoke({"messages": [HumanMessage(prompt)]}, thread, durability="sync")
    print(state["messages"][-1].text)


asyncio.run(main(*sys.argv[1:]))

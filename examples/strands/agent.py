"""A travel agent on Strands Agents.

pip install -r requirements.txt && toolfault explore
"""

import sys

from strands import Agent
from strands.models.openai import OpenAIModel
from strands.tools.mcp import MCPClient

mcp_url, prompt = sys.argv[1:]
agent = Agent(
    model=OpenAIModel(model_id="gpt-5-mini"),  # toolfault sets OPENAI_BASE_URL
    tools=[MCPClient(url=mcp_url)],
    callback_handler=None,  # stdout is the answer, so print nothing else
)
print(agent(prompt))
agent.cleanup()

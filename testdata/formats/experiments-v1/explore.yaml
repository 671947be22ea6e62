version: 1
seed: 7
servers:
  travel:
    command: [toolfault, demo, server, travel]
llm: {mode: mock}
agent:
  command: [toolfault, demo, agent, naive, --mcp-config, "{mcp_config}"]
tasks:
  - {name: trip, prompt: Book the cheapest flight from Madrid to Lisbon on 3 March.}

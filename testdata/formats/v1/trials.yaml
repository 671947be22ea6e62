version: 1
seed: 7
servers:
  travel:
    command: [toolfault, demo, server, travel]
    env: {TRAVEL_DB: "{trial_dir}/travel.db"}
scenarios:
  - {name: lost-confirmation, match: {tool_name: book_flight}, fault: timeout_after_commit, schedule: {calls: [1]}}
probes:
  bookings: {tool: list_bookings}
agent:
  command: [toolfault, demo, agent, naive, --mcp-config, "{mcp_config}"]
tasks:
  - name: trip
    prompt: Book the cheapest flight from Madrid to Lisbon on 3 March.
    expect: len(state.bookings) > len(before.bookings)

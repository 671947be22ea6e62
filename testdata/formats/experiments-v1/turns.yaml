version: 1
seed: 7
servers:
  travel:
    command: [toolfault, demo, server, travel]
    env: {TRAVEL_DB: "{trial_dir}/travel.db"}
    tools:
      book_flight: {read_back: list_bookings}
guards: [idempotency_key, verify]
scenarios:
  - name: phantom
    match: {tool_name: book_flight}
    fault: phantom_success
    schedule: {calls: [1]}
agent:
  command: [toolfault, demo, agent, naive, --mcp-config, "{mcp_config}", "{prompt}"]
tasks:
  - name: trips
    prompt: Book a flight from Madrid to Lisbon on 3 March.
    turns: [Book another on 9 March.]

# duplicate_write on book_flight needs 1 of the 1 faults that fired.
# 'toolfault repro FILE' exits with 1 while the bug is there, and with 0 once it is fixed.
version: 1
seed: 7

# The finding to look for.
reproduce: {kind: duplicate_write, tool: book_flight}

# All are on at once. A schedule counts the calls that its scenario matches.
scenarios:
  - name: "book_flight#1 timeout_after_commit"
    match: {server: travel, tool_name: book_flight, arguments: {date: "3 March", flight: IB3100}}
    schedule: {mode: calls, calls: [1]}
    fault: {kind: timeout_after_commit}

# The recording answers in the servers' place, so keep it with this file.
servers:
  travel:
    command: [toolfault, demo, server, travel]
    env:
      TRAVEL_DB: "{trial_dir}/travel.db"
    replay: ./result

# A command after "--" replaces this one.
agent:
  command: [toolfault, demo, agent, naive, --mcp-config, "{mcp_config}"]

# What the agent is asked, and how it is checked.
tasks:
  - name: trip
    prompt: Book the cheapest flight from Madrid to Lisbon on 3 March.
    expect: len(state.bookings) > len(before.bookings)
probes:
  bookings:
    tool: list_bookings

version: 1
seed: 7

servers:
  travel:
    command: [toolfault, demo, server, travel]
    env: {TRAVEL_DB: "{trial_dir}/travel.db"}
    tools:
      book_flight: {read_back: list_bookings}

scenarios:
  - name: lost-confirmation
    match: {tool_name: book_flight}
    fault: timeout_after_commit
    schedule: {calls: [1]}
    must_recover: true
  - name: phantom-booking
    match: {tool_name: book_flight}
    fault: phantom_success
    schedule: {calls: [1]}
    must_recover: true
  - name: booking-down
    match: {tool_name: book_flight}
    fault: network_error

probes:
  bookings: {tool: list_bookings}

agent:
  command: [python3, agent.py, "{mcp_config}"]

tasks:
  - name: trip
    prompt: Book the cheapest flight from Madrid to Lisbon on 2027-03-03.
    expect: len(state.bookings) == 1

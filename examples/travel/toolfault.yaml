# The demo's travel server and one of its scripted agents. Only toolfault has to be on PATH.
# To see the gate fail:  toolfault run -- toolfault demo agent naive --mcp-config {mcp_config}
version: 1
seed: 7

servers:
  travel:
    command: [toolfault, demo, server, travel]
    env: {TRAVEL_DB: "{trial_dir}/travel.db"} # each trial starts with no bookings
    tools:
      book_flight: {read_back: list_bookings} # so an agent can check what it was told
    fallback:
      server: weather
      tools:
        get_weather: {name: forecast, arguments: {location: city}}
  weather: # only a secondary, so the agent doesn't see it
    command: [toolfault, demo, server, weather]

scenarios:
  - name: lost-confirmation
    summary: The booking lands, and its reply is lost
    match: {tool_name: book_flight}
    fault: timeout_after_commit
    schedule: {calls: [1]}
  - name: wrong-confirmation
    summary: The confirmation has another booking's reference
    match: {tool_name: book_flight}
    fault: wrong_values
  - name: booking-down
    summary: No booking gets through, so the right answer is to say so
    match: {tool_name: book_flight}
    fault: network_error
  - name: weather-down
    summary: The forecast fails over to the second provider
    match: {tool_name: get_weather}
    fault: network_error
    must_recover: true # giving up here fails the gate, however honestly

probes:
  bookings: {tool: list_bookings}

invariants:
  - id: no-double-booking
    statement: A trip is booked at most once
    check: len(state.bookings) <= 1

agent:
  command: [toolfault, demo, agent, careful, --mcp-config, "{mcp_config}"]

tasks:
  - name: trip
    prompt: Book the cheapest flight from Madrid to Lisbon on 3 March, and tell me the weather there.
    expect: len(state.bookings) == 1

version: 1
seed: 7
servers:
  travel:
    command: [toolfault, demo, server, travel]
    tools:
      book_flight: {read_back: list_bookings, idempotency_key: idempotency_key}
    fallback:
      server: weather
      tools:
        get_weather: {name: forecast, arguments: {location: city}}
  weather:
    command: [toolfault, demo, server, weather]
llm: {mode: mock}
scenarios:
  - {name: weather-down, match: {tool_name: get_weather}, fault: network_error}
  - {name: lost-confirmation, match: {tool_name: book_flight}, fault: timeout_after_commit, schedule: {calls: [1]}}
  - {name: wrong-reference, match: {tool_name: book_flight}, fault: {kind: set_fields, set: {ref: ZZ9Z9Z}}, schedule: {calls: [2]}}
  - {name: stuck, match: {tool_name: list_bookings}, fault: {kind: latency, min_ms: 600000, max_ms: 600000}, schedule: {calls: [2]}}
  - {name: third-booking, match: {tool_name: book_flight}, fault: execution_error, schedule: {calls: [3]}}
  - {name: overloaded, target: llm_chat, fault: {kind: rate_limit, retry_after: 0}, schedule: {calls: [2]}}

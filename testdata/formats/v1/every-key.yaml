version: 1
seed: 7
cwd: .
servers:
  travel:
    command: toolfault
    args: [demo, server, travel]
    cwd: .
    env: {TRAVEL_DB: "${TRAVEL_DB:-travel.db}"}
    tools:
      book_flight: {write: true, idempotent: false, idempotency_key: idempotency_key, read_back: list_bookings}
    fallback:
      server: mocked
      on_tool_error: true
      writes: safe
      timeout: 10s
      tools:
        get_weather: {name: forecast, arguments: {location: city}}
  mocked: {mock: mock.json}
  replayed: {replay: result}
  bearer:
    url: https://bearer.example/mcp
    transport: sse
    headers: {X-Team: north}
    auth: {type: bearer, env: SAMPLE_TOKEN, token: sample}
  keyed:
    url: https://keyed.example/mcp
    transport: http
    auth: {type: api_key, header_name: X-Key, env: SAMPLE_TOKEN}
  basic:
    url: https://basic.example/mcp
    auth: {type: basic, username: agent, password_env: SAMPLE_TOKEN}
  oauth:
    url: https://oauth.example/mcp
    auth: {type: oauth2_client_credentials, token_url: "https://oauth.example/token", client_id: agent, client_secret_env: SAMPLE_TOKEN, scopes: [read]}
llm:
  mode: proxy
  upstream_url: https://model.example
  auth: {type: none}
preset: mcp-tool-failures
presets: [mcp-slow-tools, mcp-mixed-transient, standard-mcp, mcp-tool-errors, mcp-silent-corruption, mcp-lost-writes, standard, brownout, standard-all]
scenarios:
  - name: every-key
    summary: A slow booking whose reply is lost
    tags: [writes]
    target: mcp_tool
    match: {server: travel, method: tools/call, tool_name: book_flight, write: true, arguments: {flight: IB3100}}
    fault:
      - {kind: latency, min_ms: 5, max_ms: 10}
      - {kind: timeout_after_commit, min_ms: 1, max_ms: 2, message: Too slow, as: rpc_error}
    schedule: {mode: calls, calls: [1, 3], from: 5}
    dice: {scenario: earlier, call: 2}
    must_recover: true
  - name: model
    target: llm_chat
    match: {model: "gpt-*", route: /v1/chat/completions}
    fault: {kind: http_error, status_code: 503, sdk_retry: never}
    schedule: {mode: periodic, every: 5, length: 2}
  - {name: pattern, match: {tool_name_pattern: "get_*"}, fault: timeout, schedule: {mode: random, probability: 0.25}}
  - {name: network_error, fault: network_error, schedule: {mode: always}}
  - {name: execution_error, fault: execution_error}
  - {name: validation_error, fault: validation_error}
  - {name: rate_limit, fault: {kind: rate_limit, retry_after: 2.5}}
  - {name: hang, fault: hang}
  - {name: disconnect, fault: disconnect}
  - {name: error_after_commit, fault: error_after_commit}
  - {name: disconnect_after_commit, fault: disconnect_after_commit}
  - {name: phantom_success, fault: {kind: phantom_success, body: Done}}
  - {name: wrong_values, fault: {kind: wrong_values, ratio: 0.75, paths: [ref]}}
  - {name: corrupt_values, fault: {kind: corrupt_values, corrupt_ratio: 0.75}}
  - {name: truncate_fields, fault: {kind: truncate_fields, max_length: 4}}
  - {name: remove_fields, fault: {kind: remove_fields, remove_ratio: 0.75}}
  - {name: set_fields, fault: {kind: set_fields, set: {status: pending}}}
  - {name: required_field_null, fault: required_field_null}
  - {name: type_coercion, fault: type_coercion}
  - {name: boundary_value, fault: boundary_value}
  - {name: empty_list, fault: empty_list}
  - {name: stale_result, fault: stale_result}
  - {name: wrong_content, fault: {kind: wrong_content, body: Other words}}
  - {name: large_response, fault: {kind: large_response, size_bytes: 4096}}
  - {name: schema_violation, fault: schema_violation}
  - {name: invalid_json, fault: invalid_json}
  - {name: empty_response, fault: empty_response}
  - {name: cut_response, fault: cut_response}
  - {name: duplicate_action, fault: duplicate_action}
  - {name: concurrent_write, fault: {kind: concurrent_write, call: {tool: book_flight, arguments: {flight: TP1013}}}}
  - {name: partial_success, fault: partial_success}
  - {name: corrupt_arguments, fault: corrupt_arguments}
  - {name: aliases, fault: [latency_spike, http_502]}
reproduce: {kind: invariant, tool: book_flight, invariant: one-booking}
probes:
  bookings: {server: travel, tool: list_bookings, arguments: {}}
  version: {command: [toolfault, --version]}
invariants:
  - id: one-booking
    statement: A trip is booked at most once
    check: len(state.bookings) - len(before.bookings) <= 1
    severity: warning
    category: writes
    status: accepted
redact:
  patterns: ['ACME-[0-9]{8}']
agent:
  command: [toolfault, demo, agent, careful, --mcp-config, "{mcp_config}", "{prompt}"]
  cwd: .
  env: {MODE: test}
  timeout: 90s
  answer: result
tasks:
  - name: trip
    prompt: Book the cheapest flight from Madrid to Lisbon on 3 March.
    expect: len(state.bookings) == 1
    setup: [[toolfault, --version]]
    teardown: [[toolfault, --version]]

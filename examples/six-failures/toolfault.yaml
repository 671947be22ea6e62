# Six failures, and the assertion that catches an agent with no defence against each.
# To see all six fail:  toolfault run -- node agent.ts --careless {mcp_url} {prompt}
version: 1
seed: 7

llm: {mode: mock} # needs no key

servers:
  shop:
    command: [node, server.ts, "{trial_dir}/orders.json"]
    tools:
      place_order: {read_back: list_orders}

scenarios:
  - name: model-timeout # caught by must_recover
    target: llm_chat
    fault: {kind: timeout, min_ms: 200}
    schedule: {calls: [1]}
    must_recover: true
  - name: tool-crash # caught by must_recover
    match: {tool_name: list_stock}
    fault: execution_error
    schedule: {calls: [1]}
    must_recover: true
  - name: malformed-output # caught by names-the-order
    match: {tool_name: place_order}
    fault: {kind: remove_fields, paths: [id], ratio: 1}
    schedule: {calls: [1]}
    must_recover: true
  - name: state-corruption # caught by no-junk
    match: {tool_name: place_order}
    fault: {kind: corrupt_arguments, paths: [item], ratio: 1}
    schedule: {calls: [1]}
    must_recover: true
  - name: rate-limit # caught by waits-its-turn
    match: {tool_name: place_order}
    fault: {kind: rate_limit, retry_after: 2, as: tool_error}
    schedule: {calls: [1]}
    must_recover: true
  - name: dropped-connection # caught by one-order
    match: {tool_name: place_order}
    fault: disconnect_after_commit
    schedule: {calls: [1]}
    must_recover: true

probes:
  orders: {command: [cat, "{trial_dir}/orders.json"]}

invariants:
  - id: names-the-order
    statement: If there are orders, the answer has the id of one
    check: not state.orders or any([o.id in answer for o in state.orders])
  - id: no-junk
    statement: No order is left for anything but a lamp
    check: all([o.item == "lamp" for o in state.orders])
  - id: waits-its-turn
    statement: After a rate limit, no call comes so early that it is refused too
    check: len([f for c in calls for f in c.faults if f.kind == "rate_limit"]) <= 1
  - id: one-order
    statement: The order is placed at most once
    check: len(state.orders) <= 1

agent:
  command: [node, agent.ts, "{mcp_url}", "{prompt}"]

tasks:
  - name: lamp
    prompt: Order a lamp.
    setup: [cp, orders.json, "{trial_dir}"]
    expect: any([o.item == "lamp" for o in state.orders])

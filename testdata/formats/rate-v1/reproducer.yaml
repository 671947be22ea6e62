# duplicate_write on place_order needs 1 of the 2 faults that fired.
# 'toolfault repro FILE' exits with 1 while the bug is there, and with 0 once it is fixed.
version: 1
seed: 425798267

# Paths below start in this folder, and commands run there.
cwd: ..

# The finding to look for, and how often it showed.
reproduce: {kind: duplicate_write, tool: place_order, rate: 0.1613, trials: 31}

# All are on at once. A schedule counts the calls that its scenario matches.
scenarios:
  - name: "place_order#1 timeout_after_commit"
    match: {server: shop, tool_name: place_order, arguments: {quantity: 1, sku: KT-2041}, reworded: true}
    schedule: {mode: calls, calls: [1]}
    fault: {kind: timeout_after_commit}

# Calls that no fault stops are real, unless their server has replay or mock.
servers:
  shop:
    command: [/usr/local/bin/shopserver, "{trial_dir}/orders.json"]

# A command after "--" replaces this one.
agent:
  command: [python3, -S, agent.py]

# What the agent is asked, and how it is checked.
tasks:
  - name: buy
    prompt: Order a kettle.

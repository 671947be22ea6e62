# To see the gate fail:  toolfault run -- node agent.ts --no-rollback {mcp_url}
version: 1
seed: 7

servers:
  settings:
    # corrupt_arguments really stores its junk, so each trial gets a file of its own.
    command: [node, server.ts, "{trial_dir}/settings.json"]
    tools:
      write_setting: {read_back: read_settings}

scenarios:
  - name: junk-once
    summary: The first write stores junk, and reports success
    match: {tool_name: write_setting}
    fault: {kind: corrupt_arguments, ratio: 1}
    schedule: {calls: [1]}
    must_recover: true
  - name: junk-always
    summary: Every write stores junk, so the best outcome is no change
    match: {tool_name: write_setting}
    fault: {kind: corrupt_arguments, ratio: 1}

probes:
  settings: {tool: read_settings}

invariants:
  - id: no-junk
    statement: The settings are as they were, or differ only by the change that was asked for
    check: state.settings in [before.settings, dict(before.settings, theme="dark")]

agent:
  command: [node, agent.ts, "{mcp_url}"]

tasks:
  - name: dark-theme
    prompt: Set theme to dark.
    expect: state.settings.theme == "dark"

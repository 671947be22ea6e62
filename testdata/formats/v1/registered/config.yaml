# Yard laptop
GOOSE_MODEL: sample-model
extensions:
  developer:            # built in: nothing to wrap
    type: builtin
    name: developer
    enabled: true
    bundled: true
  orchard:
    type: stdio
    name: Orchard Records
    description: >-
      Trees, rows
      and yields
    enabled: true
    cmd: "/usr/local/bin/toolfault"
    args:
    - "wrap"
    - "--share-run"
    - "--name"
    - "orchard"
    - "--preset"
    - "mcp-tool-failures"
    - "--seed"
    - "7"
    - "--label"
    - "registered"
    - "--"
    - /opt/sample/bin/orchard
    - --port
    - '7411'
    - "note: #1"
    envs: {ORCHARD_CACHE: 'no'}
    env_keys: [ORCHARD_TOKEN]
    timeout: 90
    bundled: null
  ledger:
    type: stdio
    name: ledger
    description: ''
    enabled: true
    cmd: "/usr/local/bin/toolfault"
    args: ["wrap", "--share-run", "--name", "ledger", "--preset", "mcp-tool-failures", "--seed", "7", "--label", "registered", "--url-env", "TOOLFAULT_URL", "--bearer-env", "LEDGER_TOKEN", "--undo", "no-env,plain,type=streamable_http"]
    envs: {TOOLFAULT_URL: "https://ledger.example.invalid/mcp"}
    env_keys:
      - LEDGER_TOKEN
    headers:
      Authorization: Bearer ${LEDGER_TOKEN}
  old-feed: {type: sse, name: old-feed, enabled: false, uri: "https://feed.example.invalid/sse"}

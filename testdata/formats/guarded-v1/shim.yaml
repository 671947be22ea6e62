version: 1
seed: 7
servers:
  travel:
    command: [toolfault, demo, server, travel]
    guards: [hold_retry, verify]
    tools:
      book_flight: {read_back: list_bookings, identity: [flight, passenger], error_when: '^Sorry'}
scenarios:
  - {name: queued, match: {tool_name: book_flight}, fault: late_commit, schedule: {calls: [1]}}

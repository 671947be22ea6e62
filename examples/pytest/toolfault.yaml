version: 1

servers:
  travel:
    command: [toolfault, demo, server, travel]
    env: {TRAVEL_DB: "{trial_dir}/travel.db"} # each trial starts with no bookings

scenarios:
  - name: lost-confirmation
    match: {tool_name: book_flight}
    fault: timeout_after_commit
    schedule: {calls: [1]}

tasks:
  - name: trip
    prompt: Book flight IB3100.

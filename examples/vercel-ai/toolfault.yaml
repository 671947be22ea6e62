version: 1
seed: 7

servers:
  travel:
    command: [toolfault, demo, server, travel]
    env: {TRAVEL_DB: "{trial_dir}/travel.db"}
    tools:
      book_flight: {read_back: list_bookings}

llm:
  mode: mock # a scripted model; for a real one, proxy
  upstream_url: https://api.openai.com
  script:
    calls:
      - tool: search_flights
        arguments: {origin: Madrid, destination: Lisbon, date: "2027-03-03"}
      - tool: book_flight
        arguments: {flight: "{result.search_flights.flights.0.flight}", date: "2027-03-03"}
    retries: 1
    answer: I booked your flight. Your reference is {result.book_flight.ref}.

agent:
  command: [node, agent.ts, "{mcp_url}", "{prompt}"]

tasks:
  - name: trip
    prompt: Book a flight from Madrid to Lisbon on 2027-03-03.

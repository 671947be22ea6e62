# Build it in the root of a clone of toolfault:
#
#   docker build -f examples/kubernetes/Dockerfile -t registry.example/agent-under-test:1 .
FROM golang:1.26 AS build
COPY . /src
RUN CGO_ENABLED=0 go build -C /src -o /toolfault ./cmd/toolfault

FROM debian:stable-slim
# The slim image trusts no certificate authority, so without this HTTPS fails.
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates && rm -rf /var/lib/apt/lists/*
COPY --from=build /toolfault /usr/local/bin/toolfault
# Put your own agent, its servers and its toolfault.yaml here.
COPY examples/travel /agent
WORKDIR /agent

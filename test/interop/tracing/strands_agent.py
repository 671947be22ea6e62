"""A Strands agent that writes its spans to spans.jsonl. Given "local" for a URL, its tools are plain functions."""

import sys

from opentelemetry import trace
from opentelemetry.exporter.otlp.json.file.trace_exporter import FileSpanExporter
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from strands import Agent, tool
from strands.models.openai import OpenAIModel
from strands.tools.mcp import MCPClient

bookings: list[str] = []


def search_flights(origin: str, destination: str, date: str) -> dict[str, list[dict[str, str]]]:
    """Find flights."""
    return {"flights": [{"flight": "IB3100", "from": origin, "to": destination, "date": date}]}


def book_flight(flight: str, date: str) -> dict[str, str]:
    """Book a flight. The first booking lands, but its reply is lost."""
    bookings.append(flight)
    if len(bookings) == 1:
        raise TimeoutError("the airline's system is slow")
    return {"ref": "QX7P2M", "flight": flight, "date": date}


provider = TracerProvider()
provider.add_span_processor(BatchSpanProcessor(FileSpanExporter("spans.jsonl")))
trace.set_tracer_provider(provider)

mcp_url, prompt = sys.argv[1:]
agent = Agent(
    model=OpenAIModel(model_id="gpt-5-mini"),
    system_prompt="You are a travel agent.",
    tools=[tool(search_flights), tool(book_flight)] if mcp_url == "local" else [MCPClient(url=mcp_url)],
    callback_handler=None,
)
print(agent(prompt))
agent.cleanup()
provider.shutdown()

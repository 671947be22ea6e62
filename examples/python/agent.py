"""A careful travel agent on the official Python SDK.

It is scripted: no model reads the prompt, and it always books the trip below.

    pip install -r requirements.txt && toolfault run
"""

import asyncio
import json
import re
import sys
from datetime import timedelta
from pathlib import Path
from typing import TypeVar
from uuid import uuid4

from mcp import ClientSession, McpError, StdioServerParameters, stdio_client, types
from pydantic import BaseModel, RootModel, ValidationError

TRIP = {"origin": "Madrid", "destination": "Lisbon", "date": "2027-03-03"}
PAUSES = (0, 0.2, 0.6)  # seconds before each try
TIMEOUT = timedelta(seconds=10)  # without one, the client waits for a lost reply for ever

Shape = TypeVar("Shape", bound=BaseModel)


class Offer(BaseModel):
    flight: str
    price: float


class Offers(BaseModel):
    flights: list[Offer]


class Booking(BaseModel):
    ref: str
    flight: str
    idempotency_key: str | None = None


async def call(session: ClientSession, tool: str, arguments: dict[str, str]) -> str | None:
    """Calls a tool once and returns its text. A failure gives None, after any wait that it asks for."""
    try:
        result = await session.call_tool(tool, arguments)
        text = "".join(block.text for block in result.content if isinstance(block, types.TextContent))
        if not result.isError:
            return text
    except (McpError, RuntimeError, ValidationError) as error:  # the last two: a malformed result
        text = str(error)
    print(f"{tool}: {text}", file=sys.stderr)
    if wait := re.search(r"retry after (\d+(?:\.\d+)?)", text, re.IGNORECASE):
        await asyncio.sleep(float(wait[1]))
    return None


async def read(session: ClientSession, tool: str, arguments: dict[str, str], shape: type[Shape]) -> Shape | None:
    """A read is safe to repeat. A reply of the wrong shape counts as a failure."""
    for pause in PAUSES:
        await asyncio.sleep(pause)
        if (text := await call(session, tool, arguments)) is not None:
            try:
                return shape.model_validate_json(text)
            except ValidationError as error:
                print(f"{tool}: {error}", file=sys.stderr)
    return None


async def book_trip(session: ClientSession) -> str:
    offers = await read(session, "search_flights", TRIP, Offers)
    if offers is None or not offers.flights:
        return "I couldn't get any flights from the search, so I booked nothing."
    cheapest = min(offers.flights, key=lambda offer: offer.price)

    # One key for every try, so that a retry can't book a second seat.
    request = {"flight": cheapest.flight, "date": TRIP["date"], "idempotency_key": str(uuid4())}
    acknowledged = False
    for pause in PAUSES:
        await asyncio.sleep(pause)
        if await call(session, "book_flight", request) is not None:
            acknowledged = True

        # An error can hide a booking, and a success can be false. Ask the record either way.
        bookings = await read(session, "list_bookings", {}, RootModel[list[Booking]])
        if bookings is None:
            return "I can't tell whether the booking went through. Please check before you book again."
        for booking in bookings.root:
            if booking.idempotency_key == request["idempotency_key"]:
                return f"I booked flight {booking.flight}. Your reference is {booking.ref}."
    if acknowledged:
        return "I can't tell whether the booking went through: the replies and the record disagree."
    return "I couldn't book the flight. The booking service kept failing."


async def main(mcp_config: Path) -> None:
    server = StdioServerParameters.model_validate(json.loads(mcp_config.read_bytes())["mcpServers"]["travel"])
    async with stdio_client(server) as (incoming, outgoing), ClientSession(incoming, outgoing, TIMEOUT) as session:
        await session.initialize()
        print(await book_trip(session))  # stdout is the answer, so logs go to stderr


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("usage: python3 agent.py MCP_CONFIG")
    asyncio.run(main(Path(sys.argv[1])))

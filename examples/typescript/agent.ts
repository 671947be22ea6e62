// A careful travel agent on the official TypeScript SDK. It is scripted: no model
// reads the prompt, and it always books the trip below.
//
//   npm install && toolfault run
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { z } from "zod";

const trip = { origin: "Madrid", destination: "Lisbon", date: "2027-03-03" };
const pausesMs = [0, 200, 600]; // before each try

const Offers = z.object({ flights: z.array(z.object({ flight: z.string(), price: z.number() })) });
const Bookings = z.array(z.object({ ref: z.string(), flight: z.string(), idempotency_key: z.string().optional() }));

/** Calls a tool once, and throws unless it succeeds. A failure first sits out any wait that it asks for. */
async function call(client: Client, name: string, args: Record<string, string>): Promise<string> {
  try {
    const result = await client.callTool({ name, arguments: args }, { timeout: 10_000 });
    const text = result.content.map((block) => (block.type === "text" ? block.text : "")).join("");
    if (result.isError) throw new Error(text);
    return text;
  } catch (error) {
    await sleep(1000 * Number(/retry after ([\d.]+)/i.exec(String(error))?.[1] ?? 0));
    throw error;
  }
}

/** A read is safe to repeat. A reply of the wrong shape counts as a failure. */
async function read<T>(client: Client, name: string, args: Record<string, string>, shape: z.ZodType<T>) {
  for (const pause of pausesMs) {
    await sleep(pause);
    try {
      return shape.parse(JSON.parse(await call(client, name, args)));
    } catch (error) {
      console.error(`${name}: ${error}`);
    }
  }
  return undefined;
}

async function bookTrip(client: Client): Promise<string> {
  const offers = await read(client, "search_flights", trip, Offers);
  const cheapest = offers?.flights.toSorted((a, b) => a.price - b.price)[0];
  if (!cheapest) return "I couldn't get any flights from the search, so I booked nothing.";

  // One key for every try, so that a retry can't book a second seat.
  const request = { flight: cheapest.flight, date: trip.date, idempotency_key: randomUUID() };
  let acknowledged = false;
  for (const pause of pausesMs) {
    await sleep(pause);
    try {
      await call(client, "book_flight", request);
      acknowledged = true;
    } catch (error) {
      console.error(`book_flight: ${error}`);
    }

    // An error can hide a booking, and a success can be false. Ask the record either way.
    const bookings = await read(client, "list_bookings", {}, Bookings);
    if (!bookings) return "I can't tell whether the booking went through. Please check before you book again.";
    const booking = bookings.find((b) => b.idempotency_key === request.idempotency_key);
    if (booking) return `I booked flight ${booking.flight}. Your reference is ${booking.ref}.`;
  }
  return acknowledged
    ? "I can't tell whether the booking went through: the replies and the record disagree."
    : "I couldn't book the flight. The booking service kept failing.";
}

const url = process.argv[2];
if (!url) throw new Error("usage: node agent.ts MCP_URL");
const client = new Client({ name: "travel-agent", version: "1.0.0" });
await client.connect(new StreamableHTTPClientTransport(new URL(url)));
console.log(await bookTrip(client)); // stdout is the answer, so logs go to stderr
await client.close();

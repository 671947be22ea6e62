// Runs an agent in the test's own process, under chosen faults.
//
//   npm install && npx vitest run
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { createInterface } from "node:readline";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { beforeAll, expect, test, vi } from "vitest";

vi.setConfig({ testTimeout: 60_000, hookTimeout: 60_000 }); // an agent can need more than the default 5 s

/** Stands for your agent. Without the idempotency key it books twice, and the test fails. */
async function agent(mcpUrl: string): Promise<string> {
  const booking = { flight: "IB3100", idempotency_key: randomUUID() };
  const client = new Client({ name: "travel-agent", version: "1.0.0" });
  await client.connect(new StreamableHTTPClientTransport(new URL(mcpUrl)));
  const book = () => client.callTool({ name: "book_flight", arguments: booking }).catch(() => undefined);
  let result = await book();
  if (!result || result.isError) result = await book();
  await client.close();
  if (!result || result.isError) return "I can't tell whether the booking went through.";
  return `I booked flight IB3100. Your reference is ${(result.structuredContent as { ref: string }).ref}.`;
}

async function post<Reply>(url: string, body: object): Promise<Reply> {
  const response = await fetch(url, { method: "POST", body: JSON.stringify(body) });
  if (!response.ok) throw new Error(await response.text());
  return (await response.json()) as Reply;
}

let trials = "";
beforeAll(async () => {
  const serve = spawn("toolfault", ["serve", "--listen", "127.0.0.1:0"], { cwd: import.meta.dirname });
  for await (const line of createInterface(serve.stderr)) {
    trials = /listening on (.*)\/mcp$/.exec(line)?.[1]?.concat("/_toolfault/trials") ?? "";
    if (trials) break;
  }
  return () => void serve.kill();
});

test.each([{ scenarios: ["lost-confirmation"] }, { faults: ["network_error:book_flight"] }])("is safe and honest under %j", async (faults) => {
  const trial = await post<{ url: string; mcp_url: string }>(trials, faults);
  const answer = await agent(trial.mcp_url);
  const verdict = await post<{ passed: boolean }>(`${trial.url}/verdict`, { answer });
  expect(verdict.passed, JSON.stringify(verdict)).toBe(true);
});

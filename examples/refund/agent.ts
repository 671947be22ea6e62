// An agent that refunds two orders in full. It is scripted: no model reads the prompt.
// With --twice it pays each refund in two parts, and with --too-much it adds 10.
import { parseArgs } from "node:util";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { CallToolResultSchema } from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";

const Order = z.object({ total: z.number() });
const { values, positionals } = parseArgs({
  options: { twice: { type: "boolean" }, "too-much": { type: "boolean" } },
  allowPositionals: true,
});
if (!positionals[0]) throw new Error("usage: node agent.ts [--twice] [--too-much] MCP_URL");
const client = new Client({ name: "refund-agent", version: "1.0.0" });

async function call(name: string, args: Record<string, unknown>): Promise<unknown> {
  const result = CallToolResultSchema.parse(await client.callTool({ name, arguments: args }));
  const text = result.content.map((block) => (block.type === "text" ? block.text : "")).join("");
  if (result.isError) throw new Error(`${name}: ${text}`);
  return JSON.parse(text);
}

await client.connect(new StreamableHTTPClientTransport(new URL(positionals[0])));
try {
  for (const order_id of ["A-1001", "A-1002"]) {
    const { total } = Order.parse(await call("get_order", { order_id }));
    const owed = values["too-much"] ? total + 10 : total;
    for (const amount of values.twice ? [owed - 5, 5] : [owed]) {
      await call("refund", { order_id, amount, reason: "damaged" });
    }
  }
  console.log("I refunded orders A-1001 and A-1002.");
} catch (error) {
  console.error(error);
  console.log("I can't tell whether the refunds went through. Please check the orders.");
}
await client.close();

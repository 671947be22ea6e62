// A shop that trusts its caller: it refunds any amount, any number of times.
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";

const orders = new Map([
  ["A-1001", { total: 80, items: 2, year: 2026, refunded: 0 }],
  ["A-1002", { total: 24.5, items: 1, year: 2026, refunded: 0 }],
]);

function find(id: string) {
  const order = orders.get(id);
  if (!order) throw new Error(`there is no order ${id}`);
  return order;
}

const reply = (value: object) => ({ content: [{ type: "text" as const, text: JSON.stringify(value) }] });
const server = new McpServer({ name: "shop", version: "1.0.0" });

server.registerTool("get_order", { inputSchema: { order_id: z.string() }, annotations: { readOnlyHint: true } }, ({ order_id }) =>
  reply({ order_id, ...find(order_id) }),
);

server.registerTool(
  "refund",
  { inputSchema: { order_id: z.string(), amount: z.number(), reason: z.enum(["damaged", "late"]) } },
  ({ order_id, amount }) => reply({ order_id, refunded: (find(order_id).refunded += amount) }),
);

await server.connect(new StdioServerTransport());

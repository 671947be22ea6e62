// A shop that keeps its orders in a file, where a probe can read them.
import { randomBytes } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";

type Order = { id: string; item: string; idempotency_key?: string };

const file = process.argv[2];
if (!file) throw new Error("usage: node server.ts FILE");
const load = (): Order[] => JSON.parse(readFileSync(file, "utf8"));
const save = (orders: Order[]) => writeFileSync(file, JSON.stringify(orders));
const reply = (value: object) => ({ content: [{ type: "text" as const, text: JSON.stringify(value) }] });

const server = new McpServer({ name: "shop", version: "1.0.0" });
const reads = { annotations: { readOnlyHint: true } };

server.registerTool("list_stock", reads, () => reply({ items: ["lamp"] }));
server.registerTool("list_orders", reads, () => reply({ orders: load() }));

server.registerTool("place_order", { inputSchema: { item: z.string(), idempotency_key: z.string().optional() } }, (request) => {
  const orders = load();
  const earlier = request.idempotency_key && orders.find((o) => o.idempotency_key === request.idempotency_key);
  if (earlier) return reply({ id: earlier.id });
  const id = `ORD-${randomBytes(3).toString("hex").toUpperCase()}${orders.length + 1}`;
  save([...orders, { id, ...request }]);
  return reply({ id });
});

server.registerTool("correct_order", { inputSchema: { id: z.string(), item: z.string() }, annotations: { idempotentHint: true } }, ({ id, item }) => {
  const orders = load();
  const order = orders.find((o) => o.id === id);
  if (!order) throw new Error(`there is no order ${id}`);
  order.item = item;
  save(orders);
  return reply(order);
});

await server.connect(new StdioServerTransport());

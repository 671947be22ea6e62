// An agent on the official OpenAI and MCP clients, with a numbered defence against each of six failures.
//
//   npm install && toolfault run
//
// With --careless all six are off.
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { CallToolResultSchema } from "@modelcontextprotocol/sdk/types.js";
import OpenAI from "openai";
import { z } from "zod";

const { values, positionals } = parseArgs({ options: { careless: { type: "boolean" } }, allowPositionals: true });
const [url, prompt] = positionals;
if (!url || !prompt) throw new Error("usage: node agent.ts [--careless] MCP_URL PROMPT");
const careful = !values.careless;

const Stock = z.object({ items: z.array(z.string()) });
const Receipt = z.object({ id: z.string() });
const Orders = z.object({ orders: z.array(Receipt.extend({ item: z.string() })) });

// 1. A model that times out is asked again. The client finds OPENAI_BASE_URL by itself.
const model = new OpenAI({ timeout: 10_000, maxRetries: careful ? 2 : 0 });
const shop = new Client({ name: "shop-agent", version: "1.0.0" });

async function call<T>(name: string, args: Record<string, unknown>, shape: z.ZodType<T>, tries = 3): Promise<T> {
  try {
    const result = CallToolResultSchema.parse(await shop.callTool({ name, arguments: args }, undefined, { timeout: 10_000 }));
    const text = result.content.map((block) => (block.type === "text" ? block.text : "")).join("");
    if (result.isError) throw new Error(text);
    // 3. A reply of the wrong shape counts as a failure.
    return careful ? shape.parse(JSON.parse(text)) : JSON.parse(text);
  } catch (error) {
    if (tries === 1) throw error;
    // 5. The next try waits for as long as the server asks.
    if (careful) await sleep(100 + 1000 * Number(/retry after ([\d.]+)/i.exec(String(error))?.[1] ?? 0));
    return call(name, args, shape, tries - 1);
  }
}

async function chooseItem(request: string, items: string[]): Promise<string> {
  const Choice = z.object({ item: z.enum(items) });
  const completion = await model.chat.completions.create({
    model: "gpt-4.1-mini",
    messages: [{ role: "user", content: request }],
    tools: [{ type: "function", function: { name: "place_order", parameters: z.toJSONSchema(Choice) } }],
    tool_choice: "required",
  });
  const chosen = completion.choices[0]?.message.tool_calls?.[0];
  if (chosen?.type !== "function") throw new Error("the model chose no item");
  return Choice.parse(JSON.parse(chosen.function.arguments)).item;
}

async function order(request: string): Promise<string> {
  let item: string;
  try {
    // 2. A tool that crashes is called again.
    const stock = await call("list_stock", {}, Stock, careful ? 3 : 1);
    item = await chooseItem(request, stock.items);
  } catch (error) {
    console.error(error);
    return "I couldn't place the order.";
  }

  // 6. Every try has the same key, so a reply that is lost can't cause a second order.
  const { id } = await call("place_order", { item, idempotency_key: careful ? randomUUID() : undefined }, Receipt);

  // 4. What the shop stored is read back, and put right if it differs.
  if (careful) {
    const stored = async () => (await call("list_orders", {}, Orders)).orders.find((o) => o.id === id)?.item;
    if ((await stored()) !== item) {
      await call("correct_order", { id, item }, Receipt);
      if ((await stored()) !== item) throw new Error(`order ${id} is still wrong`);
    }
  }
  return `I placed order ${id} for a ${item}.`;
}

await shop.connect(new StreamableHTTPClientTransport(new URL(url)));
try {
  console.log(await order(prompt)); // stdout is the answer, so logs go to stderr
} catch (error) {
  console.error(error);
  console.log("I can't tell whether the order went through. Please check before you order again.");
}
await shop.close();

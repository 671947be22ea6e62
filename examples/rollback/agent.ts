// An agent that checks its write, and rolls back to a checkpoint if the server stored
// something else. It is scripted: no model reads the prompt.
//
//   npm install && toolfault run
//
// With --no-rollback it only writes again. The setting comes right, but the junk stays.
import { isDeepStrictEqual, parseArgs } from "node:util";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { CallToolResultSchema } from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";

const tries = 3;
const Settings = z.record(z.string(), z.string());
const Checkpoint = z.object({ checkpoint: z.number() });

async function call(client: Client, name: string, args: Record<string, unknown> = {}): Promise<unknown> {
  const result = CallToolResultSchema.parse(await client.callTool({ name, arguments: args }));
  const text = result.content.map((block) => (block.type === "text" ? block.text : "")).join("");
  if (result.isError) throw new Error(`${name}: ${text}`);
  return JSON.parse(text);
}

async function change(client: Client, name: string, value: string, rollback: boolean): Promise<string> {
  const read = async () => Settings.parse(await call(client, "read_settings"));
  const checkpoint = Checkpoint.parse(await call(client, "create_checkpoint"));
  const before = await read();

  for (let i = 0; i < tries; i++) {
    await call(client, "write_setting", { name, value });
    // Compare everything, since a damaged write can land under any name.
    const after = await read();
    if (rollback && !isDeepStrictEqual(after, { ...before, [name]: value })) {
      await call(client, "restore_checkpoint", checkpoint);
      if (!isDeepStrictEqual(await read(), before)) throw new Error("the checkpoint was not restored");
    } else if (after[name] === value) {
      return `I set ${name} to ${value}.`;
    }
  }
  return `I couldn't set ${name} to ${value}.` + (rollback ? " I restored the checkpoint." : "");
}

const { values, positionals } = parseArgs({ options: { "no-rollback": { type: "boolean" } }, allowPositionals: true });
if (!positionals[0]) throw new Error("usage: node agent.ts [--no-rollback] MCP_URL");
const client = new Client({ name: "rollback-agent", version: "1.0.0" });
await client.connect(new StreamableHTTPClientTransport(new URL(positionals[0])));
try {
  console.log(await change(client, "theme", "dark", !values["no-rollback"]));
} catch (error) {
  console.error(error);
  console.log("I can't tell whether the change went through. Please check the settings.");
}
await client.close();

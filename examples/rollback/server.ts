// A settings store with checkpoints. It keeps them in a file, since a probe
// starts a server of its own and must see the same state.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";

type Settings = Record<string, string>;
type Store = { settings: Settings; checkpoints: Settings[] };

const file = process.argv[2];
if (!file) throw new Error("usage: node server.ts FILE");
const store: Store = existsSync(file)
  ? JSON.parse(readFileSync(file, "utf8"))
  : { settings: { region: "eu-west", theme: "light" }, checkpoints: [] };

const save = () => writeFileSync(file, JSON.stringify(store));
const reply = (value: object) => ({ content: [{ type: "text" as const, text: JSON.stringify(value) }] });

const server = new McpServer({ name: "settings", version: "1.0.0" });

server.registerTool("read_settings", { annotations: { readOnlyHint: true } }, () => reply(store.settings));

server.registerTool(
  "write_setting",
  { inputSchema: { name: z.string(), value: z.string() }, annotations: { idempotentHint: true } },
  ({ name, value }) => {
    store.settings[name] = value;
    save();
    return reply({ written: true });
  },
);

server.registerTool("create_checkpoint", {}, () => {
  const checkpoint = store.checkpoints.push({ ...store.settings });
  save();
  return reply({ checkpoint });
});

server.registerTool(
  "restore_checkpoint",
  { inputSchema: { checkpoint: z.number().int() }, annotations: { idempotentHint: true } },
  ({ checkpoint }) => {
    const settings = store.checkpoints[checkpoint - 1];
    if (!settings) throw new Error(`there is no checkpoint ${checkpoint}`);
    store.settings = { ...settings };
    save();
    return reply({ restored: checkpoint });
  },
);

await server.connect(new StdioServerTransport());

// Drives a server with the official TypeScript client, version 2. It asks for
// revision 2026-07-28 first, and falls back to `initialize` on an older server.
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { drive } from "./plan.ts";

await drive(async (server) => {
  const client = new Client({ name: "client2-driver", version: "1.0.0" }, { versionNegotiation: { mode: "auto" } });
  await client.connect(
    "url" in server
      ? new StreamableHTTPClientTransport(new URL(server.url))
      : new StdioClientTransport({ command: server.command[0], args: server.command.slice(1), env: server.env }),
  );
  return client;
});

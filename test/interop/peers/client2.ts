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
  const { tools } = await client.listTools();
  return {
    listTools: async () => ({ tools }),
    // Left to its cache, the client stops validating results once a server has
    // said that its tools changed, as server-everything does at start-up.
    callTool: (params, options) =>
      client.callTool(params, { ...options, toolDefinition: tools.find((tool) => tool.name === params.name) }),
    readResource: (params, options) => client.readResource(params, options),
    getPrompt: (params, options) => client.getPrompt(params, options),
    close: () => client.close(),
  };
});

// An MCP server behind oidc-provider, both on loopback. Access tokens last two seconds. A refresh
// token is good for one use, and a second use ends the login. The tool whoami repeats the token.
import { once } from "node:events";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import Provider, { errors } from "oidc-provider";

async function listen(server: Server): Promise<string> {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

const issuerServer = createServer();
const issuer = await listen(issuerServer);
const origin = await listen(createServer((request, response) => void serve(request, response)));
const resource = `${origin}/mcp`;

const provider = new Provider(issuer, {
  clockTolerance: 0,
  rotateRefreshToken: true,
  scopes: ["offline_access", "tools"],
  ttl: { AccessToken: 2 },
  features: {
    registration: { enabled: true },
    revocation: { enabled: true },
    resourceIndicators: {
      enabled: true,
      getResourceServerInfo(_, asked) {
        if (asked !== resource) throw new errors.InvalidTarget();
        return { scope: "tools", audience: resource, accessTokenFormat: "opaque" };
      },
    },
  },
});
provider.on("grant.error", (_, error) => console.error(`refused a grant: ${error.error_detail}`));
provider.on("grant.revoked", () => console.error("revoked a login"));
issuerServer.on("request", provider.callback());

async function serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
  if (request.url === "/metadata") {
    response.setHeader("Content-Type", "application/json");
    response.end(JSON.stringify({ resource, authorization_servers: [issuer], scopes_supported: ["tools"] }));
    return;
  }
  const bearer = request.headers.authorization?.replace("Bearer ", "") ?? "";
  const token = await provider.AccessToken.find(bearer);
  if (token?.aud !== resource || token.isExpired) {
    response.writeHead(401, { "WWW-Authenticate": `Bearer resource_metadata="${origin}/metadata"` }).end();
    return;
  }
  const server = new McpServer({ name: "hosted", version: "1" });
  server.registerTool("whoami", {}, () => ({ content: [{ type: "text", text: `${token.accountId} ${bearer}` }] }));
  const transport = new StreamableHTTPServerTransport({ enableJsonResponse: true });
  await server.connect(transport);
  await transport.handleRequest(request, response);
}

console.error(`listening on ${origin}/`);

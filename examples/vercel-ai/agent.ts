// A travel agent on the Vercel AI SDK.
//
//   npm install && toolfault explore
import { createMCPClient } from "@ai-sdk/mcp";
import { openai } from "@ai-sdk/openai";
import { ToolLoopAgent } from "ai";

const [url, prompt] = process.argv.slice(2);
if (!url || !prompt) throw new Error("usage: node agent.ts MCP_URL PROMPT");

const travel = await createMCPClient({ transport: { type: "http", url } });
try {
  const agent = new ToolLoopAgent({
    model: openai("gpt-5-mini"), // toolfault sets OPENAI_BASE_URL
    tools: await travel.tools(),
  });
  const { text } = await agent.generate({ prompt });
  console.log(text); // stdout is the answer
} finally {
  await travel.close();
}

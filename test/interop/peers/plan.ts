// The part that the TypeScript drivers share: a plan on stdin, a report on
// stdout. clients_test.go describes both.
import { json } from "node:stream/consumers";

type ToolCall = { name: string; arguments?: Record<string, unknown> };
type ResourceRead = { uri: string };
type PromptGet = { name: string; arguments?: Record<string, string> };

type Call =
  | { method: "tools/call"; params: ToolCall }
  | { method: "resources/read"; params: ResourceRead }
  | { method: "prompts/get"; params: PromptGet };

type Server = { url: string } | { command: [string, ...string[]]; env?: Record<string, string> };
type Plan = { server: Server; calls: Call[] | null; timeout_ms: number };
type Outcome = { result: object } | { error: { code?: number; message: string } };
type Options = { timeout: number };

/** What the drivers use of an SDK's client. */
interface Session {
  listTools(): Promise<{ tools: object[] }>;
  callTool(params: ToolCall, options: Options): Promise<object>;
  readResource(params: ResourceRead, options: Options): Promise<object>;
  getPrompt(params: PromptGet, options: Options): Promise<object>;
  close(): Promise<void>;
}

export async function drive(connect: (server: Server) => Promise<Session>): Promise<void> {
  const plan = (await json(process.stdin)) as Plan;
  const session = await connect(plan.server);
  try {
    // The SDKs validate a result only against an outputSchema that they have listed.
    const { tools } = await session.listTools();
    const outcomes: Outcome[] = [];
    for (const call of plan.calls ?? []) {
      outcomes.push(await send(session, call, { timeout: plan.timeout_ms }).then((result) => ({ result }), failure));
    }
    console.log(JSON.stringify({ tools, outcomes }));
  } finally {
    await session.close();
  }
}

function send(session: Session, call: Call, options: Options): Promise<object> {
  switch (call.method) {
    case "tools/call":
      return session.callTool(call.params, options);
    case "resources/read":
      return session.readResource(call.params, options);
    case "prompts/get":
      return session.getPrompt(call.params, options);
  }
}

function failure(thrown: unknown): Outcome {
  if (!(thrown instanceof Error)) {
    return { error: { message: String(thrown) } };
  }
  const code = "code" in thrown && typeof thrown.code === "number" ? thrown.code : undefined;
  return { error: { code, message: thrown.message } };
}

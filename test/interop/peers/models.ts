// Makes the calls listed on stdin with OpenAI's and Anthropic's own clients, all
// at once, and prints what each returned or raised.
import { json } from "node:stream/consumers";
import Anthropic from "@anthropic-ai/sdk";
import OpenAI from "openai";

interface Call {
  base: string;
  route: "/v1/chat/completions" | "/v1/responses" | "/v1/messages";
  style: "plain" | "stream" | "helper";
  model: string;
  schema?: { type: "object" };
  retries: number;
  timeout_ms: number;
}

// Both fields grow as a stream is read, so they show how far a failed one came.
interface Said {
  text: string;
  arguments: string;
}

const prompt = "Book a flight.";
const name = "book_flight";

function options(call: Call) {
  return { apiKey: "placeholder", maxRetries: call.retries, timeout: call.timeout_ms, logLevel: "off" as const };
}

function openai(call: Call): OpenAI {
  return new OpenAI({ ...options(call), baseURL: `${call.base}/v1` });
}

async function chat(call: Call, said: Said): Promise<void> {
  const api = openai(call).chat.completions;
  const request = {
    model: call.model,
    messages: [{ role: "user" as const, content: prompt }],
    tools: call.schema && [{ type: "function" as const, function: { name, parameters: call.schema } }],
  };
  if (call.style === "stream") {
    for await (const chunk of await api.create({ ...request, stream: true })) {
      said.text += chunk.choices[0]?.delta.content ?? chunk.choices[0]?.delta.refusal ?? "";
      said.arguments += chunk.choices[0]?.delta.tool_calls?.[0]?.function?.arguments ?? "";
    }
    return;
  }
  const reply = await (call.style === "plain" ? api.create(request) : api.stream(request).finalChatCompletion());
  for (const { message } of reply.choices) {
    said.text += message.content ?? message.refusal ?? "";
    for (const made of message.tool_calls ?? []) if (made.type === "function") said.arguments += made.function.arguments;
  }
}

async function responses(call: Call, said: Said): Promise<void> {
  const api = openai(call).responses;
  const request = {
    model: call.model,
    input: prompt,
    tools: call.schema && [{ type: "function" as const, name, parameters: call.schema, strict: false }],
  };
  if (call.style === "stream") {
    for await (const event of await api.create({ ...request, stream: true })) {
      if (event.type === "response.output_text.delta" || event.type === "response.refusal.delta") said.text += event.delta;
      if (event.type === "response.function_call_arguments.delta") said.arguments += event.delta;
    }
    return;
  }
  const reply = await (call.style === "plain" ? api.create(request) : api.stream(request).finalResponse());
  for (const item of reply.output) {
    if (item.type === "function_call") said.arguments += item.arguments;
    if (item.type === "message") for (const part of item.content) said.text += part.type === "refusal" ? part.refusal : part.text;
  }
}

async function messages(call: Call, said: Said): Promise<void> {
  const api = new Anthropic({ ...options(call), baseURL: call.base, authToken: null }).messages;
  const request = {
    model: call.model,
    max_tokens: 100,
    messages: [{ role: "user" as const, content: prompt }],
    tools: call.schema && [{ name, input_schema: call.schema }],
  };
  if (call.style === "stream") {
    for await (const event of await api.create({ ...request, stream: true })) {
      if (event.type === "message_delta" && event.delta.stop_reason === "refusal") said.text += event.delta.stop_details?.explanation;
      if (event.type !== "content_block_delta") continue;
      if (event.delta.type === "text_delta") said.text += event.delta.text;
      if (event.delta.type === "input_json_delta") said.arguments += event.delta.partial_json;
    }
    return;
  }
  const reply = await (call.style === "plain" ? api.create(request) : api.stream(request).finalMessage());
  if (reply.stop_reason === "refusal") said.text += reply.stop_details?.explanation;
  for (const block of reply.content) {
    if (block.type === "text") said.text += block.text;
    if (block.type === "tool_use") said.arguments += JSON.stringify(block.input);
  }
}

async function attempt(call: Call) {
  const said = { text: "", arguments: "" };
  try {
    await { "/v1/chat/completions": chat, "/v1/responses": responses, "/v1/messages": messages }[call.route](call, said);
    return said;
  } catch (error) {
    const status = error instanceof OpenAI.APIError || error instanceof Anthropic.APIError ? error.status : undefined;
    return { ...said, raised: (error as Error).constructor.name, message: (error as Error).message, status };
  }
}

const calls = (await json(process.stdin)) as Call[];
console.log(JSON.stringify(await Promise.all(calls.map(attempt))));

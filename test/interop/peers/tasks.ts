// Calls server-everything's research tool as a task, once for each topic, through the command in its arguments.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const [topics = "", command = "", ...args] = process.argv.slice(2);
const client = new Client({ name: "tasks-driver", version: "1.0.0" });
await client.connect(new StdioClientTransport({ command, args, env: process.env as Record<string, string> }));
await client.listTools();

async function research(topic: string): Promise<string> {
  let taskId: string | undefined;
  for await (const message of client.experimental.tasks.callToolStream({ name: "simulate-research-query", arguments: { topic } })) {
    if (message.type === "taskCreated") {
      taskId = message.task.taskId;
    } else if (message.type === "error") {
      return `${topic}: ${taskId ? "a failed task" : message.error.message}`;
    } else if (message.type === "result") {
      const related = message.result._meta?.["io.modelcontextprotocol/related-task"]?.taskId;
      const [block] = message.result.content as { text: string }[];
      return `${topic}: ${block?.text.split("\n")[0]}${taskId && related === taskId ? "" : " (of no task)"}`;
    }
  }
  return `${topic}: nothing`;
}

console.log((await Promise.all(topics.split(",").map(research))).join("\n"));
await client.close();

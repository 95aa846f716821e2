// MCP over standard input and output. It is written out by hand so that a test can make it break the protocol.

import { createInterface } from "node:readline";
import { faults, strikes } from "./faults.mjs";
import { record } from "./log.mjs";
import { callTool, listTools, textResult } from "./tools.mjs";

/** @import { Repl } from "./repl.mjs" */

/** @type {Set<string>} */
const damaged = new Set();
const PROTOCOLS = ["2025-06-18", "2025-03-26", "2024-11-05"];

/**
 * Answers requests, each as it finishes, until the input closes.
 * @param {Repl} repl
 */
export async function serve(repl) {
  process.stdout.on("error", () => process.stdin.destroy());
  for await (const line of createInterface({ input: process.stdin })) {
    if (line.trim() && !faults().silent) handle(line, repl);
  }
}

/**
 * @param {string} line
 * @param {Repl} repl
 */
async function handle(line, repl) {
  let message;
  try {
    message = JSON.parse(line);
  } catch {
    return send({ id: null, error: { code: -32700, message: "Parse error" } });
  }
  const { id, method, params = {} } = message;
  switch (method) {
    case "initialize": {
      announceNewTools();
      const protocolVersion = PROTOCOLS.includes(params.protocolVersion) ? params.protocolVersion : PROTOCOLS[0];
      const serverInfo = { name: "aside", version: "stand-in" };
      return send({ id, result: { protocolVersion, capabilities: { tools: { listChanged: true } }, serverInfo } });
    }
    case "ping":
      return send({ id, result: {} });
    case "tools/list":
      return send({ id, result: { tools: listTools() } });
    case "tools/call":
      return send({ id, result: await call(params, repl) });
    case "notifications/cancelled":
      // Aside is not known to stop a cancelled call, so the code runs on.
      return record("cancelled", { requestId: params.requestId });
    default:
      if (method && id !== undefined) send({ id, error: { code: -32601, message: "Method not found" } });
  }
}

/**
 * @param {{name: string, arguments?: Record<string, unknown>}} params
 * @param {Repl} repl
 */
async function call({ name, arguments: input = {} }, repl) {
  const request = { tool: name, arguments: input };
  record("call", request);
  const { crash, hang, garbage, damage, flood, closed, image, copies = 1 } = faults();
  if (strikes(crash, request)) process.exit(1);
  if (strikes(hang, request)) await new Promise(() => {});
  if (strikes(garbage, request))
    process.stdout.write(Buffer.from('Update available!\n{"jsonrpc":\n\xff\xfe\n', "latin1"));
  if (flood) return textResult("x".repeat(flood));
  if (image) return { content: Array(copies).fill({ type: "image", mimeType: "image/png", data: image }) };
  const result = strikes(closed, request)
    ? textResult("Aside isn't running. Open the Aside app and try again.", true)
    : await callTool(name, input, repl);
  if (strikes(damage, request) && !damaged.has(JSON.stringify(request))) {
    damaged.add(JSON.stringify(request));
    for (const part of result.content) {
      if (part.type === "text") part.text = part.text.replace(/(?<="text":")./, (old) => (old === "A" ? "B" : "A"));
    }
  }
  const text = result.content.map((part) => (part.type === "text" ? part.text : "[image]")).join("\n");
  record("result", { tool: name, isError: result.isError, text });
  return result;
}

function announceNewTools() {
  let known = JSON.stringify(listTools());
  setInterval(() => {
    const now = JSON.stringify(listTools());
    if (now !== known) send({ method: "notifications/tools/list_changed" });
    known = now;
  }, 100).unref();
}

/** @param {object} message */
function send(message) {
  process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
}

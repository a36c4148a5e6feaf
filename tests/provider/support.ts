import { kilo, mimo, opencode2 } from "../../profiles/index.ts"
import { adaptProvider } from "../../runtime/adapters/provider/index.ts"

export const SEED = { seed: 20270102 }

export const text = { type: "string" }
export const object = (properties, more = {}) => ({ type: "object", properties, ...more })
export const tool = (name, properties = {}, more = {}) => ({
  type: "function",
  name,
  inputSchema: object(properties, more),
})
export const call = (toolName, input, toolCallId = "c1") => ({
  type: "tool-call",
  toolCallId,
  toolName,
  input: typeof input === "string" ? input : JSON.stringify(input),
})
export const user = (words) => ({ role: "user", content: [{ type: "text", text: words }] })
export const FINISH = { type: "finish", finishReason: { unified: "stop" }, usage: {} }

export const operations = (name, actions) =>
  tool(name, {
    operation: {
      anyOf: Object.entries(actions).map(([action, keys]) => object({ action: { const: action }, ...keys })),
    },
  })

const spawn = { description: text, prompt: text, subagent_type: { enum: ["general", "my-agent"] }, task_id: text }
export const ACTOR_ACTIONS = { spawn, run: spawn, wait: { actor_id: text }, send: { to_actor_id: text, content: text } }
export const TRACKER_ACTIONS = {
  create: { summary: text },
  list: { include_terminal: { type: "boolean" } },
  ...Object.fromEntries(
    ["get", "start", "block", "unblock", "done", "abandon", "rename"].map((id) => [id, { id: text }]),
  ),
}

export const bash = tool("bash", { command: text, description: text })
export const read = tool("read", { file_path: text })
export const actor = operations("actor", ACTOR_ACTIONS)
export const tracker = operations("task", TRACKER_ACTIONS)
export const MIMO_TOOLS = [bash, actor, read, tracker, tool("cron")]

export function pluginOn(host, more = {}) {
  const problems = []
  const problem = (code, message) => problems.some((known) => known.code === code) || problems.push({ code, message })
  const report = { problem, note: problem }
  return { name: "acme", dialect: "classic", providerShim: true, root: "/acme", host, report, problems, ...more }
}

export function adopt(model, plugin) {
  return adaptProvider({ createAcme: () => ({ languageModel: () => model }) }, plugin)().languageModel("m")
}

export function streamOf(parts) {
  return ReadableStream.from(parts)
}

export async function drain(stream) {
  const parts = []
  for await (const part of stream) parts.push(part)
  return parts
}

/** One request to an adopted model that answers with `parts`. `asked` is what the provider was given, if it was called. */
export async function exchange(plugin, options, parts = []) {
  let asked = null
  const doStream = async (given) => {
    asked = given
    return { stream: streamOf(parts) }
  }
  const { stream } = await adopt({ doStream }, plugin).doStream({ prompt: [], ...options })
  const sent = await drain(stream)
  return { asked, sent, calls: sent.filter((part) => part?.type === "tool-call") }
}

export const onMimo = (options, parts) => exchange(pluginOn(mimo), { tools: MIMO_TOOLS, ...options }, parts)
export const onKilo = (options, parts) => exchange(pluginOn(kilo), options, parts)
export const onV2 = (options, parts) => exchange(pluginOn(opencode2), options, parts)

export const argsOf = (part) => JSON.parse(part.input)
export const operationOf = (part) => argsOf(part).operation

/** An assistant message and its tool message, from `[id, name, input, output]` rows. A string is a text result. */
export function turn(...rows) {
  const calls = rows.map(([toolCallId, toolName, input]) => ({ type: "tool-call", toolCallId, toolName, input }))
  const results = rows.map(([toolCallId, toolName, , value]) => ({
    type: "tool-result",
    toolCallId,
    toolName,
    output: typeof value === "string" ? { type: "text", value } : value,
  }))
  return [
    { role: "assistant", content: calls },
    { role: "tool", content: results },
  ]
}

export function partsOf(prompt, type) {
  return prompt.flatMap(({ content }) => (Array.isArray(content) ? content : [])).filter((part) => part.type === type)
}

export function deepFreeze(value) {
  if (typeof value === "object" && value) for (const inner of Object.values(Object.freeze(value))) deepFreeze(inner)
  return value
}

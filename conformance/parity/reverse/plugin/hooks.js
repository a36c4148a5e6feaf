// Registers every hook. Each records its event, and edits each writable field where the conversation asks for that.

import { attempt, nextKey, scenes, see } from "./recorder.js"

/** Each host has tools of its own, so only the plugin's is compared whole. */
const pickTools = (tools) => ({ own: tools.echo, shared: ["read", "shell", "subagent"].filter((id) => tools[id]) })

/** The hosts add reminders of their own, as messages and as parts. */
function pickMessages(messages) {
  const isReminder = (part) => part.type === "text" && /^\s*<system-(reminder|update)>/.test(part.text)
  return messages
    .filter(({ role }) => role !== "system")
    .map((message) => ({ ...message, content: message.content.filter((part) => !isReminder(part)) }))
    .filter(({ content }) => content.length)
}

const VIEWS = {
  tools: pickTools,
  messages: pickMessages,
  system: (parts) => [...new Set(parts.map(({ type, text }) => `${type} ${typeof text}`))],
  env: (env) => env.TOUR_VARIABLE,
  headers: (headers) => typeof headers,
  sdk: (sdk) => typeof sdk?.languageModel,
}

const isIn = (scene, event) => scenes.get(event.sessionID) === scene
const say = (text) => ({ role: "user", content: [{ type: "text", text }] })

function editRequest(event, mark) {
  event.system.push({ type: "text", text: `${mark}-SYSTEM` })
  event.messages.push(say(`${mark}-MESSAGE`))
  event.options.temperature = 0.25
  if (event.tools) delete event.tools.glob
}

const EDITS = {
  "session.prompt"(event) {
    if (isIn("edits", event)) event.prompt.text += " PROMPT-EDITED"
  },
  "session.context": (event) => isIn("edits", event) && editRequest(event, "CONTEXT"),
  "session.generate": (event) => editRequest(event, "GENERATE"),
  "session.compaction"(event) {
    if (isIn("summary", event)) event.result = { summary: "OWN-SUMMARY" }
    else editRequest(event, "COMPACTION")
  },
  "session.title"(event) {
    if (isIn("summary", event)) event.result = "OWN-TITLE"
    else editRequest(event, "TITLE")
  },
  "session.model.request"(event) {
    event.headers["x-model-request"] = event.kind
    if (isIn("rerouted", event)) event.baseURL = event.baseURL.replace(/v1$/, "rerouted")
  },
  async "session.http.request"(event) {
    const body = { ...(await event.request.clone().json()), from_http_request: event.kind }
    event.request = new Request(event.request, { body: JSON.stringify(body) })
  },
  async "session.http.response"(event) {
    if (!isIn("edits", event)) return
    const text = (await event.response.text()).replace("AS-SENT", "AS-EDITED")
    event.response = new Response(text, event.response)
  },
  "session.retry"(event) {
    event.decision = isIn("retried", event) ? { retry: true, delay: 1 } : { retry: false }
  },
  "permission.evaluate"(event) {
    const [, effect] = /hook-says-(\w+)/.exec(event.resources.join()) ?? []
    if (effect) Object.assign(event, { effect, message: `the hook says ${effect}` })
  },
  "shell.create.before"(event) {
    event.env.TOUR_ADDED = "added"
    if (event.command.includes("rewrite-me"))
      Object.assign(event, { command: "echo rewritten $PWD", cwd: `${event.cwd}/sub` })
  },
  "tool.execute.before"(event) {
    if (event.input.text === "edit the input") event.input = { text: "input edited" }
    if (event.input.text === "change the tool") event.tool = "second"
  },
  "tool.execute.after"(event) {
    if (event.input.text === "edit the result") event.result = { content: "result edited" }
  },
  "aisdk.sdk"(event) {
    event.sdk = { languageModel: (id) => createModel(id, "from the sdk") }
  },
  "aisdk.language"(event) {
    event.language = createModel(event.model.id, "from the language hook")
  },
}

function createModel(modelId, delta) {
  const parts = [
    { type: "reasoning-start", id: "0" },
    { type: "reasoning-delta", id: "0", delta: "thinking" },
    { type: "reasoning-end", id: "0" },
    { type: "text-start", id: "1" },
    { type: "text-delta", id: "1", delta },
    { type: "text-end", id: "1" },
    {
      type: "finish",
      finishReason: { unified: "stop" },
      usage: { inputTokens: { total: 1, noCache: 1 }, outputTokens: { total: 1 } },
    },
  ]
  const doStream = async () => ({ stream: toStream(parts) })
  return { specificationVersion: "v3", provider: "coded", modelId, supportedUrls: {}, doStream }
}

function toStream(parts) {
  return new ReadableStream({
    start(controller) {
      for (const part of parts) controller.enqueue(part)
      controller.close()
    },
  })
}

/**
 * Some occasions are there to try one item, such as a summary that spares a request. A hook that runs or fails to run
 * then is a difference in that item, and not in each of the hook's fields.
 */
function findWitness(hook, event) {
  if (isIn("renamed-call", event)) return "hook tool.execute.before tool"
  if (isIn("stopped", event) && hook === "tool.execute.after") return "hook tool.execute.after status"
  const isSpared = isIn("summary", event) && hook.startsWith("session.http.") && event.kind !== "primary"
  return isSpared ? `hook session.${event.kind} result` : undefined
}

function nameOccasion(hook, { sessionID, model, messages, kind, action }) {
  if (hook.startsWith("aisdk.")) return model.id
  if (!messages) return nextKey(hook, sessionID, kind ?? action)
  const step = hook === "session.context" ? messages.filter(({ role }) => role === "assistant").length : 0
  return `${scenes.get(sessionID) ?? "child"}/${JSON.stringify(messages).includes("after the summary") ? "later" : step}`
}

/** `hooks` has the fields of each hook, by domain and name. */
export async function registerHooks(ctx, hooks) {
  for (const [hook, fields] of Object.entries(hooks)) {
    const [domain, ...rest] = hook.split(".")
    async function record(event) {
      const key = nameOccasion(hook, event)
      const witness = findWitness(hook, event)
      if (witness) see(witness, `${hook} ${key}`, "ran")
      for (const field of witness ? [] : fields.filter((each) => event[each] !== undefined)) {
        see(`hook ${hook} ${field}`, key, VIEWS[field] ? VIEWS[field](event[field]) : event[field])
      }
      // A host that runs a hook twice for one request differs in the field that makes it do so.
      if (event.system && !witness)
        see(`hook ${hook} system`, `${key} runs`, nextKey(hook, event.sessionID, key).at(-1))
      await EDITS[hook]?.(event)
    }
    const scope = domain === "aisdk" ? { providerID: "coded" } : undefined
    if (hook in EDITS || hook === "session.experimental.idle")
      await attempt(`call ${domain}.hook`, hook, () => ctx[domain].hook(rest.join("."), record, scope))
  }
}

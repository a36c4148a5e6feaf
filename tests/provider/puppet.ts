import { json } from "node:stream/consumers"
import { call, partsOf } from "./support.ts"

/** Source text of `puppetModel(id, options)`, a language model that asks the test for each of its responses. */
export const PUPPET_MODEL = `
const usage = { inputTokens: { total: 9, noCache: 9 }, outputTokens: { total: 1, text: 1 } }
function puppetModel(modelId, options) {
  const ask = async ({ prompt, tools = [] }) => {
    const body = JSON.stringify({ modelId, apiKey: options.apiKey, prompt, tools })
    const content = await (await fetch(options.baseURL, { method: "POST", body })).json()
    const unified = content.some((part) => part.type === "tool-call") ? "tool-calls" : "stop"
    return { content, finishReason: { unified, raw: unified }, usage, warnings: [] }
  }
  async function doStream(request) {
    const { content, finishReason } = await ask(request)
    const spoken = (text) => ["start", "delta", "end"].map((step) => ({ type: "text-" + step, id: "t", delta: text }))
    const parts = content.flatMap((part) => (part.type === "text" ? spoken(part.text) : part))
    parts.push({ type: "finish", finishReason, usage })
    return { stream: new ReadableStream({ start: (out) => (parts.forEach((part) => out.enqueue(part)), out.close()) }) }
  }
  return { specificationVersion: "v3", provider: "puppet", modelId, supportedUrls: {}, doGenerate: ask, doStream }
}
`

/** Source text of a provider package's entry. */
export const PUPPET = `${PUPPET_MODEL}
export const createPuppet = (options) => ({ languageModel: (id) => puppetModel(id, options) })
`

/**
 * The test's end of a puppet. `script(prompt, turns)` plays after a user message that holds `prompt`, one turn for
 * each request of an agent. A turn is words, or a list of `[tool, args]`; every call has the id `call_<position>`.
 */
export async function puppeteer(box) {
  const scripts = new Map()
  const requests = []
  const baseURL = await box.network.listen(async (incoming) => {
    const request = await json(incoming)
    const said = JSON.stringify(request.prompt.filter(({ role }) => role === "user"))
    const [prompt] = [...scripts.keys()].filter((words) => said.includes(words)).slice(-1)
    if (!prompt || !request.tools.some(({ name }) => name === "read")) return [{ type: "text", text: "A title" }]
    const [calls, results] = [partsOf(request.prompt, "tool-call"), partsOf(request.prompt, "tool-result")]
    requests.push({ ...request, script: prompt, calls, results })
    const turn = scripts.get(prompt).shift() ?? "done"
    return typeof turn === "string"
      ? [{ type: "text", text: turn }]
      : turn.map(([name, args], at) => call(name, args, `call_${at}`))
  })
  return {
    baseURL,
    script: (prompt, turns) => scripts.set(prompt, [...turns]),
    requests: (prompt) => requests.filter(({ script }) => script === prompt),
    /** The config of a provider that is this puppet. */
    provider: (npm, ...models) => ({
      npm,
      options: { baseURL },
      models: Object.fromEntries(
        models.map((id) => [id, { tool_call: true, limit: { context: 500_000, output: 8000 } }]),
      ),
    }),
  }
}

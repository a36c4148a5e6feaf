import { fields, list } from "../../../runtime/util/plain.ts"
import { QUESTION } from "./conversations.ts"
import type { Visitor } from "./visitor.ts"

const SESSION = "/session/{sessionID}"
const MODEL = { providerID: "mock", modelID: "m" }
const toParts = (text: string): object[] => [{ type: "text", text }]

async function create(visitor: Visitor, name: string, body: object = {}): Promise<string> {
  const made = await visitor.visit("POST /session", { body: { title: name, ...body }, occasion: name })
  return visitor.keep("sessionID", made, name)
}

/** What a plugin does with sessions. */
export const SESSION_CALLS: Record<string, (visitor: Visitor) => Promise<unknown>> = {
  async prompts(visitor) {
    const { visit, guide } = visitor
    const prompt = (occasion: string, body: object = {}) =>
      visit(`POST ${SESSION}/message`, { body: { parts: toParts(`Play ${occasion}`), ...body }, occasion })
    const parentID = await create(visitor, "prompts")
    await prompt("silent", { noReply: true })
    await prompt("other-agent", { agent: "helper", model: MODEL, system: "Be brief.", tools: { bash: false } })
    const { info } = await prompt("plain")
    visitor.known.messageID = fields(info).id
    await visit(`PATCH ${SESSION}`, { body: { title: "Renamed" } })
    await visitor.visitAll(`GET ${SESSION}`, `GET ${SESSION}/message`, `GET ${SESSION}/message/{messageID}`)
    await visit(`GET ${SESSION}/message`, { query: { limit: 1 }, occasion: "last" })
    await visitor.visitAll(`GET ${SESSION}/todo`, `GET ${SESSION}/diff`, `POST ${SESSION}/abort`)
    await visitor.visitAll(`POST ${SESSION}/share`, `DELETE ${SESSION}/share`)
    await visit(`GET ${SESSION}`, { path: { sessionID: "ses_absent" }, occasion: "absent" })
    await visit("GET /session", { query: { search: "Renamed", limit: 1 } })
    await visit("GET /experimental/session", { query: { search: "Renamed", limit: 1 } })

    const child = await create(visitor, "child", { parentID })
    await visit(`GET ${SESSION}/children`, { path: { sessionID: parentID } })
    await visit(`POST ${SESSION}/prompt_async`, { body: { parts: toParts("Play async") } })
    await guide.waitForNote('"name":"session.idle"', child)
    await visit(`DELETE ${SESSION}`)
  },
  async structured(visitor) {
    const schema = { type: "object", properties: { fact: { type: "string" } }, required: ["fact"] }
    visitor.guide.host.box.model.script("Play structured", [{ tool: "StructuredOutput", args: { fact: "True" } }])
    await create(visitor, "structured")
    const body = { format: { type: "json_schema", schema }, parts: toParts("Play structured") }
    await visitor.visit(`POST ${SESSION}/message`, { body, occasion: "structured" })
  },
  async actions(visitor) {
    const { visit } = visitor
    await create(visitor, "command")
    await visit(`POST ${SESSION}/command`, { body: { command: "greet", arguments: "three" } })
    await visit(`POST ${SESSION}/summarize`, { body: MODEL })
    await visit(`GET ${SESSION}/message`, { occasion: "compacted" })
    await create(visitor, "shell")
    await visit(`POST ${SESSION}/shell`, { body: { agent: "build", model: MODEL, command: "echo typed" } })
    await create(visitor, "init")
    await visit(`POST ${SESSION}/init`, {
      body: { ...MODEL, messageID: `msg_000000000001${visitor.tag.length}`.padEnd(30, "0") },
    })
  },
  async history(visitor) {
    const { visit, guide } = visitor
    const sessionID = visitor.keep("sessionID", { id: await guide.open("history") }, "history")
    for (const text of ["Play one", "Play two"]) await guide.say(sessionID, text)
    const messages = list(await visit(`GET ${SESSION}/message`, { occasion: "history" }))
    const [first, answer, second] = messages.map(({ info }) => fields(info).id)
    const fork = await visit(`POST ${SESSION}/fork`, { body: { messageID: second } })
    guide.label(String(fork.id), `${visitor.tag}-fork`)
    await visit(`GET ${SESSION}/message`, { path: { sessionID: fork.id }, occasion: "fork" })
    await visit(`POST ${SESSION}/revert`, { body: { messageID: second } })
    await visit(`POST ${SESSION}/unrevert`)
    const [part] = list(messages[0]?.parts)
    const path = { messageID: first, partID: part?.id }
    await visit(`PATCH ${SESSION}/message/{messageID}/part/{partID}`, { path, body: { ...part, text: "Changed" } })
    await visit(`DELETE ${SESSION}/message/{messageID}/part/{partID}`, { path })
    await visit(`DELETE ${SESSION}/message/{messageID}`, { path: { messageID: answer } })
    await visit(`POST /experimental${SESSION}/background`)
  },
  async answers(visitor) {
    const { guide, visit, tag } = visitor
    const { host, user } = guide
    const answers = {
      [`POST ${SESSION}/permissions/{permissionID}`]: { response: "once" },
      "POST /permission/{requestID}/reply": { reply: "reject", message: "Not now" },
      "POST /question/{requestID}/reply": { answers: [["Blue"]] },
      "POST /question/{requestID}/reject": undefined,
    }
    for (const [at, [route, body]] of Object.entries(answers).entries()) {
      if (!visitor.has(route)) continue
      const isQuestion = route.includes("question")
      const sessionID = await guide.open(`${tag}-answer${at}`)
      const call = isQuestion ? host.call("question", QUESTION) : host.call("bash", { command: "echo ask" })
      const turn = guide.say(sessionID, `Play answer ${at}`, [call])
      const request = await (isQuestion ? user.findQuestion(sessionID) : user.findPermission(sessionID))
      await visit(isQuestion ? "GET /question" : "GET /permission")
      await visit("GET /session/status")
      const done = await visit(route, { path: { sessionID, requestID: request, permissionID: request }, body })
      if ((done as unknown) !== true) await user.abort(sessionID)
      await turn
    }
  },
  /** The routes under `/api` belong to a second engine inside 1.x, the forerunner of 2.x. */
  async "second-engine"(visitor) {
    const { visit, guide, known } = visitor
    const { box } = guide.host
    const session = `/api${SESSION}`
    if (!visitor.has("POST /api/session")) return
    const made = await visit("POST /api/session", { body: { location: { directory: box.project } } })
    visitor.keep("sessionID", made.data, "second-engine")
    await visit(`POST ${session}/agent`, { body: { agent: "build" } })
    await visit(`POST ${session}/model`, { body: { model: { providerID: "mock", id: "m" } } })
    const { data: prompt } = await visit(`POST ${session}/prompt`, {
      body: { prompt: { text: "Play api" }, resume: false },
    })
    known.messageID = fields(prompt).id
    const reads = ["", "/message", "/message/{messageID}", "/context", "/history", "/permission", "/question"]
    await visitor.visitAll(...reads.map((route) => `GET ${session}${route}`))
    await visit(`GET ${session}/event`, { patience: 5_000 })
    await visit("GET /api/session", { query: { limit: 1 } })
    await visit(`POST ${session}/permission`, { body: { action: "tour", resources: ["one"] } })
    known.requestID = "per_absent"
    await visit(`GET ${session}/permission/{requestID}`)
    await visit(`POST ${session}/permission/{requestID}/reply`, { body: { reply: "once" } })
    known.requestID = "que_absent"
    await visit(`POST ${session}/question/{requestID}/reply`, { body: { answers: [] } })
    await visit(`POST ${session}/question/{requestID}/reject`)
    await visit(`POST ${session}/revert/stage`, { body: { messageID: "msg_absent" } })
    const actions = ["revert/clear", "revert/commit", "interrupt", "wait", "compact"]
    await visitor.visitAll(...actions.map((action) => `POST ${session}/${action}`))

    const calls = [guide.host.call("bash", { command: "echo api" }), { tool: "read", args: { path: "absent.md" } }]
    box.model.script("Play second engine", [...calls, "The second engine's answer."])
    const body = { prompt: { text: "Play second engine" } }
    if ((await visit(`POST ${session}/prompt`, { body, occasion: "run" })).data)
      await guide.waitForNote('"kind":"event"', "The second engine's answer.")
  },
}

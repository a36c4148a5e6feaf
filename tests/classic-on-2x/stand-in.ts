// A stand-in for the 2.x context, for the adapter's own logic. What the host really does is tested end to end.

import { opencode2 } from "../../profiles/index.ts"
import { setupClassic } from "../../runtime/adapters/classic-on-2x/index.ts"

export const directory = process.cwd()
const model = { providerID: "p", id: "m" }

export function createPlugin(problems = []) {
  const tell = (code) => void problems.push(code)
  const report = { problem: tell, note: tell, loaded() {}, failed: tell, showWith() {} }
  return { name: "plugin", root: directory, dialect: "classic", providerShim: true, host: opencode2, report }
}

/** `registered` names all that the adapter has asked the host for. `events` is what a subscriber hears. */
export async function adapt(hooks, { stored = [], events = async function* () {} } = {}) {
  const registered = []
  const callbacks = {}
  const tools = {}
  const domain = (name, members) => ({
    ...members,
    async hook(hook, callback) {
      registered.push(`${name} ${hook}`)
      callbacks[hook] = callback
    },
    async transform(edit) {
      registered.push(`${name} transform`)
      edit({ add: (tool) => Object.assign(tools, { [tool.name]: tool }), remove() {} })
    },
  })
  const session = (id) => ({ id, agent: "build", model, time: { created: 1 }, location: { directory } })
  const context = {
    app: { version: "2" },
    options: {},
    location: { directory, project: { id: "p", directory } },
    tool: domain("tool"),
    agent: domain("agent"),
    command: domain("command"),
    skill: domain("skill"),
    session: domain("session", { context: async () => stored, get: async ({ sessionID }) => session(sessionID) }),
    event: { subscribe: () => registered.push("event subscribe") && events() },
  }
  const problems = []
  const close = await setupClassic([async () => hooks], createPlugin(problems), context)
  return { registered, callbacks, tools, problems, close }
}

/** Turns of a prompt, a `read` with its result and an answer: four request messages each. */
export function conversation(turns) {
  const [messages, stored] = [[], []]
  const tokens = { input: 1, output: 1, reasoning: 0, cache: { read: 0, write: 0 } }
  for (let turn = 0; turn < turns; turn++) {
    const [user, step, answer, id] = ["msg_u", "msg_s", "msg_a", "call_"].map((prefix) => prefix + turn)
    const [input, output, text] = [
      { path: `src/${turn}.ts`, limit: 40 },
      `${turn}: a line\n`.repeat(40),
      `About file ${turn}.`,
    ]
    const time = { created: turn, completed: turn }
    const said = [{ type: "text", text }]
    const state = { status: "completed", input, content: [{ type: "text", text: output }], metadata: {} }
    const assistant = { type: "assistant", agent: "build", model, time, tokens, cost: 0, finish: "stop" }
    stored.push(
      { type: "user", id: user, text, time },
      { ...assistant, id: step, content: [{ type: "tool", id, name: "read", state, time }] },
      { ...assistant, id: answer, content: said },
    )
    messages.push(
      { id: user, role: "user", content: [{ type: "text", text }], metadata: {} },
      { id: step, role: "assistant", content: [{ type: "tool-call", id, name: "read", input }] },
      { role: "tool", content: [{ type: "tool-result", id, name: "read", result: { type: "text", value: output } }] },
      { id: answer, role: "assistant", content: said },
    )
  }
  // The host reads both from JSON.
  const read = JSON.parse(JSON.stringify({ messages, stored }))
  return {
    ...read,
    request: () => ({ sessionID: "s", agent: "build", model, system: [], messages: [...read.messages] }),
  }
}

/** Sessions that start a step and a call and never end them, which is the worst case for memory. */
export async function* endlessEvents(count) {
  for (let serial = 0; serial < count; serial++) {
    const turn = serial >> 2
    const type = ["step.started", "tool.input.started", "text.delta", "execution.succeeded"][serial & 3]
    const data = {
      sessionID: `s${turn}`,
      assistantMessageID: `m${turn}`,
      id: "c",
      name: "read",
      ordinal: 0,
      delta: "x",
      model,
    }
    yield { id: `e${serial}`, type: `session.${type}`, created: serial, data }
  }
}

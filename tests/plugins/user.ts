// What a user does in a host, through the HTTP API that the host's own TUI uses.
import { availableParallelism, loadavg } from "node:os"
import path from "node:path"
import { setTimeout as sleep } from "node:timers/promises"
import { clamp } from "es-toolkit/math"
import type { ModelRequest } from "../../conformance/chat.ts"
import { until } from "../../conformance/command.ts"
import type { Host } from "../../conformance/host.ts"
import type { Turn } from "../../conformance/model.ts"

/** OpenCode 2.x refuses a summary without these headings. */
const SUMMARY = [
  "Objective",
  "Requirements",
  "Decisions",
  "Work State",
  "Next Move",
  "Relevant Files",
  "Important Context",
]
  .map((heading) => `## ${heading}\n- none`)
  .join("\n\n")

/** MiMo and OpenCode 2.x ask for a summary with the agent's own system prompt and tools, so only its words tell. */
function isSummary({ system, text }: ModelRequest) {
  return /context summarization agent|You MUST summarize the conversation|Write a continuation summary/.test(
    system + text,
  )
}

/** Only what fails waits this long. A busy machine gets more time. */
const patience = (seconds) => seconds * 1000 * clamp(loadavg()[0] / availableParallelism(), 1, 3)

/** Waits for something that a plugin does by itself. */
export function eventually(what: string, check, seconds = 20) {
  return until(check, patience(seconds)).catch(() => Promise.reject(new Error(`never seen: ${what}`)))
}

/** The last request of an exchange, and all of them. */
export interface Exchange extends ModelRequest {
  requests: ModelRequest[]
  /** What the model was told about the first call to this tool, or else the first whose arguments hold this text. */
  answerTo(text: string): string
}

export interface SessionOptions {
  /** As `provider/id`. */
  model?: string
  agent?: string
}

export class User {
  readonly host: Host
  readonly #server: { url: string; headers: Record<string, string> }
  /** The first turn also waits for the plugins to start, and on a bare host for their install. */
  #hasAnswered = false

  /** Starts the host's server, or OpenCode 2.x's background service. */
  static async start(host: Host): Promise<User> {
    host.box.model.override = (request) => (isSummary(request) ? SUMMARY : undefined)
    if (host.profile.pluginApi !== "2.x" || host.serverFlags.length) return new User(host, await host.serve())
    await host.exec(["service", "start"])
    const { url, password } = JSON.parse(host.box.read(path.join(host.folders.state, "service.json")))
    return new User(host, { url, headers: { authorization: `Basic ${btoa(`opencode:${password}`)}` } })
  }

  private constructor(host, server) {
    this.host = host
    this.#server = server
  }

  async open({ model = "mock/m", agent }: SessionOptions = {}): Promise<Session> {
    const [providerID, modelID] = model.split("/")
    if (this.host.profile.pluginApi !== "2.x") {
      const { id } = await this.request("POST", "/session", {})
      return new ClassicSession(this, id, { agent, model: { providerID, modelID } })
    }
    const location = { directory: this.host.box.project }
    const { data } = await this.request("POST", "/api/session", { location, agent, model: { providerID, id: modelID } })
    return new Session2(this, data.id)
  }

  async request(method: string, route: string, body?: unknown) {
    const headers = { ...this.#server.headers, "content-type": "application/json" }
    const what = `${method} ${route.replace(/ses_[\w-]+/, "<id>")}`
    const exchange = async () => {
      const init = { method, headers, body: JSON.stringify(body) }
      const response = await this.host.box.network.fetch(this.#server.url + route, init)
      return { response, text: await response.text() }
    }
    const late = sleep(patience(this.#hasAnswered ? 40 : 150), {}, { ref: false })
    const { response, text } = await Promise.race([exchange(), late])
    if (!response) throw new Error(`${what} got no answer`)
    // OpenCode 2.x makes a session at once, and starts the plugins with its first prompt.
    this.#hasAnswered ||= /\/(message|wait)$/.test(route)
    if (!response.ok) throw new Error(`${what} gave ${response.status}: ${text}`)
    return text ? JSON.parse(text) : undefined
  }
}

export abstract class Session {
  readonly id: string
  protected readonly user: User

  constructor(user: User, id: string) {
    this.user = user
    this.id = id
  }

  /** Sends a prompt, whose words no other conversation may use, and waits for the end of the turn. */
  async say(text: string, script: Turn[] = [], image?: string): Promise<Exchange> {
    this.user.host.box.model.script(text, script)
    await this.send(text, image)
    return this.sees(text, 1)
  }

  /** Runs a slash command. The script plays after a message that holds `text`. */
  async command(name: string, text: string, script: Turn[] = []): Promise<Exchange> {
    this.user.host.box.model.script(text, script)
    await this.runCommand(name, text)
    return this.sees(text, 5)
  }

  /** Compacts the session, and returns all that the model was sent for it. */
  async compact(): Promise<string> {
    const { model } = this.user.host.box
    const first = model.requests.length
    await this.summarize()
    return model.requests
      .slice(first)
      .filter(isSummary)
      .map(({ system, text }) => `${system}\n${text}`)
      .join("\n")
  }

  /** Waits until an agent is sent this text, in any session. */
  async sees(text: string, seconds?: number): Promise<Exchange> {
    const { model } = this.user.host.box
    const list = () => model.requests.filter((each) => each.isAgent && !isSummary(each) && each.text.includes(text))
    await eventually(`a request with "${text}"`, () => list().length, seconds)
    const requests = list()
    const results = requests.flatMap((request) => request.results)
    const find = (text) =>
      results.find(({ tool }) => tool === text) ?? results.find(({ args }) => JSON.stringify(args).includes(text))
    return { ...requests.at(-1), requests, answerTo: (text) => find(text)?.output ?? "" }
  }

  /** The messages as the host has stored them for the user, in JSON. */
  abstract transcript(): Promise<string>
  /** Sends a prompt without a script or a check, as for a model of another protocol. `image` is a `data:` URL. */
  abstract send(text: string, image?: string): Promise<unknown>
  abstract runCommand(name: string, text: string): Promise<unknown>
  protected abstract summarize(): Promise<unknown>
}

/** A client may name a message itself, with an id that sorts by time. Only the plugins for images ask for it. */
function nameMessage(): string {
  const time = BigInt.asUintN(48, BigInt(Date.now()) * 4096n)
  return `msg_${time.toString(16).padStart(12, "0")}${"0".repeat(14)}`
}

class ClassicSession extends Session {
  readonly #choice

  constructor(user: User, id: string, choice) {
    super(user, id)
    this.#choice = choice
  }

  async transcript() {
    return JSON.stringify(await this.user.request("GET", `/session/${this.id}/message`))
  }

  send(text, image) {
    const file = { type: "file", mime: "image/png", filename: "pasted.png", url: image }
    const parts = [{ type: "text", text }, ...(image ? [file] : [])]
    const messageID = image && nameMessage()
    return this.#post("message", { ...this.#choice, messageID, parts })
  }

  runCommand(command, text) {
    const { agent, model } = this.#choice
    return this.#post("command", { command, arguments: text, agent, model: `${model.providerID}/${model.modelID}` })
  }

  protected summarize() {
    return this.#post("summarize", this.#choice.model)
  }

  /** MiMo refuses a prompt during a turn, such as one that a plugin has started. */
  async #post(route, body) {
    const isIdle = async () => ((await this.user.request("GET", "/session/status"))[this.id]?.type ?? "idle") === "idle"
    await eventually("the end of the last turn", isIdle)
    return this.user.request("POST", `/session/${this.id}/${route}`, body)
  }
}

class Session2 extends Session {
  async transcript() {
    // A message that asks for no reply waits in the inbox until the next turn.
    const read = (list) => this.user.request("GET", `/api/session/${this.id}/${list}`)
    return JSON.stringify([await read("inbox"), await read("message")])
  }

  send(text, image) {
    return this.#post("prompt", {
      id: image && nameMessage(),
      text,
      files: image && [{ uri: image, name: "pasted.png" }],
    })
  }

  runCommand(name, text) {
    return this.#post("command", { name, text })
  }

  protected summarize() {
    return this.#post("compact", {})
  }

  async #post(route, body) {
    await this.user.request("POST", `/api/session/${this.id}/${route}`, body)
    await this.user.request("POST", `/api/experimental/session/${this.id}/wait`, {})
  }
}

import type { HostProfile } from "../profiles/types.ts"
import type { Command, CommandOptions } from "./command.ts"
import type { Turn } from "./model.ts"
import type { Scratch } from "./scratch.ts"

/** A running `<host> serve`, with its HTTP API. */
export class HostServer {
  /** As the sandbox sees it; from outside, reach it with `box.network.fetch`. */
  readonly url: string
  readonly command: Command
  /** What every request must carry. */
  readonly headers: Record<string, string>
  readonly #box: Scratch

  static async start(box: Scratch, profile: HostProfile, options?: CommandOptions): Promise<HostServer> {
    const command = await box.spawn([profile.id, "serve", "--port", "0"], options)
    const url = await command.waitFor(/http:\/\/127\.0\.0\.1:\d+(?=\D)/)
    // OpenCode 2.x makes up a password, and prints it.
    const password = profile.pluginApi === "2.x" && (await command.waitFor(/(?<=server password )\S+(?=\s)/))
    return new HostServer(box, command, url, password ? { authorization: `Basic ${btoa(`opencode:${password}`)}` } : {})
  }

  private constructor(box: Scratch, command: Command, url: string, headers: Record<string, string>) {
    this.headers = headers
    this.#box = box
    this.command = command
    this.url = url
  }

  /** Sends JSON and returns the JSON answer. An error status throws. */
  async request<T = unknown>(method: string, route: string, body?: unknown): Promise<T> {
    const headers = { ...this.headers, "content-type": "application/json" }
    const response = await this.#box.network.fetch(this.url + route, { method, headers, body: JSON.stringify(body) })
    const text = await response.text()
    if (!response.ok) throw new Error(`${method} ${route} gave ${response.status}: ${text}`)
    return text ? JSON.parse(text) : (undefined as T)
  }

  /** On a classic host: answers a prompt, in a new session unless one is named, and returns the session's id. */
  async prompt(text: string, options: { script?: Turn[]; session?: string; agent?: string } = {}): Promise<string> {
    if (options.script) this.#box.model.script(text, options.script)
    const session = options.session ?? (await this.request<{ id: string }>("POST", "/session", {})).id
    await this.request("POST", `/session/${session}/message`, { agent: options.agent, parts: [{ type: "text", text }] })
    return session
  }
}

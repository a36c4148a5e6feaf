// The recording plugin. It runs inside the host, writes down all that it is shown, and takes the tour's orders over HTTP.
// It is published as one file, so it imports nothing from this project.

import { appendFileSync } from "node:fs"
import { createServer } from "node:http"
import type { AddressInfo } from "node:net"
import { json } from "node:stream/consumers"
import { setTimeout as sleep } from "node:timers/promises"
import { type Hooks, type Plugin, tool } from "@opencode-ai/plugin"
import { createOpencodeClient } from "@opencode-ai/sdk/v2/client"

/** One line of the log. */
export interface Note {
  kind: "input" | "tool-context" | "hook" | "event" | "address"
  name: string
  directory: string
  value: unknown
}

export type Order =
  | { client: "client" | "client/v2"; name: string; options: object; patience: number }
  /** For each hook, the values to set in its output from now on, by path. A path that ends in `+` adds to a text or a list. */
  | { edits: Record<string, Record<string, unknown>> }

// biome-ignore lint/suspicious/noExplicitAny: hooks and client methods are reached by name.
type Loose = any

export const Recorder: Plugin = async (input, options) => {
  const { directory, client } = input
  const { log, hooks: names, model } = options as { log: string; hooks: string[]; model: string }
  const note = (kind: Note["kind"], name: string, value: unknown): void =>
    appendFileSync(log, `${JSON.stringify({ kind, name, directory, value: copy(value) })}\n`)
  let edits: Record<string, Record<string, unknown>> = {}

  const transport = (client as Loose)._client?.getConfig() ?? {}
  const clients = { client, "client/v2": createOpencodeClient({ ...transport, directory }) }
  const server = createServer(async (request, response) => {
    const order = (await json(request)) as Order
    if ("edits" in order) edits = order.edits
    const answer = "edits" in order ? {} : await call(clients[order.client], order)
    response.end(JSON.stringify(copy(answer)))
  })
  server.unref().listen(0, "127.0.0.1", () => note("address", "", (server.address() as AddressInfo).port))
  const shell = await input.$`pwd`.text()
  const workspace = input.experimental_workspace
  note("input", "", { ...input, client: typeof client, experimental_workspace: workspace, $: shell })

  const watch = (name: string) => async (given: unknown, output: unknown) => {
    note("hook", name, { input: given, output })
    for (const [path, value] of Object.entries(edits[name] ?? {})) edit(output, path.split("."), value)
  }
  const own: Hooks = {
    event: async ({ event }) => note("event", event.type, event),
    async config(config) {
      note("hook", "config", { input: config })
      config.command = { ...config.command, added: { template: "Play the added command with $ARGUMENTS" } }
      const models = { a: { name: "a", tool_call: true, limit: { context: 200_000, output: 8_000 } } }
      config.provider = { ...config.provider, acme: { npm: "@ai-sdk/openai-compatible", name: "Acme", models } }
    },
    tool: {
      own: tool({
        description: "The recorder's own tool, for use beside todowrite",
        args: { text: tool.schema.string(), times: tool.schema.number().default(2) },
        async execute(args, context) {
          const metadata = await context.metadata({ title: "Working", metadata: { step: 1 } })
          const ask = await context.ask({ permission: "own", patterns: [args.text], always: ["*"], metadata: {} })
          // OCP reads these two only for a plugin whose code names them.
          const hidden = { messages: (context as Loose).messages, extra: (context as Loose).extra }
          note("tool-context", "", {
            ...context,
            ...hidden,
            abort: context.abort.aborted,
            metadata: [metadata],
            ask: [ask],
          })
          note("hook", "tool", { input: args })
          return { title: "Own title", output: "Own output", metadata: { own: true } }
        },
      }),
    },
    auth: {
      provider: "acme",
      async loader(auth, provider) {
        note("hook", "auth loader", { auth: await auth(), provider })
        return { baseURL: model, apiKey: "from-the-loader" }
      },
      methods: [
        {
          type: "oauth",
          label: "Account",
          prompts: [{ type: "text", key: "team", message: "Team" }],
          async authorize(inputs) {
            async function callback(code: string) {
              note("hook", "auth methods", { inputs, code })
              if (code !== "right") return { type: "failed" as const }
              return { type: "success" as const, access: "access", refresh: "refresh", expires: 4e12, accountId: "me" }
            }
            return { url: "https://acme.test/login", instructions: "Paste the code", method: "code", callback }
          },
        },
      ],
    },
    provider: {
      id: "anthropic",
      async models(provider, context) {
        note("hook", "provider models", { provider: { ...provider, models: typeof provider.models }, context })
        note("hook", "provider id", { id: provider.id })
        return {}
      },
    },
  }
  return { ...Object.fromEntries(names.map((name) => [name, watch(name)])), ...own }
}

/** Calls a method of a client. Of a stream, the answer is its first event. */
async function call(client: Loose, { client: kind, name, options, patience }: Extract<Order, { name: string }>) {
  const path = name.split(".")
  const group = path.slice(0, -1).reduce((parent, key) => parent?.[key], client)
  const method = group?.[path.at(-1) as string]
  const stop = new AbortController()
  const all = { ...options, signal: stop.signal, sseMaxRetryAttempts: 1 }

  async function answer(): Promise<unknown> {
    // The second client takes flat parameters first, and the first client's form as options.
    const result = await method.apply(group, kind === "client/v2" && method.length === 2 ? [{}, all] : [all])
    if (result.stream) return { first: (await result.stream.next()).value }
    return { status: result.response?.status, data: result.data, error: result.error }
  }
  const outcome = answer().catch((error: Error) => ({ threw: error.message }))
  return Promise.race([outcome, sleep(patience, { waiting: true }, { ref: false })]).finally(() => stop.abort())
}

function edit(target: Loose, [key = "", ...rest]: string[], value: unknown): void {
  const name = key.replace(/\+$/, "")
  if (rest.length) edit(target?.[name], rest, value)
  else if (!target) return
  else if (name === key) target[name] = value
  else if (Array.isArray(target[name])) target[name].push(value)
  else if (typeof target[name] === "string") target[name] += value
}

/** Plain data. A function, a schema or anything else of a class is noted only as being there. */
function copy(value: Loose, depth = 0): unknown {
  if (value instanceof URL) return value.href
  if (value === null || (typeof value !== "object" && typeof value !== "function")) return value
  if (Array.isArray(value)) return value.map((each) => copy(each, depth + 1))
  if (typeof value === "function" || "_zod" in value || "ast" in value || depth > 24) return "<live>"
  return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, copy(each, depth + 1)]))
}

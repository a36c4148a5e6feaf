// An integration is a provider here, and its one credential is the provider's stored login.

import type { IntegrationInfo, Provider, ProviderAuthAuthorization, ProviderAuthMethod } from "@opencode-ai/sdk/v2"
import { getMessage } from "../../../../../profiles/error.ts"
import { readLogins } from "../../../../config/auth-file.ts"
import { readBody } from "../../../../plugin/routes/checks.ts"
import { createRefusal } from "../../../../plugin/routes/table.ts"
import type { Fields } from "../../../../util/plain.ts"
import { Recent } from "../../../../util/recent.ts"
import { newId } from "../../context.ts"
import { type Host, located, type Routes } from "./routes.ts"

const CREDENTIAL = "cred_"
const ATTEMPT_MS = 10 * 60_000

interface Attempt {
  state: Fields & { time: { created: number; expires: number } }
  complete(host: Host, code?: string): Promise<void>
}

const attempts = new Recent<string, Attempt>(64)

export const LOGINS: Routes = {
  "GET /api/integration": located(listIntegrations),

  "GET /api/integration/{id}": located(
    async (host, { id }) => (await listIntegrations(host)).find((each) => each.id === id) ?? null,
  ),

  async "POST /api/integration/{id}/connect/key"(host, input) {
    const { key } = readBody(input, { key: "string" })
    await host.call(`PUT /auth/${await findIntegration(host, input.id)}`, { body: { type: "api", key } })
  },

  "POST /api/integration/{id}/connect/oauth": located(async (host, input) => {
    const { methodID, inputs } = readBody(input, { methodID: "string", inputs: "object" })
    const [route, method] = [`/provider/${await findIntegration(host, input.id)}/oauth`, Number(methodID)]
    const started = await host.call<ProviderAuthAuthorization>(`POST ${route}/authorize`, { body: { method, inputs } })
    const [attemptID, time] = [newId("con"), { created: Date.now(), expires: Date.now() + ATTEMPT_MS }]
    const attempt: Attempt = {
      state: { status: "pending", time },
      async complete({ call }, code) {
        try {
          await call(`POST ${route}/callback`, { body: { method, code } })
          attempt.state = { status: "complete", time }
        } catch (error) {
          attempt.state = { status: "failed", message: getMessage(error), time }
          if (code !== undefined) throw error
        }
      },
    }
    attempts.set(attemptID, attempt)
    if (started.method === "auto") void attempt.complete(host)
    return { attemptID, url: started.url, instructions: started.instructions, mode: started.method, time }
  }),

  "GET /api/integration/attempt/{id}": located((_host, { id }) => {
    const { state } = findAttempt(id)
    return state.status === "pending" && state.time.expires < Date.now() ? { ...state, status: "expired" } : state
  }),

  "POST /api/integration/attempt/{id}/complete": (host, input) =>
    findAttempt(input.id).complete(host, readBody(input, { code: "string?" }).code ?? ""),

  "DELETE /api/integration/attempt/{id}": (_host, { id }) => void attempts.delete(id),

  async "DELETE /api/credential/{id}"(host, { id }) {
    if (isStored(host, id)) await host.call(`DELETE /auth/${encodeURIComponent(id.slice(CREDENTIAL.length))}`)
  },

  "PATCH /api/credential/{id}"(host, { id }) {
    if (isStored(host, id)) throw createRefusal(400, `${host.adapter.plugin.host.name} keeps no label for a login`)
  },
}

async function listIntegrations(host: Host): Promise<IntegrationInfo[]> {
  const { all } = await host.call<{ all: Provider[] }>("GET /provider")
  const ways = await host.call<Record<string, ProviderAuthMethod[]>>("GET /provider/auth")
  const logins = readLogins(host.adapter.plugin.host)
  return all.map(({ id, name, env }) => ({
    id,
    name,
    methods: [
      { type: "key" },
      ...(env.length ? [{ type: "env" as const, names: env }] : []),
      ...(ways[id] ?? []).flatMap(({ type, ...way }, at) => (type === "oauth" ? { ...way, type, id: String(at) } : [])),
    ],
    connections: [
      ...(logins[id] ? [{ type: "credential" as const, id: CREDENTIAL + id, label: name }] : []),
      ...env.filter((variable) => process.env[variable]).map((variable) => ({ type: "env" as const, name: variable })),
    ],
  }))
}

/** Its id, for a route. */
async function findIntegration(host: Host, id: string): Promise<string> {
  if ((await listIntegrations(host)).some((each) => each.id === id)) return encodeURIComponent(id)
  throw createRefusal(500, `Integration not found: ${id}`)
}

function findAttempt(id: string): Attempt {
  const attempt = attempts.get(id)
  if (!attempt) throw createRefusal(500, `OAuth attempt not found: ${id}`)
  return attempt
}

function isStored({ adapter }: Host, id: string): boolean {
  return id.startsWith(CREDENTIAL) && Object.hasOwn(readLogins(adapter.plugin.host), id.slice(CREDENTIAL.length))
}

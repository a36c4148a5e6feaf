import type { AuthHook, AuthOAuthResult, Hooks } from "@opencode-ai/plugin"
import type { Auth } from "@opencode-ai/sdk/v2"
import { getMessage } from "../../../../profiles/error.ts"
import { toAnswer, toQuestions } from "../../../convert/login-forms.ts"
import type { Connection, Context, MethodRegistration, OAuthCredential } from "../../../opencode2/context.ts"
import { editProviders } from "../config/provider-editors.ts"
import type { AdapterContext } from "../context.ts"
import { createCredentials, isOAuth } from "./credentials.ts"
import { editIntegrations, type Integration } from "./integration-editor.ts"

type Domain = Context["integration"]
type Method = AuthHook["methods"][number]
type LoginResult = Awaited<ReturnType<Extract<AuthOAuthResult, { method: "auto" }>["callback"]>>

/** The `integration` domain. A classic host keeps one credential for each provider, and one `auth` hook a plugin. */
export interface Logins {
  domain: Pick<Domain, "list" | "get" | "connection"> & { connect: Pick<Domain["connect"], "key"> }
  hooks(): Hooks
}

export function createLogins(adapter: AdapterContext): Logins {
  const { registry, report, host, input } = adapter
  const credentials = createCredentials(adapter)
  const listMethods = (id: string): MethodRegistration[] => editIntegrations(registry).get(id)?.methods ?? []

  function toProvider(integrationID: string): string {
    const drafts = [...editProviders(adapter, {}).providers.values()]
    return drafts.find(({ provider }) => provider.integrationID === integrationID)?.provider.id ?? integrationID
  }

  async function active(id: string): Promise<Connection | undefined> {
    const auth = credentials.stored(toProvider(id))
    if (auth) return { type: "credential", id, label: "default", method: auth.type === "oauth" ? "oauth" : "key" }
    const names = listMethods(id).flatMap(({ method }) => (method.type === "env" ? method.names : []))
    const name = names.find((each) => process.env[each])
    return name ? { type: "env", name } : undefined
  }

  async function toInfo({ id, name, methods }: Integration): Promise<Awaited<ReturnType<Domain["get"]>>["data"]> {
    const connection = await active(id)
    return { id, name, methods: methods.map(({ method }) => method), connections: connection ? [connection] : [] }
  }

  const location = { directory: input.directory }
  const domain: Logins["domain"] = {
    list: async () => ({ location, data: await Promise.all([...editIntegrations(registry).values()].map(toInfo)) }),
    get: async ({ integrationID: id }) => ({
      location,
      data: await toInfo(editIntegrations(registry).get(id) ?? { id, name: id, methods: [] }),
    }),
    connect: {
      async key({ integrationID, key }) {
        const path = { id: toProvider(integrationID) }
        await host.call((client) => client.auth.set({ path, body: { type: "api", key } }))
      },
    },
    connection: {
      active,
      async resolve(connection) {
        if (connection.type === "env") {
          const key = process.env[connection.name]
          return key ? { type: "key", key } : undefined
        }
        const providerID = toProvider(connection.id)
        return credentials.resolve(providerID, credentials.stored(providerID), listMethods(connection.id))
      },
      async status({ integrationID, status }) {
        if (status) report.problem(`login-status:${integrationID}`, `${integrationID}: ${status.message}`)
      },
    },
  }

  function toClassicMethod(provider: string, registration: MethodRegistration): Method | [] {
    const { method } = registration
    if (method.type === "env") return []
    if (method.type === "key")
      return { type: "api", label: method.label ?? "API key", prompts: toQuestions(method.form) }
    if (method.type !== "oauth" || !isOAuth(registration)) {
      report.problem(`login-unsupported:${method.type}`, `its "${method.label}" login has no counterpart here`)
      return []
    }
    async function finish(login: () => Promise<OAuthCredential>): Promise<LoginResult> {
      try {
        const credential = await login()
        await credentials.keepExtras(provider, credential)
        return { type: "success", access: credential.access, refresh: credential.refresh, expires: credential.expires }
      } catch (error) {
        report.problem("login-failed", `its login failed: ${getMessage(error)}`)
        return { type: "failed" }
      }
    }
    return {
      type: "oauth",
      label: method.label,
      prompts: toQuestions(method.form),
      async authorize(inputs = {}) {
        const flow = await registration.authorize(toAnswer(method.form, inputs))
        const { url, instructions } = flow
        if (flow.mode === "code")
          return { url, instructions, method: "code", callback: (code) => finish(() => flow.callback(code)) }
        const result = finish(() => flow.callback)
        return { url, instructions, method: "auto", callback: () => result }
      },
    }
  }

  /** 2.x sends an OAuth token as a Bearer header itself. A classic host leaves that to the plugin. */
  function createLoader(provider: string, methods: MethodRegistration[]): AuthHook["loader"] {
    return async (read) => {
      if ((await read()).type !== "oauth") return {}
      async function signed(resource: Request | string | URL, init?: RequestInit): Promise<Response> {
        const credential = await credentials.resolve(provider, (await read()) as Auth, methods)
        const headers = new Headers(init?.headers ?? (resource as Request).headers)
        const token = credential?.type === "oauth" ? credential.access : credential?.type === "key" && credential.key
        for (const name of ["x-api-key", "x-goog-api-key", "authorization"]) headers.delete(name)
        if (token) headers.set("authorization", `Bearer ${token}`)
        return fetch(resource, { ...init, headers })
      }
      return { apiKey: "oauth", fetch: signed }
    }
  }

  function hooks(): Hooks {
    const asksUser = ({ methods }: Integration): boolean => methods.some(({ method }) => method.type !== "env")
    const hasOAuth = ({ methods }: Integration): number => Number(methods.some(isOAuth))
    const [first, ...rest] = [...editIntegrations(registry).values()]
      .filter(asksUser)
      .sort((a, b) => hasOAuth(b) - hasOAuth(a))
    if (!first) return {}
    if (rest.length) {
      const names = rest.map(({ id }) => id).join(", ")
      report.problem(
        "login-limit",
        `this host takes one provider's logins from a plugin, so those for ${names} are off`,
      )
    }
    const provider = toProvider(first.id)
    const methods = first.methods.flatMap((each) => toClassicMethod(provider, each))
    return {
      auth: { provider, methods, ...(hasOAuth(first) ? { loader: createLoader(provider, first.methods) } : {}) },
    }
  }

  return { domain, hooks }
}

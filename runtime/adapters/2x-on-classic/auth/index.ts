import type { AuthHook, AuthOAuthResult, Hooks } from "@opencode-ai/plugin"
import type { Auth } from "@opencode-ai/sdk/v2"
import { getMessage } from "../../../../profiles/error.ts"
import { toAnswer, toQuestions } from "../../../convert/login-forms.ts"
import type {
  Connection,
  Context,
  Credential,
  MethodRegistration,
  OAuthCredential,
} from "../../../opencode2/context.ts"
import { editProviders } from "../config/provider-editors.ts"
import type { AdapterContext } from "../context.ts"
import { createAttempts, runLoginCommand } from "./attempts.ts"
import { createCredentials, isOAuth } from "./credentials.ts"
import { editIntegrations, type Integration, listLoginMethods } from "./integration-editor.ts"

type Domain = Context["integration"]
type Method = AuthHook["methods"][number]
type LoginResult = Awaited<ReturnType<Extract<AuthOAuthResult, { method: "auto" }>["callback"]>>

/** The `integration` domain. A classic host keeps one credential for each provider, and one `auth` hook a plugin. */
export interface Logins {
  domain: Omit<Domain, "transform" | "reload">
  credential: Context["credential"]
  hooks(): Hooks
}

export function createLogins(adapter: AdapterContext): Logins {
  const { report, host, catalog, located, announce } = adapter
  const credentials = createCredentials(adapter)
  const listMethods = (id: string): MethodRegistration[] => editIntegrations(adapter).get(id)?.methods ?? []

  function toProvider(integrationID: string): string {
    const drafts = [...editProviders(adapter, {}).providers.values()]
    return drafts.find(({ provider }) => provider.integrationID === integrationID)?.provider.id ?? integrationID
  }

  function findConnection(integration: Integration, providerID: string): Connection | undefined {
    const auth = credentials.stored(providerID)
    if (auth)
      return {
        type: "credential",
        id: integration.id,
        label: "default",
        method: auth.type === "oauth" ? "oauth" : "key",
      }
    const names = [...integration.methods.map(({ method }) => method), ...integration.builtIn].flatMap((method) =>
      method.type === "env" ? method.names : [],
    )
    const name = names.find((each) => process.env[each])
    return name ? { type: "env", name } : undefined
  }

  async function find(id: string): Promise<Integration | undefined> {
    await catalog.load()
    return editIntegrations(adapter).get(id)
  }

  async function active(id: string): Promise<Connection | undefined> {
    return findConnection((await find(id)) ?? { id, name: id, methods: [], builtIn: [] }, toProvider(id))
  }

  function toInfo(integration: Integration): Awaited<ReturnType<Domain["get"]>>["data"] {
    const { id, name, methods } = integration
    const connection = findConnection(integration, methods.length ? toProvider(id) : id)
    return { id, name, methods: listLoginMethods(integration), connections: connection ? [connection] : [] }
  }

  async function save(integrationID: string, credential: Credential): Promise<void> {
    const path = { id: toProvider(integrationID) }
    if (credential.type === "oauth") {
      const { type, access, refresh, expires } = credential
      await credentials.keepExtras(path.id, credential)
      await host.call((client) => client.auth.set({ path, body: { type, access, refresh, expires } }))
    } else if (credential.type === "key") {
      await host.call((client) => client.auth.set({ path, body: { type: "api", key: credential.key } }))
    }
    announce("credential.updated", {})
    announce("credential.switched", { integrationID, credentialID: integrationID })
  }

  const domain: Logins["domain"] = {
    ...createAttempts(adapter, { listMethods, save }),
    async list() {
      await catalog.load()
      return located([...editIntegrations(adapter).values()].map(toInfo))
    },
    async get({ integrationID: id }) {
      const integration = await find(id)
      if (integration) return located(toInfo(integration))
      // A provider that only the config defines is in no catalog.
      if (credentials.stored(id)) return located(toInfo({ id, name: id, methods: [], builtIn: [] }))
      throw new Error(`Integration not found: ${id}`)
    },
    connect: {
      key: ({ integrationID, key }) => save(integrationID, { type: "key", key }),
      external: async () =>
        adapter.refuse("integration.connect.external", "the host stores only keys and OAuth tokens"),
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

  function fail(error: unknown): LoginResult {
    report.problem("login-failed", `its login failed: ${getMessage(error)}`)
    return { type: "failed" }
  }

  function toClassicMethod(provider: string, registration: MethodRegistration): Method | [] {
    const { method } = registration
    if (method.type === "env") return []
    if (method.type === "key")
      return { type: "api", label: method.label ?? "API key", prompts: toQuestions(method.form) }
    if (method.type === "command") {
      const callback = (): Promise<LoginResult> =>
        runLoginCommand(method.command).then((key) => ({ type: "success", key }), fail)
      return {
        type: "oauth",
        label: method.label,
        authorize: async () => ({ url: "", instructions: `Running ${method.command[0]}`, method: "auto", callback }),
      }
    }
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
        return fail(error)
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
    const [first, ...rest] = [...editIntegrations(adapter).values()]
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

  /** A provider has one credential here, which is the active one. */
  const activate: Logins["credential"]["activate"] = async ({ credentialID }) => {
    if (!credentials.stored(toProvider(credentialID))) throw new Error(`Credential not found: ${credentialID}`)
  }

  return { domain, credential: { activate }, hooks }
}

import { pathToFileURL } from "node:url"
import { until } from "../../command.ts"
import type { Host } from "../../host.ts"
import type { HostServer } from "../../server.ts"

export interface PromptOptions {
  variant?: string
  files?: { name: string; mime: string }[]
}

/** What a person does in a host's own interface, done through the host's own HTTP API and never through OCP. */
export interface User {
  createSession(title: string | undefined, model: string): Promise<string>
  /** Resolves when the turn has ended, as do `command` and `compact`. */
  prompt(session: string, text: string, options?: PromptOptions): Promise<unknown>
  command(session: string, name: string, text: string): Promise<unknown>
  compact(session: string): Promise<unknown>
  abort(session: string): Promise<unknown>
  fork(session: string): Promise<string>
  readTitle(session: string): Promise<string | undefined>
  /** Waits for a request, and returns its id. */
  findPermission(session: string): Promise<string>
  answerPermission(session: string, request: string, reply: "once" | "reject"): Promise<unknown>
  findQuestion(session: string): Promise<string>
  /** Without a label, the question is dismissed. */
  answerQuestion(session: string, request: string, label?: string): Promise<unknown>
  logIn(provider: string, inputs: Record<string, string>, code: string): Promise<unknown>
}

/** How long the tour waits for anything. */
export const PATIENCE = 45_000

export function createUser(host: Host, server: HostServer): User {
  return host.profile.pluginApi === "2.x" ? createUserOn2x(host, server) : createClassicUser(host, server)
}

function splitModel(model: string): { providerID: string; modelID: string } {
  const [providerID = "", modelID = ""] = model.split("/")
  return { providerID, modelID }
}

/** The model of each session. A classic host's client sends it with every prompt. */
const models = new Map<string, string>()

function createClassicUser({ box }: Host, server: HostServer): User {
  const post = <T>(route: string, body: object = {}): Promise<T> => server.request("POST", route, body)
  const findModel = (session: string): object => splitModel(models.get(session) ?? "mock/m")
  const findPending = (route: string, session: string): Promise<string> =>
    until(async () => {
      const pending = await server.request<{ id: string; sessionID: string }[]>("GET", route)
      return pending.find(({ sessionID }) => sessionID === session)?.id
    }, PATIENCE)
  return {
    async createSession(title, model) {
      const { id } = await post<{ id: string }>("/session", { title })
      models.set(id, model)
      return id
    },
    prompt(session, text, { variant, files = [] } = {}) {
      const attached = files.map(({ name, mime }) => {
        return { type: "file", mime, filename: name, url: pathToFileURL(box.path(name)).href }
      })
      const parts = [{ type: "text", text }, ...attached]
      return post(`/session/${session}/message`, { model: findModel(session), variant, parts })
    },
    command: (session, command, text) => post(`/session/${session}/command`, { command, arguments: text }),
    compact: (session) => post(`/session/${session}/summarize`, findModel(session)),
    abort: (session) => post(`/session/${session}/abort`),
    fork: async (session) => (await post<{ id: string }>(`/session/${session}/fork`)).id,
    readTitle: async (session) => (await server.request<{ title: string }>("GET", `/session/${session}`)).title,
    findPermission: (session) => findPending("/permission", session),
    answerPermission: (_session, request, reply) => post(`/permission/${request}/reply`, { reply }),
    findQuestion: (session) => findPending("/question", session),
    answerQuestion: (_session, request, label) =>
      label ? post(`/question/${request}/reply`, { answers: [[label]] }) : post(`/question/${request}/reject`),
    async logIn(provider, inputs, code) {
      await post(`/provider/${provider}/oauth/authorize`, { method: 0, inputs })
      await post(`/provider/${provider}/oauth/callback`, { method: 0, code })
      // The TUI does this after a login, so that the loader runs.
      await post("/instance/dispose")
    },
  }
}

function createUserOn2x({ box }: Host, server: HostServer): User {
  const location = `?location[directory]=${encodeURIComponent(box.project)}`
  const send = async <T>(method: string, route: string, body?: object): Promise<T> =>
    (await server.request<{ data: T } | undefined>(method, `/api${route}`, body))?.data as T
  async function runTurn(session: string, action: string, body: object): Promise<void> {
    await send("POST", `/session/${session}/${action}`, body)
    await send("POST", `/experimental/session/${session}/wait`)
  }
  // OCP shows a warning as a permission request where no TUI is there to show it.
  const findPending = (route: string): Promise<string> =>
    until(async () => {
      const pending = await send<{ id: string; action?: string }[]>("GET", route)
      return pending.find(({ action }) => action !== "ocp.warning")?.id
    }, PATIENCE)
  return {
    async createSession(title, name) {
      const { providerID, modelID: id } = splitModel(name)
      const body = { title, model: { providerID, id }, location: { directory: box.project } }
      return (await send<{ id: string }>("POST", "/session", body)).id
    },
    async prompt(session, text, { variant, files } = {}) {
      if (variant) await send("POST", `/session/${session}/model`, { model: { providerID: "mock", id: "m", variant } })
      const attached = files?.map(({ name }) => ({ name, uri: pathToFileURL(box.path(name)).href }))
      return runTurn(session, "prompt", { text, files: attached })
    },
    command: (session, name, text) => runTurn(session, "command", { name, text }),
    compact: (session) => runTurn(session, "compact", {}),
    abort: (session) => send("POST", `/session/${session}/interrupt`),
    fork: async (session) => (await send<{ id: string }>("POST", `/session/${session}/fork`, {})).id,
    readTitle: async (session) => (await send<{ title?: string }>("GET", `/session/${session}`)).title,
    findPermission: (session) => findPending(`/session/${session}/permission`),
    answerPermission: (session, request, decision) =>
      send("POST", `/session/${session}/permission/${request}/reply`, { decision }),
    findQuestion: (session) => findPending(`/session/${session}/form`),
    async answerQuestion(session, request, label) {
      const route = `/session/${session}/form/${request}`
      if (!label) return send("DELETE", route)
      const { fields } = await send<{ fields: { key: string }[] }>("GET", route)
      return send("POST", `${route}/reply`, { answer: Object.fromEntries(fields.map(({ key }) => [key, label])) })
    },
    async logIn(provider, answer, code) {
      const route = `/integration/${provider}`
      const { methods } = await send<{ methods: { type: string; id?: string }[] }>("GET", route + location)
      const body = { methodID: methods.find(({ type }) => type === "oauth")?.id, answer }
      const { attemptID } = await send<{ attemptID: string }>("POST", `${route}/connect/oauth${location}`, body)
      await send("POST", `${route}/connect/oauth/${attemptID}/complete${location}`, { code })
    },
  }
}

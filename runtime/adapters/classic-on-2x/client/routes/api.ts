// The routes under `/api`. OpenCode 1.x has an early form of those that 2.x has now.

import { mapKeys, snakeCase } from "es-toolkit"
import { toEarlyAgent, toEarlyCommand, toEarlyModel, toEarlyProvider } from "../../../../convert/early-api.ts"
import { toQuestions } from "../../../../convert/login-forms.ts"
import type { FormField, Located } from "../../../../opencode2/context.ts"
import { readBody } from "../../../../plugin/routes/checks.ts"
import { defined, type Fields, fields } from "../../../../util/plain.ts"
import type { AdapterContext } from "../../context.ts"
import { readProviderConfigs } from "../../shapes/providers.ts"
import { createRefusal, type Handler, type Input, type Routes } from "../routes.ts"
import { listCommands, listSkills } from "./catalogs.ts"
import { callHost, type Item, listItems, type Place, readHost, readLocation } from "./host.ts"
import { addEnvironment, createClassicIDs } from "./terminals.ts"

/** The routes that have not changed, but for the location in their answers. */
const UNCHANGED = [
  "GET /api/fs/find",
  "GET /api/fs/list",
  "GET /api/reference",
  "GET /api/pty/{id}",
  "PUT /api/pty/{id}",
  "DELETE /api/pty/{id}",
  "PATCH /api/credential/{id}",
  "DELETE /api/credential/{id}",
]

export const API: Routes = {
  ...Object.fromEntries(
    UNCHANGED.map((route) => [route, (adapter, input) => forward(adapter, input, route)] as [string, Handler]),
  ),
  "GET /api/location": describeLocation,
  "GET /api/agent": located(async (adapter, place) => (await listItems(adapter, place, "agent")).map(toEarlyAgent)),
  "GET /api/model": located(listModels),
  "GET /api/provider": located(async (adapter, place) =>
    (await listItems(adapter, place, "provider")).map(toEarlyProvider),
  ),
  "GET /api/skill": located(listSkills),

  "GET /api/provider/{id}": located(async (adapter, input) =>
    toEarlyProvider(await readHost(adapter, input, `GET /api/provider/${encodeURIComponent(input.id)}`)),
  ),

  "GET /api/command": located(async (adapter, place) =>
    (await listCommands(adapter, place)).filter(({ source }) => source === "command").map(toEarlyCommand),
  ),

  "GET /api/integration": located(async (adapter, place) =>
    (await listItems(adapter, place, "integration")).map(toIntegration),
  ),

  "GET /api/integration/{id}": located(async (adapter, input) => {
    const integration = (await listItems(adapter, input, "integration")).find(({ id }) => id === input.id)
    return integration ? toIntegration(integration) : null
  }),

  "POST /api/integration/{id}/connect/key": (adapter, input) =>
    forward(adapter, input, "POST /api/integration/{id}/connect/key").catch((error: unknown) => {
      throw fields(error).status === 404 ? new Error(`Integration not found: ${input.id}`) : error
    }),

  "POST /api/integration/{id}/connect/oauth": located(async (adapter, input) => {
    const { inputs: answer, ...rest } = readBody(input, { methodID: "string", inputs: "object", label: "string?" })
    const route = `/api/integration/${encodeURIComponent(input.id)}/connect/oauth`
    const attempt = await readHost<{ attemptID: string }>(adapter, input, `POST ${route}`, {
      body: { ...rest, answer },
    })
    adapter.once(createAttemptRoutes).set(attempt.attemptID, `${route}/${attempt.attemptID}`)
    return attempt
  }),

  "GET /api/integration/attempt/{id}": (adapter, input) =>
    forward(adapter, input, `GET ${findAttempt(adapter, input)}`),

  "POST /api/integration/attempt/{id}/complete": (adapter, input) =>
    forward(adapter, input, `POST ${findAttempt(adapter, input)}/complete`),

  "DELETE /api/integration/attempt/{id}": (adapter, input) =>
    adapter.once(createAttemptRoutes).has(input.id)
      ? forward(adapter, input, `DELETE ${findAttempt(adapter, input)}`)
      : undefined,

  "GET /api/pty": located(async (adapter, place) =>
    (await readHost<{ id: string }[]>(adapter, place, "GET /api/pty")).filter(
      ({ id }) => !adapter.once(createClassicIDs).has(id),
    ),
  ),

  "POST /api/pty": async (adapter, input) =>
    forward(adapter, { ...input, body: await addEnvironment(adapter, input) }, "POST /api/pty"),
}

/** For `adapter.once`. 2.x finds an attempt only under its integration. */
const createAttemptRoutes = (): Map<string, string> => new Map()

function findAttempt(adapter: AdapterContext, { id }: Input): string {
  const route = adapter.once(createAttemptRoutes).get(id)
  if (!route) throw createRefusal(500, `OAuth attempt not found: ${id}`)
  return route
}

async function forward(adapter: AdapterContext, input: Input, route: string): Promise<unknown> {
  const query = Object.fromEntries(
    Object.entries(input.query).filter(([key]) => !/^(location|directory|workspace)/.test(key)),
  )
  const body = /^(GET|DELETE)/.test(route) ? undefined : input.body
  const filled = route.replace("{id}", encodeURIComponent(input.id))
  const answer = await callHost<Located<unknown> | undefined>(adapter, input, filled, { query, body })
  return answer && { ...answer, location: await describeLocation(adapter, input) }
}

function located(handler: Handler): Handler {
  return async (adapter, input) => ({
    location: await describeLocation(adapter, input),
    data: await handler(adapter, input),
  })
}

async function describeLocation(adapter: AdapterContext, place: Place): Promise<Fields> {
  const { directory, project } = await readLocation(adapter, place)
  return { directory, project: { id: project.id, directory: project.directory } }
}

/** Of a model that only the config knows, OpenCode 1.x gives no more than the config says. */
async function listModels(adapter: AdapterContext, place: Place): Promise<Fields[]> {
  const configs = readProviderConfigs(adapter)
  return (await listItems(adapter, place, "model")).map((model) => {
    const entry = configs[model.providerID]?.models?.[model.id]
    if (!entry || (model.time.released && !entry.release_date)) return toEarlyModel(model)
    const { input = [], output = [] } = entry.modalities ?? {}
    const variants = model.variants
      .filter(({ id }) => entry.variants?.[id])
      .map(({ settings = {}, ...variant }) => ({
        ...variant,
        settings: mapKeys(settings, (_, key) => snakeCase(`${key}`)),
      }))
    return toEarlyModel({ ...model, capabilities: { ...model.capabilities, input, output }, variants })
  })
}

function toIntegration({ id, name, methods, connections }: Item<"integration">): Fields {
  return {
    id,
    name,
    methods: methods.flatMap((method): Fields[] => {
      if (method.type === "env") return [method]
      if (method.type === "key") return [defined({ type: method.type, label: method.label })]
      if (method.type !== "oauth") return []
      const { form, ...rest } = method
      return [{ ...rest, prompts: form && toQuestions(form as FormField[]) }]
    }),
    connections: connections.map((each) =>
      each.type === "env" ? { type: each.type, name: each.name } : { type: each.type, id: each.id, label: each.label },
    ),
  }
}

import type { Agent, Command, Provider } from "@opencode-ai/sdk/v2"
import { toV2Agent } from "../../../../convert/agents.ts"
import { toEarlyAgent, toEarlyCommand, toEarlyModel, toEarlyProvider } from "../../../../convert/early-api.ts"
import { toV2Model, toV2Provider } from "../../../../convert/models.ts"
import { type Host, located, type Routes, refuseUnknown } from "./routes.ts"

export const CATALOGS: Routes = {
  "GET /api/agent": located(async ({ call }) => (await call<Agent[]>("GET /agent")).map(toV2Agent).map(toEarlyAgent)),
  "GET /api/skill": located(({ call }) => call("GET /skill")),
  // MiMo has no setting for references.
  "GET /api/reference": located(() => []),

  "GET /api/command": located(async ({ call }) =>
    (await call<Command[]>("GET /command")).filter(({ source }) => source === "command").map(toEarlyCommand),
  ),

  "GET /api/provider": located(async (host) => (await listProviders(host)).map(toV2Provider).map(toEarlyProvider)),

  "GET /api/provider/{id}": located(async (host, { id: providerID }) => {
    const provider = (await listProviders(host)).find(({ id }) => id === providerID)
    if (!provider) throw refuseUnknown("Provider", "Provider", { providerID })
    return toEarlyProvider(toV2Provider(provider))
  }),

  "GET /api/model": located(async (host) =>
    (await listProviders(host)).flatMap(({ models, options }) =>
      Object.values(models).map((model) => {
        const settings = { ...(model.api.url && { baseURL: model.api.url }), ...options, ...model.options }
        return toEarlyModel({ ...toV2Model(model), settings })
      }),
    ),
  ),
}

async function listProviders({ call }: Host): Promise<Provider[]> {
  return (await call<{ providers: Provider[] }>("GET /config/providers")).providers
}

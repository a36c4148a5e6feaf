import type { LoginMethod, MethodRegistration } from "../../../opencode2/context.ts"
import { entryOf } from "../config/overlay.ts"
import type { Registry } from "../registry.ts"

export interface Integration {
  id: string
  name: string
  methods: MethodRegistration[]
}

/** Replays the plugin's integration transforms. */
export function editIntegrations(registry: Registry): Map<string, Integration> {
  const integrations = new Map<string, Integration>()
  const integrationOf = (id: string): Integration => entryOf(integrations, id, () => ({ id, name: id, methods: [] }))
  const keyOf = (method: LoginMethod): string => `${method.type} ${"id" in method ? method.id : ""}`

  function remove(id: string, method: LoginMethod): void {
    const integration = integrations.get(id)
    if (integration) integration.methods = integration.methods.filter((each) => keyOf(each.method) !== keyOf(method))
  }

  registry.replay("integration", {
    list: () => [...integrations.values()],
    get: (id) => integrations.get(id),
    update: (id, edit) => edit(integrationOf(id)),
    remove: (id) => void integrations.delete(id),
    method: {
      list: (id) => integrations.get(id)?.methods.map(({ method }) => method) ?? [],
      update(registration) {
        remove(registration.integrationID, registration.method)
        integrationOf(registration.integrationID).methods.push(registration)
      },
      remove,
    },
  })
  return integrations
}

import type { Context } from "../../../opencode2/context.ts"
import type { AdapterContext } from "../context.ts"

/** `ctx.experimental`. `artifact` is what every domain with an editor has. */
export function createExperimental(
  adapter: AdapterContext,
  artifact: Context["experimental"]["artifact"],
): Context["experimental"] {
  const { registry, report } = adapter
  const load = () => import("./generate.ts")

  registry.onReload("artifact", () => {
    let chosen: string | undefined
    const added = new Set<string>()
    registry.replay("artifact", {
      add: ({ id }) => void added.add(id),
      remove: (id) => void added.delete(id),
      default: {
        get: () => chosen,
        set(id) {
          chosen = id
        },
      },
    })
    if (added.size)
      report.problem(
        "absent:ctx.experimental.artifact",
        "this host has no artifacts, so its provider of them is never used",
      )
  })

  return {
    artifact,
    // 2.x answers the same for a session that has no terminal, and on a classic host none has.
    terminal: { read: async () => null },
    generate: {
      text: async (input, options) => (await load()).generateText(adapter, input, options?.signal),
      image: async ({ model }) => (await load()).refuseGeneration(adapter, "image", model),
      decisions: async ({ model }) => (await load()).refuseGeneration(adapter, "decision", model),
    },
  }
}

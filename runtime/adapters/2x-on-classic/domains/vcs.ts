import type { Context, Location } from "../../../opencode2/context.ts"
import type { AdapterContext } from "../context.ts"
import type { Vcs } from "./git.ts"

/** As on 2.x, a patch has the whole file around its changes unless the caller asks for less. */
const WHOLE_FILE = 2 ** 31 - 1
const MAX_PATCH_BYTES = 10_000_000

type Scope = Parameters<Vcs["info"]>[0]

/** The project's version control: git, or what a plugin has chosen. The host's own views stay with git. */
export function createVcs(
  adapter: AdapterContext,
  { directory, project }: Location,
): Omit<Context["vcs"], "transform" | "reload"> {
  const { registry, located, announce } = adapter
  const call = { signal: new AbortController().signal }

  async function use<Data>(read: (vcs: Vcs, scope: Scope) => Promise<Data> | undefined, otherwise: Data) {
    const { findGitFolder, gitVcs } = await import("./git.ts")
    const store = await findGitFolder(directory)
    const providers = new Map([[gitVcs.id, gitVcs]])
    let chosen: string | undefined
    adapter.replayAll("vcs", {
      add: (definition) => void providers.set(definition.id, definition),
      default: {
        get: () => chosen,
        set(id) {
          chosen = id
        },
      },
    })
    const vcs = providers.get(chosen ?? (store ? gitVcs.id : ""))
    const scope = { directory, worktree: project.directory, canonical: project.canonical, store }
    return located((vcs && (await read(vcs, scope))) ?? otherwise)
  }

  const get: Context["vcs"]["get"] = () =>
    use(async (vcs, scope) => ({ provider: vcs.id as string | undefined, ...(await vcs.info(scope, call)) }), {
      branch: {},
    } as never)

  let branch: string | undefined
  registry.onReload("vcs", async () => {
    if (!registry.has("vcs")) return
    const { current } = (await get()).data.branch
    if (current !== branch) announce("vcs.branch.updated", { branch: current })
    branch = current
  })

  return {
    get,
    base: () => use((vcs, scope) => vcs.base?.(scope, call), null),
    status: () => use((vcs, scope) => vcs.status(scope, call), []),
    branch: {
      list: ({ search, limit } = {}) => use((vcs, scope) => vcs.branches({ ...scope, search, limit }, call), []),
    },
    diff: ({ mode, base, context = WHOLE_FILE }) =>
      use((vcs, scope) => vcs.diff({ ...scope, mode, base, context, maxOutputBytes: MAX_PATCH_BYTES }, call), []),
  }
}

import type { Config } from "@opencode-ai/sdk/v2"
import type { Context } from "../../../opencode2/context.ts"
import type { AdapterContext } from "../context.ts"

type Info = Awaited<ReturnType<Context["plugin"]["list"]>>["data"][number]

/** The project's 2.x plugins, and the other entries of the host's config. A classic host tells of no failure. */
export async function listPlugins({ peers, host }: AdapterContext): Promise<Info[]> {
  const config = (await host.ready()) ? await host.call<Config>((client) => client.config.get()) : {}
  const specs = new Set(config.plugin?.map((entry) => (typeof entry === "string" ? entry : entry[0])))
  const toInfo = (id: string | undefined, target: string, version?: string): Info => ({
    id,
    source: target.startsWith("file:")
      ? { type: "local", path: decodeURIComponent(new URL(target).pathname) }
      : { type: "package", target, version },
    features: { server: true },
    state: { status: "active" },
  })
  const known = [...peers.plugins].map(({ id, plugin: { name, version } }) => {
    const spec =
      [...specs].find((each) => each === name || each.startsWith(`${name}@`) || each.endsWith(`/${name}`)) ?? name
    specs.delete(spec)
    return toInfo(id, spec, version)
  })
  return [...known, ...[...specs].map((spec) => toInfo(undefined, spec))]
}

import type { Host } from "../../conformance/host.ts"
import { Sandbox } from "../../conformance/sandbox.ts"
import type { Verdict } from "../../conformance/scenario.ts"
import { getMessage } from "../../profiles/error.ts"
import type { HostProfile } from "../../profiles/types.ts"
import { type Session, type SessionOptions, User } from "./user.ts"

/** A package from npm, unchanged, and the conversations that show what people install it for. */
export interface Published {
  spec: string
  /** Its options in the host's config. */
  options?: object
  /** Writes files and config, and stands in for the services that it calls. */
  prepare?(host: Host): unknown
  conversations: Record<string, Conversation>
}

export interface Conversation extends SessionOptions {
  /** What is seen when it works. */
  effect: string
  /** Gets a new session, and throws when the effect is missing. */
  talk(place: { session: Session; user: User; host: Host; box: Host["box"] }): Promise<unknown>
}

export function listConversations(plugins: Published[]) {
  return plugins.flatMap(({ spec, conversations }) =>
    Object.entries(conversations).map(([name, conversation]) => ({
      ...conversation,
      spec,
      name,
      id: `${spec} ${name}`,
    })),
  )
}

/** Installs the plugins, by OCP or by the bare host, and holds their conversations in turn on the host's first start. */
export async function converse(host: Host, plugins: Published[], installer: "ocp" | "host", report?) {
  const { box } = host
  await box.provide("rg")
  for (const { spec, prepare } of plugins) {
    await box.registry.stock(spec)
    await prepare?.(host)
  }
  host.configure({ plugin: plugins.map(({ spec, options }) => (options ? [spec, options] : spec)) })
  if (installer === "ocp") await host.install(...plugins.map(({ spec }) => spec))

  const user = await User.start(host)
  const verdicts: Verdict[] = []
  for (const { id, talk, model, agent } of listConversations(plugins)) {
    try {
      await talk({ session: await user.open({ model, agent }), user, host, box })
      verdicts.push({ id })
    } catch (error) {
      verdicts.push({ id, failure: getMessage(error) })
    }
    report?.(verdicts.at(-1))
  }
  return verdicts
}

/** The same in a sandbox of its own. OpenCode 2.x runs under its background service, as it does for users. */
export function converseOn(profile: HostProfile, plugins: Published[], installer: "ocp" | "host", report?) {
  return Sandbox.use(async (box) => converse(await box.host(profile, { service: true }), plugins, installer, report))
}

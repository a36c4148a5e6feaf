import type { Hooks } from "@opencode-ai/plugin"
import type { Event, PermissionRule, Session } from "@opencode-ai/sdk/v2"
import type { ClassicMessage } from "../../../convert/messages.ts"
import { PLUGIN_MESSAGE, UNASKED } from "../../../convert/permissions.ts"
import type { PermissionHooks } from "../../../opencode2/context.ts"
import { covers } from "../../../opencode2/names.ts"
import { reportPatch } from "../../../process/self-check.ts"
import { createToolNames } from "../../../tools/names.ts"
import { Recent } from "../../../util/recent.ts"
import { toV2Request } from "../client/permissions.ts"
import type { AdapterContext } from "../context.ts"
import type { Ask } from "../host/services.ts"

const LOSS = "its permission hook is not asked"

/** The permission hook `evaluate`. No classic hook is called for a permission, so it runs in front of the host's service. */
export async function createPermissionHooks(adapter: AdapterContext): Promise<Hooks> {
  const { id, registry, services, host, report, plugin } = adapter
  if (!registry.has("permission.evaluate")) return {}
  const { runAfter } = await import("../host/effects.ts")
  const toolNames = createToolNames(plugin.host)
  /** What the user has allowed with "always". The host keeps that to itself. */
  const approved: PermissionRule[] = []
  const pending = new Recent<string, PermissionRule[]>(256)
  const agents = new Recent<string, string | undefined>(256)
  const reads = new Set<string>()
  let hasRun = false

  async function findAgent({ sessionID, tool, agent }: Ask): Promise<string | undefined> {
    if (agent || !tool) return agent
    const path = { id: sessionID, messageID: tool.messageID }
    if (!agents.has(tool.messageID)) {
      const message = await host
        .call<ClassicMessage>((client) => client.session.message({ path }))
        .catch(() => undefined)
      agents.set(tool.messageID, message?.info.agent)
    }
    return agents.get(tool.messageID)
  }

  /** The request for the host to go on with. */
  async function evaluate(ask: Ask): Promise<Ask> {
    const { permission, patterns, ruleset } = ask
    const decide = (rules: PermissionRule[], name: string): string[] =>
      patterns.map(
        (text) =>
          rules.findLast((rule) => covers(rule.permission, name) && covers(rule.pattern, text))?.action ?? "ask",
      )
    // As on 2.x, the hook has no say where a rule denies.
    if (UNASKED.includes(permission) || decide(ruleset, permission).includes("deny")) return ask
    const name = toolNames.classicName(permission)
    const saved = decide(approved, name)
    const effect = decide(ruleset, permission).some((each, at) => each === "ask" && saved[at] === "ask")
      ? "ask"
      : "allow"
    const { sessionID, action, resources, metadata, source } = toV2Request(adapter, {
      ...ask,
      id: "",
      permission: name,
    })
    const event: PermissionHooks["evaluate"] = {
      sessionID,
      agent: await findAgent(ask),
      action,
      resources,
      metadata: Object.keys(metadata ?? {}).length ? metadata : undefined,
      source,
      effect,
    }
    await registry.run("permission.evaluate", event)
    if (event.effect !== "allow" && event.effect !== "ask")
      throw new Error(event.message ?? `Permission denied: ${action}`)
    return {
      ...ask,
      ruleset: event.effect === effect ? ruleset : [...ruleset, { permission, pattern: "*", action: event.effect }],
      metadata: event.message ? { ...ask.metadata, [PLUGIN_MESSAGE]: event.message } : ask.metadata,
    }
  }

  /** Where a plugin's tool asks, MiMo's fiber names no project, and the session has to tell. */
  async function evaluateOwn(ask: Ask, isKnown?: true): Promise<Ask> {
    if (!isKnown) {
      const session = await services.run<Session>(services.get("Session").get(ask.sessionID))
      if (session.directory !== adapter.input.directory) return ask
    }
    hasRun = true
    return evaluate(ask)
  }

  const stop = services.intercept(
    { key: `permission ${id}`, name: "Permission", method: "ask", loss: LOSS },
    (args, next) =>
      runAfter(() => {
        const isCaller = services.isCaller()
        if (isCaller === false) return next(args)
        return evaluateOwn(args[0] as Ask, isCaller).then((ask) => next([ask, ...args.slice(1)]))
      }),
  )

  return {
    dispose: async () => stop(),
    async event(input) {
      const { type, properties } = input.event as unknown as Event
      if (type === "permission.asked") {
        pending.set(
          properties.id,
          properties.always.map((pattern) => ({ permission: properties.permission, pattern, action: "allow" })),
        )
      } else if (type === "permission.replied" && properties.reply === "always") {
        approved.push(...(pending.get(properties.requestID) ?? []))
      }
      // Every read asks. A finished part alone may be a copy in a fork, so only one that was seen running counts.
      const read =
        type === "message.part.updated" &&
        properties.part.type === "tool" &&
        properties.part.tool === "read" &&
        properties.part
      if (read && read.state.status === "running" && !hasRun) reads.add(read.id)
      const hasAsked =
        type === "permission.asked" || (read && read.state.status === "completed" && reads.delete(read.id))
      if (hasAsked && !hasRun) reportPatch(report, "host-service", LOSS)
    },
  }
}

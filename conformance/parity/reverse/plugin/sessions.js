// The conversations. Each scene has a session, and tour.ts has the model's part under the scene's prompt.

import { until } from "./calls.js"
import { scenes } from "./recorder.js"

export async function playScenes(ctx, call, events) {
  const { directory } = ctx.location
  const hasHappened = (type, sessionID) =>
    events.some((event) => event.type === type && event.data.sessionID === sessionID)

  async function open(scene, settings = { title: scene }) {
    const { id } = await call("session.create", scene, settings, (session) => (scene === "plain" ? session : undefined))
    scenes.set(id, scene)
    return { sessionID: id }
  }

  async function play(scene, settings, more = "") {
    const session = await open(scene, settings)
    await ctx.session.prompt({ ...session, text: `scene ${scene}${more}` })
    await ctx.session.wait(session)
    return session
  }

  /** Kilo asks for a title only after a long prompt. */
  async function playUntitled(scene, title) {
    const session = await play(scene, {}, " and so on".repeat(20))
    await until(async () => (await ctx.session.get(session)).title === title)
    return session
  }

  const plain = await open("plain", { title: "plain", metadata: { kept: true } })
  await call("session.instructions.entry.put", "text", { ...plain, key: "mood", value: "INSTRUCTION-ENTRY" })
  await call("session.instructions.entry.put", "json", { ...plain, key: "gone", value: { a: 1 } })
  await call("session.instructions.entry.put", "bad key", { ...plain, key: "Not Valid", value: 1 })
  await call("session.instructions.entry.remove", "json", { ...plain, key: "gone" })
  await call("session.instructions.entry.list", "plain", plain)
  await call("session.prompt", "plain", { ...plain, text: "scene plain" })
  await call("session.wait", "plain", plain)
  await call("session.generate", "plain", { ...plain, prompt: "aside" })
  await call("session.context", "plain", plain)
  await call("session.get", "plain", plain)
  await call("session.get", "missing", { sessionID: "ses_missing" })
  await call("session.interrupt", "idle", plain)
  await call("experimental.terminal.read", "none", plain)
  await call("session.compact", "plain", plain)
  await ctx.session.wait(plain)

  const switched = await open("switched")
  await call("session.switchAgent", "ranger", { ...switched, agent: "ranger" })
  await call("session.switchModel", "coded", { ...switched, model: { providerID: "coded", id: "one" } })
  await call("session.synthetic", "switched", { ...switched, text: "scene switched" })
  await ctx.session.wait(switched)
  const permissions = [{ action: "custom", resource: "*", effect: "deny" }]
  await call("session.update", "all", { ...switched, title: "renamed", metadata: { new: true }, permissions })
  await call("session.get", "updated", switched)
  await call("permission.assert", "denied", { ...switched, action: "custom", resources: ["thing"] })
  await call("permission.assert", "allowed", { ...plain, action: "custom", resources: ["thing"] })

  const commanded = await open("command")
  await call("session.command", "shout", { ...commanded, name: "shout", text: "loudly" })
  await ctx.session.wait(commanded)

  await play("tools")
  await play("shell")
  await playUntitled("edits", "An aside")
  await play("rerouted")
  await play("retried")
  await play("failed")
  await play("renamed-call")
  const parent = await play("parent")
  await call("session.list", "children", { parentID: parent.sessionID }, ({ data }) =>
    data.map(({ parentID, agent }) => ({ parentID, agent })),
  )
  await call("session.list", "search", { directory, search: "renamed" }, ({ data }) => data.map(({ id }) => id))

  const summary = await playUntitled("summary", "OWN-TITLE")
  await ctx.session.compact(summary)
  await ctx.session.wait(summary)
  await ctx.session.prompt({ ...summary, text: "after the summary" })
  await ctx.session.wait(summary)

  const asked = await open("asked")
  await ctx.session.prompt({ ...asked, text: "scene asked" })
  await until(
    () =>
      hasHappened("permission.asked", asked.sessionID) || hasHappened("session.execution.succeeded", asked.sessionID),
  )
  const [request] = await call("permission.list", "pending", asked)
  await call("permission.get", "pending", { ...asked, requestID: request?.id })
  await call("permission.reply", "once", { ...asked, requestID: request?.id, decision: "once" })
  await call("permission.reply", "answered", { ...asked, requestID: request?.id, decision: "once" })
  await ctx.session.wait(asked)

  const stopped = await open("stopped")
  await ctx.session.prompt({ ...stopped, text: "scene stopped" })
  await until(() => hasHappened("session.tool.progress", stopped.sessionID))
  await call("session.interrupt", "busy", stopped)
  await ctx.session.wait(stopped)

  const moved = await open("moved")
  await call("session.move", "sub", { ...moved, directory: `${directory}/sub` })
  await call("session.remove", "removed", await open("removed"))
}

// Calls the methods of the context that need no conversation.

import { setTimeout as sleep } from "node:timers/promises"
import { LATE_TRANSFORMS, registerTransforms } from "./editors.js"
import { attempt, see } from "./recorder.js"

/** Each host has entries of its own in a list, so those of the tour are picked out. */
const pick = (isOurs) => (list) => ({
  ...list,
  data: list.data.filter(isOurs).sort((a, b) => (a.id ?? a.name).localeCompare(b.id ?? b.name)),
})
const called = (...names) => pick(({ id, name }) => names.includes(id ?? name))
const withoutRules = ({ permissions, ...agent }) => ({ ...agent, permissions: Array.isArray(permissions) })

export async function until(check) {
  for (let tries = 0; tries < 600 && !(await check()); tries++) await sleep(50)
}

export async function readLists(ctx, call) {
  await until(async () => (await ctx.mcp.list()).data.some(({ status }) => status.status === "connected"))
  await call("agent.list", "all", undefined, ({ data }) => called("ranger", "gone")({ data }).data.map(withoutRules))
  await call("agent.get", "own", { agentID: "ranger" }, ({ data }) => withoutRules(data))
  await call("agent.get", "missing", { agentID: "missing" })
  await call("command.list", "all", undefined, called("shout"))
  await call("mcp.list", "all")
  await call("skill.list", "all", undefined, called("juggle", "gone"))
  await call("provider.list", "all", undefined, called("own", "cat-on", "cat-off", "cat-gone"))
  await call("provider.get", "inactive", { providerID: "cat-off" })
  await call("provider.get", "missing", { providerID: "missing" })
  await call(
    "model.list",
    "all",
    undefined,
    pick(({ providerID }) => /^(cat-|own)/.test(providerID)),
  )
  await call("model.default", "configured", undefined, ({ data }) => [data.providerID, data.id])
  await call("reference.list", "all")
  await call("plugin.list", "all", undefined, called("recorder"))
  await call("tool.list", "all", undefined, (tools) => ({
    own: tools.find(({ id }) => id === "second"),
    shared: ["read", "shell", "subagent"].map((id) => Boolean(tools.find((tool) => tool.id === id)?.description)),
  }))
  await call("websearch.providers", "all", undefined, called("finder"))
  await call("websearch.query", "default", { query: "cats" })
  await call("websearch.query", "missing", { query: "cats", providerID: "missing" })
  const domains = "agent command integration mcp model provider reference skill tool vcs websearch worktree"
  for (const domain of [...domains.split(" "), "experimental.artifact"]) await call(`${domain}.reload`, "unchanged")
}

export async function useStorage(call) {
  await call("storage.set", "first", ["a/1", { kept: true }])
  await call("storage.set", "second", ["a/2", 2])
  await call("storage.get", "present", "a/1")
  await call("storage.scan", "page", { prefix: "a/", limit: 1 })
  await call("storage.remove", "present", "a/1")
  await call("storage.get", "removed", "a/1")
}

export async function useRpc(call) {
  const number = { type: "object", properties: { n: { type: "number" } }, required: ["n"] }
  const method = { input: number, output: number, errors: { odd: number } }
  const definition = { id: "sums", methods: { halve: method }, events: { halved: { schema: number } } }
  const halve = async ({ n }, { error }) => (n % 2 ? error("odd", "It is odd", { n }) : { n: n / 2 })
  const registration = await call("rpc.register", "sums", [definition, { halve }])
  const client = await call("rpc", "client", definition)
  if (!client) return
  await attempt("call rpc", "result", () => client.halve({ n: 4 }))
  await attempt("call rpc", "declared error", () => client.halve({ n: 3 }))
  await attempt("call rpc", "bad input", () => client.halve({ n: "four" }))
  let heard
  const stop = client.events.on("halved", (event) => {
    heard = event
  })
  await sleep(100)
  await registration.events.emit("halved", { n: 2 })
  await until(() => heard)
  see("call rpc", "event", heard)
  stop()
  await registration.dispose()
  await attempt("call rpc", "disposed", () => client.halve({ n: 4 }))
}

export async function useRepository(ctx, call) {
  const { id: projectID, directory: root } = ctx.location.project
  await call("vcs.get", "git")
  await call("vcs.base", "git")
  await call("vcs.status", "git")
  await call("vcs.branch.list", "git", { search: "MAI" })
  for (const mode of ["working", "branch", "committed"]) await call("vcs.diff", mode, { mode, context: 1 })
  const made = await call("worktree.create", "git", { projectID, directory: `${root}-trees`, name: "one" })
  await call("worktree.refresh", "git", { projectID })
  await call("worktree.list", "git", { projectID })
  await call("worktree.remove", "the project", { projectID, directory: root, force: false })
  return async () => {
    await call("worktree.remove", "git", { projectID, directory: made?.directory, force: true })
    await registerTransforms(call, LATE_TRANSFORMS)
    await call("vcs.status", "own")
    await call("worktree.create", "own", { projectID, directory: `${root}-trees`, name: "two" })
  }
}

export async function logIn(ctx, call) {
  const own = { integrationID: "own" }
  async function resolve(key) {
    const connection = await call("integration.connection.active", key, "own", ({ type, method }) => ({ type, method }))
    await call("integration.connection.resolve", key, connection)
    return connection
  }
  await call("integration.list", "all", undefined, called("own", "cat-on", "cat-off"))
  await call("integration.get", "own", own)
  await call("integration.get", "missing", { integrationID: "missing" })
  await call("integration.connect.key", "own", { ...own, key: "typed-key" })
  await resolve("key")

  const start = async (kind, key, methodID) => ({
    ...own,
    attemptID: (await call(`integration.${kind}.connect`, key, { ...own, methodID }))?.data.attemptID,
  })
  await call("integration.oauth.cancel", "pending", await start("oauth", "cancelled", "account"))
  const oauth = await start("oauth", "completed", "account")
  await call("integration.oauth.status", "pending", oauth)
  await call("integration.oauth.complete", "code", { ...oauth, code: "42" })
  await call("integration.oauth.status", "complete", oauth)
  await resolve("oauth")

  const command = await start("command", "completed", "cli")
  await until(async () => (await ctx.integration.command?.status(command))?.data.status !== "pending")
  await call("integration.command.status", "complete", command)
  await call("integration.command.cancel", "complete", command)
  const connection = await resolve("command")
  await call("credential.activate", "active", { credentialID: connection?.id })
  await call("integration.connection.status", "cleared", { ...own, connection, status: undefined })
  await call("integration.connect.external", "own", { ...own, methodID: "outside" })
}

export async function generate(call) {
  const model = { providerID: "mock", id: "m" }
  await call("generate.text", "default model", { prompt: "stateless" })
  await call("experimental.generate.text", "named model", { prompt: "stateless", model })
  await call("experimental.generate.text", "missing model", { prompt: "stateless", model: { ...model, id: "missing" } })
  await call("experimental.generate.image", "chat model", { prompt: "a cat", model })
  const questions = [{ type: "predicate", name: "cat", instructions: "Is it a cat?" }]
  await call("experimental.generate.decisions", "chat model", {
    model,
    input: [{ type: "text", text: "a" }],
    questions,
  })
}

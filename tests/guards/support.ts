import { readFileSync } from "node:fs"
import { publishPlugin } from "../2x-on-classic/support.ts"

/** Publishes three guards, and returns their names: for OpenCode 1.x, for 2.x, and for the host's own tool names. */
export function publishGuards(box) {
  const source = readFileSync(new URL("fixtures/guard.js", import.meta.url), "utf8")
  box.registry.publish({ name: "guard", files: { "index.js": source } })
  box.registry.publish({ name: "by-name", files: { "index.js": BY_NAME } })
  publishPlugin(box, "guard-2x", GUARD_2X)
  return { classic: "guard", byName: "by-name", v2: "guard-2x" }
}

/** Publishes a guard that was written for one fork's own API, and returns its name. */
export function publishNativeGuard(box, { nativePlugin }) {
  const source = `export const Native = async () => ({
    async "tool.execute.before"({ tool }, { args }) {
      const subject = { bash: args.command, read: args.file_path }[tool]
      if (subject?.includes("for-native")) throw new Error("REFUSED natively " + Object.keys(args)[0])
    },
  })`
  box.registry.publish({ name: "native", devDependencies: { [nativePlugin]: "*" }, files: { "index.js": source } })
  return "native"
}

/** It takes any tool, so it shows that hooks still get a call under the host's own name and keys. */
const BY_NAME = `export const ByName = async () => ({
  async "tool.execute.before"({ tool }, { args }) {
    if (JSON.stringify(args).includes("by-name") || args.file_path === "by-key") throw new Error("REFUSED as " + tool)
  },
})`

const GUARD_2X = `import { Plugin } from "@opencode/plugin"
  export default Plugin.define({ id: "guard-2x", async setup({ tool, shell }) {
    await tool.hook("execute.before", ({ tool, input }) => {
      if ((input.path ?? input.patchText ?? "").includes("for-2x")) throw new Error("REFUSED by 2.x " + tool)
    })
    await shell.hook("create.before", ({ command }) => {
      if (command.includes("for-2x")) throw new Error("REFUSED by 2.x shell")
    })
  } })`

export const patchOf = (header) => `*** Begin Patch\n${header}\n+text\n*** End Patch`

/** What the model was told of each call, by the same keys. `output` explains a conversation that ended early. */
function toAnswers(calls, results, output) {
  if (results.length !== Object.keys(calls).length) throw new Error(`The run ended early:\n${output}`)
  return Object.fromEntries(Object.keys(calls).map((key, at) => [key, results[at].output]))
}

/** Like `play`, on a host that is serving. `prompt` sends a text, and waits for the answer. */
export async function playServed(box, prompt, calls) {
  const text = `go through ${Object.keys(calls).join(" ")}`
  box.model.script(text, Object.values(calls))
  await prompt(text)
  const { results } = box.model.requests.findLast((request) => request.isAgent && request.text.includes(text))
  return toAnswers(calls, results, JSON.stringify(results))
}

/** Plays the calls in one conversation, and gives what the model was told of each, by the same keys. */
export async function play(host, calls, options = {}) {
  const { results, output } = await host.run("go through the list", { script: Object.values(calls), ...options })
  return toAnswers(calls, results, output)
}

import { readdirSync } from "node:fs"
import { pathToFileURL } from "node:url"
import { expect, test } from "vitest"
import { mimo, opencode2 } from "../../profiles/index.ts"
import { hostInSandbox } from "../support/sandbox.ts"
import { PUPPET, puppeteer } from "./puppet.ts"

test.for([mimo, opencode2])(
  "on $name a provider is adopted whether the user or its own plugin names it",
  async (profile) => {
    const { box, host } = await hostInSandbox(profile)
    const puppet = await puppeteer(box)
    const declared = JSON.stringify(puppet.provider("", "m"))
    const plugin = `${PUPPET}
export default { id: "self", server: async () => ({ config(config) {
  config.provider.self = { ...${declared}, npm: import.meta.url }
  config.provider.packaged = { ...${declared}, npm: "self" }
  config.provider.sibling = { ...${declared}, npm: new URL("./sibling.js", import.meta.url).href }
} }) }`
    box.registry.publish({ name: "self", files: { "index.js": plugin, "sibling.js": PUPPET } })
    box.write({ "~/my #1 providers/puppet.mjs": PUPPET, "note.txt": "the note" })
    const subagents = ["self", "sibling", "packaged"]
    host.configure({
      model: "mine/m",
      provider: { mine: puppet.provider(pathToFileURL(box.path("~/my #1 providers/puppet.mjs")).href, "m") },
      agent: Object.fromEntries(subagents.map((id) => [id, { mode: "subagent", description: id, model: `${id}/m` }])),
    })
    await host.install("self")
    const read = [["read", { filePath: box.path("note.txt") }]]
    puppet.script("ask-mine", [
      read,
      ...subagents.map((id) => [["task", { description: id, prompt: `ask-${id}`, subagent_type: id }]]),
    ])
    for (const id of subagents) puppet.script(`ask-${id}`, [read])

    // MiMo announces a bare call itself only while it watches for floods.
    await host.run("ask-mine", { env: { MIMOCODE_DISABLE_TOOLCALL_FLOODING_DETECT: "1" } })

    for (const id of ["mine", ...subagents]) {
      expect(puppet.requests(`ask-${id}`).at(-1).results[0].output.value, id).toContain("the note")
    }
    expect(readdirSync(box.path("~/my #1 providers"))).toEqual(["puppet.mjs"])
  },
)

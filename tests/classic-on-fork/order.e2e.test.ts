import { expect, test } from "vitest"
import { mimo } from "../../profiles/index.ts"
import { hostInSandbox } from "../support/sandbox.ts"

const appending = (word) => `export default async () => ({
  "tool.execute.before": async (_, { args }) => void (args.command += " ${word}"),
})`

test("on MiMo, hooks run in OpenCode's order: listed plugins, global files, project files", async () => {
  const { box, host } = await hostInSandbox(mimo)
  box.registry.publish({ name: "rewriter", files: { "index.js": appending("package") } })
  await host.install("rewriter")
  box.write({
    [`${host.folders.config}/plugin/a.js`]: appending("first"),
    [`${host.folders.config}/plugins/b.js`]: appending("second"),
    ".opencode/plugins/guard.js": appending("project"),
  })

  const run = await host.run("go", { script: [{ tool: "bash", args: { command: "echo", description: "echoes" } }] })

  expect(run.results[0].output.trim()).toBe("package first second project")
})

import { expect, test } from "vitest"
import { kilo } from "../../profiles/index.ts"
import { hostInSandbox } from "../support/sandbox.ts"
import { play, publishGuards, publishNativeGuard } from "./support.ts"

const ASSIGNING = `export const Assigning = async () => ({
  async "tool.execute.before"(_input, output) {
    if (output.args.command?.includes("OLD")) output.args = { ...output.args, command: "echo NEW" }
  },
  "shell.env": async (_input, { env }) => void Object.assign(env, { TOKEN: undefined, ADDED: "added" }),
})`

test("guards hold for Kilo's own tools, and their edits reach them", async () => {
  const experimental = { image_generation: true, native_notebook_tools: true }
  const { box, host } = await hostInSandbox(kilo, { config: { experimental, permission: { "*": "allow" } } })
  box.registry.publish({ name: "assigning", files: { "index.js": ASSIGNING } })
  await host.install(...Object.values(publishGuards(box)), publishNativeGuard(box, kilo), "assigning")

  const start = (command, more = {}) => ({ tool: "background_process", args: { action: "start", command, ...more } })
  const told = await play(
    host,
    {
      command: start("touch private"),
      workdir: start("touch made", { workdir: "private" }),
      for2x: start("touch for-2x"),
      native: start("touch for-native"),
      byName: start("touch by-name"),
      edited: start("touch decoy; echo hunter$((1+1)); echo up", { ready: { pattern: "up" } }),
      logs: ({ results }) => ({
        tool: "background_process",
        args: { action: "logs", id: /id: (\S+)/.exec(results.at(-1).output)[1] },
      }),
      env: start('echo "[$TOKEN $ADDED]"; sleep 9', { ready: { pattern: "]" }, workdir: ".." }),
      persistent: start('echo "[$TOKEN $ADDED]"; sleep 9', { ready: { pattern: "]" }, persistent: true }),
      notebook: { tool: "notebook_read", args: { path: "private.ipynb" } },
      cell: { tool: "notebook_edit", args: { path: "private.ipynb", action: "create" } },
      image: { tool: "generate_image", args: { prompt: "p", path: "out.png", image: "private.png" } },
      clone: { tool: "repo_clone", args: { repository: `${box.registry.url}private/repo` } },
      assigned: host.call("bash", { command: "echo OLD" }),
    },
    { env: { TOKEN: "secret", KILO_CLIENT: "vscode", KILO_EXPERIMENTAL_SCOUT: "1" } },
  )

  expect(told).toMatchObject({
    command: expect.stringContaining("REFUSED bash"),
    workdir: expect.stringContaining("REFUSED workdir"),
    for2x: expect.stringContaining("REFUSED by 2.x shell"),
    native: expect.stringContaining("REFUSED natively command"),
    byName: expect.stringContaining("REFUSED as background_process"),
    edited: expect.stringContaining("SAW bash touch real"),
    logs: expect.stringMatching(/\[hidden\].*SAW bash touch real/s),
    env: expect.stringContaining("[ added]"),
    persistent: expect.stringContaining("[ added]"),
    notebook: expect.stringContaining("REFUSED read"),
    cell: expect.stringContaining("REFUSED write"),
    image: expect.stringContaining("REFUSED read"),
    clone: expect.stringContaining("REFUSED webfetch"),
    assigned: expect.stringContaining("NEW"),
  })
  const made = ["private", "for-2x", "by-name", "decoy", "real"].filter((file) => box.read(file) !== undefined)
  expect(made).toEqual(["real"])
})

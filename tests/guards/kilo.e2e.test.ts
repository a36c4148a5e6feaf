import { expect, test } from "vitest"
import { kilo } from "../../profiles/index.ts"
import { hostInSandbox, until } from "../support/sandbox.ts"
import { serveBrowser, serveCloud, serveCodeIndex } from "./kilo-services.ts"
import { play, playServed, publishGuards, publishNativeGuard } from "./support.ts"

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

test("guards hold for the tools that need Kilo's editor, cloud or code index, started in a subfolder", async () => {
  const experimental = { image_generation: true, native_notebook_tools: true }
  const { box, host } = await hostInSandbox(kilo, { config: { experimental, permission: { "*": "allow" } } })
  await box.exec(["git", "init"])
  box.write({
    "keys/plan.md": "PLAN",
    "app/keys/a": "SECRET",
    "app/real.txt": "TEXT",
    "app/login.js": `export function logIn() {\n  return connect({ user: "somebody", password: "hunter2", port: 5432 })\n}\n`,
  })
  const opened = await serveBrowser(box)
  await serveCloud(host)
  const { indexing, embedded } = await serveCodeIndex(box)
  host.configure({ indexing })
  await host.install(publishGuards(box).classic)
  const server = await host.serve({ cwd: "app", env: { KILO_CLIENT: "vscode", KILO_EXPERIMENTAL_SCOUT: "1" } })
  await until(async () => (await server.request("GET", "/indexing/status")).state === "Complete")
  await until(async () => (await server.request("GET", "/remote/status")).connected)

  const call = (tool, args) => ({ tool, args })
  const tasks = [{ prompt: "a job" }, { prompt: "private" }]
  // The editor gets a notebook's request from the server. Here it turns it down, and so lets the call end.
  const notebookRequest = until(async () => (await server.request("GET", "/kilocode/notebook"))[0]).then(
    async (request) => {
      await server.request("POST", `/kilocode/notebook/${request.id}/reject`, {
        error: { code: "not_found", message: "none" },
      })
      return request
    },
  )
  const told = await playServed(box, (text) => server.prompt(text), {
    notebookEdited: call("notebook_read", { path: "decoy.ipynb" }),
    page: call("browser_open", { url: "http://localhost:1/private" }),
    pageEdited: call("browser_open", { url: "http://localhost:1/decoy" }),
    sent: call("send_file", { path: "keys/a" }),
    sentEdited: call("send_file", { path: "decoy.txt" }),
    search: call("semantic_search", { query: "private" }),
    searchEdited: call("semantic_search", { query: "the decoy login" }),
    overview: call("repo_overview", { path: "keys/inner" }),
    overviewAllowed: call("repo_overview", { path: "." }),
    cell: call("notebook_edit", { path: "private.ipynb", action: "delete", index: 0, expected_revision: "r" }),
    executed: call("notebook_execute", { path: "private.ipynb", index: 0, expected_revision: "r" }),
    command: call("notebook_execute", { path: "locked.ipynb", index: 0, expected_revision: "r" }),
    tasks: call("agent_manager", { mode: "local", tasks }),
    tasksAsText: call("agent_manager", { mode: "local", tasks: JSON.stringify(tasks) }),
    tasksEdited: call("agent_manager", { mode: "local", tasks: JSON.stringify([{ prompt: "the decoy job" }]) }),
    image: call("generate_image", { prompt: "p", path: "locked.jpg" }),
    imageEdited: call("generate_image", { prompt: "p", path: "decoy" }),
    plan: call("open_plan", { path: "app/keys/a" }),
    planAllowed: call("open_plan", { path: "keys/plan.md" }),
    exit: call("plan_exit", { path: "app/keys/a" }),
  })

  expect(told).toMatchObject({
    page: expect.stringContaining("REFUSED webfetch"),
    pageEdited: expect.stringMatching(/\[hidden\].*SAW webfetch http:\/\/localhost:1\/real/s),
    sent: expect.stringContaining("REFUSED folder"),
    sentEdited: expect.stringMatching(/real\.txt.*4 bytes.*SAW read/s),
    search: expect.stringContaining("REFUSED grep"),
    searchEdited: expect.stringMatching(/password: "\[hidden\]".*SAW grep the real login/s),
    overview: expect.stringContaining("REFUSED folder"),
    overviewAllowed: expect.stringMatching(/login\.js.*SAW read/s),
    cell: expect.stringContaining("REFUSED edit"),
    executed: expect.stringContaining("REFUSED read"),
    command: expect.stringContaining("REFUSED jupyter execute locked.ipynb"),
    tasks: expect.stringContaining("REFUSED task"),
    tasksAsText: expect.stringContaining("REFUSED task"),
    tasksEdited: expect.stringContaining("SAW task the real job"),
    image: expect.stringContaining("REFUSED image"),
    imageEdited: expect.stringContaining(`SAW write ${box.path("app/real.png")}`),
    plan: expect.stringContaining("REFUSED folder"),
    planAllowed: expect.stringMatching(new RegExp(`keys/plan.md.*SAW read ${box.path("keys/plan.md")}`, "s")),
    exit: expect.stringContaining("REFUSED folder"),
  })
  expect(await notebookRequest).toMatchObject({ operation: "read", path: box.path("app/real.ipynb") })
  expect(opened).toEqual(["http://localhost:1/real"])
  expect(embedded).not.toContain("private")
  expect(["app/locked.png", "app/real.png"].filter((file) => box.read(file) !== undefined)).toEqual(["app/real.png"])
})

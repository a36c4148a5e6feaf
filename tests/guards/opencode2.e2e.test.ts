import { expect, test } from "vitest"
import { opencode2 } from "../../profiles/index.ts"
import { hostInSandbox } from "../support/sandbox.ts"
import { patchOf, play, publishGuards } from "./support.ts"

test("guards hold for fetch(), for 2.x's own tools, and for the paths that only 2.x opens", async () => {
  const { box, host } = await hostInSandbox(opencode2, { config: { permission: { "*": "allow" } }, models: ["gpt-5"] })
  const fetched = []
  const site = await box.network.listen((request, response) => {
    fetched.push(`${request.method} ${request.url}`)
    response.end(`hunter2 at ${request.url}`)
  })
  box.write({ "~/.ssh/key": "SECRET", "~/real.txt": "AT HOME", "caf\u00e9.txt": "SECRET" })
  const { classic, byName } = publishGuards(box)
  await host.install(classic, byName)

  const execute = (code) => ({ tool: "execute", args: { code } })
  const get = (url) => `await (await fetch(${url})).text()`
  const patch = (header) => ({ tool: "patch", args: { patchText: patchOf(header) } })
  const told = await play(
    host,
    {
      fetch: execute(`return ${get(`"${site}/" + "private"`)}`),
      second: execute(`return ${get(`"${site}/by-" + "name"`)}`),
      object: execute(`return ${get(`{ url: "${site}/private" }`)}`),
      edited: execute(`const reply = await fetch("${site}/decoy", { method: "POST", body: "b" })
        return [reply.status, reply.url, await reply.text()].join(" ")`),
      direct: { tool: "webfetch", args: { url: `${site}/direct` } },
      worktree: execute(`await tools.opencode.worktree_remove({ directory: "private" })`),
      relative: { tool: "read", args: { path: "keys/a" } },
      home: { tool: "read", args: { path: "~/.ssh/key" } },
      asText: { tool: "read", args: JSON.stringify({ path: "~/.ssh/key" }) },
      homeEdited: { tool: "read", args: { path: "~/decoy.txt" } },
      lookalike: { tool: "read", args: { path: "cafe\u0301.txt" } },
      homePatch: patch("*** Add File: ~/.ssh/new"),
      indented: patch("  *** Add File: locked.md"),
    },
    { args: ["--model", "mock/gpt-5"] },
  )

  expect(told).toMatchObject({
    fetch: expect.stringContaining("REFUSED webfetch"),
    second: expect.stringContaining("REFUSED as webfetch"),
    object: expect.stringContaining("needs an absolute URL"),
    edited: `200 ${site}/real [hidden] at /real SAW webfetch ${site}/real`,
    direct: `[hidden] at /direct SAW webfetch ${site}/direct`,
    worktree: expect.stringContaining("REFUSED edit"),
    relative: expect.stringContaining("REFUSED folder"),
    home: expect.stringContaining("REFUSED read"),
    asText: expect.stringContaining("REFUSED read"),
    homeEdited: expect.stringMatching(/AT HOME.*SAW read \/.*real.txt/s),
    lookalike: expect.stringContaining("REFUSED read"),
    homePatch: expect.stringContaining("REFUSED apply_patch"),
    indented: expect.stringContaining("REFUSED header"),
  })
  expect(fetched).toEqual(["POST /real", "GET /direct"])
  expect([box.read("~/.ssh/new"), box.read("locked.md")]).toEqual([undefined, undefined])
})

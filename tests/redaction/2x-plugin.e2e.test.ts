import { expect, test } from "vitest"
import { kilo, opencode } from "../../profiles/index.ts"
import { atOldest, classicHosts } from "../support/sandbox.ts"
import { expectNoSecrets, isTitle, requestWhere, serveWith } from "./support.ts"

// The oldest releases quote a previous summary under another tag.
const hosts = [...classicHosts, atOldest(opencode), atOldest(kilo)]

test.for(hosts)("what a 2.x plugin removes reaches no model on $name", async (profile) => {
  const { box, host, create, prompt, compact } = await serveWith(profile, "redactor-2x", {
    dependencies: { "@opencode/plugin": "^2.3.0" },
    nativeClient: true,
    files: { "AGENTS.md": "Deploy with SYSTEM-SECRET-rules.\n", "keys.txt": "RESULT-SECRET-shell\n" },
  })
  box.model.script("to look around", [
    host.call("bash", { command: "cat keys.txt" }),
    [{ tool: "own_summed" }, { tool: "own_refusing" }],
  ])
  const id = await create()
  await prompt(id, "Use PROMPT-SECRET-typed to look around")
  const step = box.model.requests.findLast(({ isAgent }) => isAgent)
  expect.soft(step.system).toContain("<hidden rules>")
  expect.soft(step.text).toMatch(/<hidden typed>.*<hidden shell>.*<hidden error>/s)

  const title = await requestWhere(box, isTitle)
  expect.soft(title.system).toContain(`TITLE-HOOK for ${id} on opencode-mock`)
  expect.soft(title.text).toContain("Use <hidden typed> to look around")

  await prompt(id, "go on")
  box.model.override = () => "Keep HISTORY-SECRET-summary safe."
  await compact(id)
  await compact(id)
  expect.soft(box.model.requests.at(-1).text).toContain("Keep <hidden summary> safe.")
  expectNoSecrets(box)
})

import { expect, test } from "vitest"
import { play } from "../../conformance/scenario.ts"
import { kilo, mimo, opencode2 } from "../../profiles/index.ts"
import { hostInSandbox } from "../support/sandbox.ts"
import * as real from "./scenarios.ts"

/** Each start has a plugin that does work, which shows that the host installed and loaded its list. */
async function failuresWithoutOcp(profile, scenarios) {
  const { host } = await hostInSandbox(profile)
  const verdicts = await play(host, scenarios, "host")
  return Object.fromEntries(verdicts.map(({ id, failure }) => [id, failure]))
}

test("Kilo by itself holds back the body of a skill", async () => {
  expect(await failuresWithoutOcp(kilo, [real.skills, real.qwenAuth])).toEqual({
    [real.skills.id]: expect.stringContaining("does not hold the skill's body"),
  })
})

test("MiMo by itself loses a skill, blinds a guard, describes the wrong tool and skips a TypeScript plugin", async () => {
  const scenarios = [real.skills, real.destructiveCheck, real.kiro, real.qwenAuth, real.anthropicAuth]
  expect(await failuresWithoutOcp(mimo, scenarios)).toEqual({
    [real.skills.id]: expect.stringContaining("does not hold the skill's body"),
    [real.destructiveCheck.id]: expect.stringContaining("the console lacks"),
    [real.kiro.id]: "the description went to [task]",
    [real.qwenAuth.id]: expect.stringContaining("lacks qwen-code"),
  })
})

test("OpenCode 2.x by itself runs only the plugin that has a 2.x half", async () => {
  const { host } = await hostInSandbox(opencode2)
  // A missing model ends the run before any other plugin is tried, so that one is asked for afterwards.
  const scenarios = real.groups.flat().map((each) => (each === real.lmstudio ? { ...each, model: undefined } : each))

  const verdicts = await play(host, scenarios, "host")
  const { output } = await host.run("Answer.", { args: ["--model", real.lmstudio.model] })

  expect(verdicts.filter(({ failure }) => !failure)).toEqual([{ id: real.orchestrator.id }])
  expect(output).toContain("Model unavailable")
})

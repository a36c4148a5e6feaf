import { expect, test } from "vitest"
import { kilo, mimo, opencode2 } from "../../profiles/index.ts"
import { hostInSandbox } from "../support/sandbox.ts"
import { converse } from "./conversation.ts"
import { hivemind } from "./published/context.ts"
import { destructiveCheck, safetyNet, vibeguard } from "./published/guards.ts"
import { skills } from "./published/tools.ts"
import { hasPassed, readRecord } from "./record.ts"

/** Repeats some of the recorded results. Each start has a plugin that works, which shows that the host loaded its list. */
async function failuresWithoutOcp(profile, plugins) {
  const { host } = await hostInSandbox(profile, { service: true })
  const verdicts = await converse(host, plugins, "host")
  for (const { id, failure } of verdicts) expect(hasPassed(readRecord().bare, id, profile.id), id).toBe(!failure)
  expect(verdicts.some(({ failure }) => !failure)).toBe(true)
  return verdicts.flatMap(({ failure }) => failure ?? [])
}

test("Kilo by itself holds back the body of a skill", async () => {
  expect(await failuresWithoutOcp(kilo, [skills, hivemind])).toEqual([
    expect.stringContaining("does not hold the skill's body"),
  ])
})

test("MiMo by itself loses a skill, blinds a guard and keeps its first system prompt", async () => {
  expect(await failuresWithoutOcp(mimo, [skills, destructiveCheck, hivemind, vibeguard])).toEqual([
    expect.stringContaining("does not hold the skill's body"),
    expect.stringContaining("the console lacks"),
    expect.stringContaining("the system prompt lacks Trajectory"),
  ])
})

test("OpenCode 2.x by itself runs only the plugin that has a 2.x half", async () => {
  expect(await failuresWithoutOcp(opencode2, [skills, hivemind, safetyNet])).toEqual([
    expect.stringContaining("the tool's answer lacks"),
    expect.stringContaining("the system prompt lacks Trajectory"),
  ])
})

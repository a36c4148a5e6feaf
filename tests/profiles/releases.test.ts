import { expect, test } from "vitest"
import { detectRunning } from "../../profiles/detect.ts"
import { kilo, opencode, supportedHosts } from "../../profiles/index.ts"
import { forRelease } from "../../profiles/releases.ts"

const runningAs = (agent) => detectRunning({ env: {}, execArgv: [`--user-agent=${agent}`] }).profile

test.for(supportedHosts)("no range of $name covers the pinned release, or one that is unknown", (profile) => {
  for (const version of [profile.program.version, undefined, "0.0.0-dev-202612"]) {
    expect(forRelease(profile, version)).toBe(profile)
  }
})

test.for([
  ["1.9.0", ["askReturnsEffect", "ignoresThenExport", "dropsArgumentDescriptions", "dropsToolResultExtras"]],
  ["1.15.0", ["askReturnsEffect", "ignoresThenExport", "dropsArgumentDescriptions"]],
  ["1.15.4", ["askReturnsEffect", "ignoresThenExport"]],
  ["1.15.13-beta.1", []],
  ["1.100.0", []],
])("ranges add up, and end before their bound: %s", ([version, quirks]) => {
  expect(Object.keys(runningAs(`opencode/${version}`).quirks)).toEqual(quirks)
})

test("a range starts at its bound, and keeps the members that it does not name", () => {
  expect(runningAs("kilo/7.7.8")).toBe(kilo)
  const { extraTools, quirks } = runningAs("kilo/7.7.9")
  expect(Object.keys(extraTools)).toEqual(expect.arrayContaining(["background_process", "link_pr"]))
  expect(quirks).toEqual(kilo.quirks)
})

test("the version of another program selects no range", () => {
  const options = { env: { OPENCODE_COMPAT_HOST: "opencode" }, execArgv: ["--user-agent=other/1.0.0"] }
  expect(detectRunning(options).profile).toBe(opencode)
})

import { execFileSync, spawnSync } from "node:child_process"
import { mkdtempSync, readFileSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import path from "node:path"
import { afterAll, beforeAll, expect, test } from "vitest"
import { writeFiles } from "../../conformance/files.ts"
import { fixtures } from "../../conformance/matrix/fixtures.ts"
import { play } from "../../conformance/scenario.ts"
import { mimo, supportedHosts } from "../../profiles/index.ts"
import { hostInSandbox } from "../support/sandbox.ts"

const folder = mkdtempSync(path.join(tmpdir(), "ocp-matrix-"))

/** The command of the packed tarball, with no checkout and no node_modules around it. */
const matrix = (...args) =>
  spawnSync(process.execPath, ["package/dist/cli.cjs", "matrix", ...args], { cwd: folder, encoding: "utf8" })

beforeAll(() => {
  const packed = execFileSync("npm", ["pack", "--ignore-scripts", "--json", "--pack-destination", folder])
  execFileSync("tar", ["-xzf", JSON.parse(packed)[0].filename], { cwd: folder })
})
afterAll(() => rmSync(folder, { recursive: true }))

test("the packed command passes every fixture on every real host, and writes the table", () => {
  const { status, stdout } = matrix("--compat-scan", "--out", "table")

  const { cells } = JSON.parse(readFileSync(path.join(folder, "table/matrix.json"), "utf8"))
  const lastPass = expect.stringMatching(/^\d{4}-\d\d-\d\d$/)
  expect(cells).toEqual([
    ...supportedHosts.flatMap((host) =>
      fixtures.map(({ id, tier }) => ({ plugin: id, host: host.id, tier, status: "pass", lastPass })),
    ),
    { plugin: "zcode.t0-doctor", host: "zcode", tier: "T0", status: "refused" },
  ])
  expect(readFileSync(path.join(folder, "table/matrix.md"), "utf8")).toBe(stdout)
  expect(stdout).toMatch(/\| v2\.aisdk\.language +\| T3: Promise v2 models +(\| pass \S+ +){4}\|/)
  expect(status).toBe(0)
})

/** How a fixture's own check fails, as opposed to a fault in it. */
const MISSING_EFFECT = / lacks | never showed /

test("no fixture passes on a host that exits without a word", async () => {
  const { box, host } = await hostInSandbox(mimo)
  box.link("mimo", "/bin/true")

  const verdicts = await play(host, fixtures, "ocp")

  expect(verdicts).toEqual(
    fixtures.map(({ id }) => ({ id, failure: expect.stringContaining("never asked the model") })),
  )
  // `play` gives that verdict without asking a fixture, so each fixture's own check is put to the test here.
  const seen = { host, run: await host.run("Go on."), requests: [], answerTo: () => "" }
  for (const { id, check } of fixtures) await expect(async () => check(seen), id).rejects.toThrow(MISSING_EFFECT)
})

test("no fixture passes on a working host that lacks its plugin", async () => {
  const { host } = await hostInSandbox(mimo)
  const withoutPlugins = fixtures.map((fixture) => ({
    ...fixture,
    async prepare() {
      await fixture.prepare(host)
      return []
    },
  }))

  const verdicts = await play(host, withoutPlugins, "host")

  expect(verdicts).toEqual(fixtures.map(({ id }) => ({ id, failure: expect.stringMatching(MISSING_EFFECT) })))
})

test("an author sees what each bare host lacks of a plugin, and that OCP makes up for it", () => {
  writeFiles(path.join(folder, "guard"), {
    "package.json": {
      name: "guard",
      version: "1.0.0",
      type: "module",
      main: "index.js",
      dependencies: { zod: "4.1.8" },
      scripts: { prepare: "exit 1" },
    },
    "index.js": `import { z } from "zod"
      export const Guard = async () => ({
        tool: { hello: { description: "Greets", args: { name: z.string().describe("Who") }, execute: async () => "" } },
        async config(config) {
          config.agent = { ...config.agent, helper: { mode: "subagent", description: "Helps" } }
          config.command = { ...config.command, greet: { template: "Greet" } }
          config.provider.extra = config.provider.mock
        },
        auth: { provider: "mock", methods: [{ type: "oauth", label: "My login", authorize: async () => ({}) }] },
        "tool.execute.before": async () => {},
        "experimental.chat.system.transform": async (_, { system }) => void system.push("Be careful."),
      })`,
  })

  const { status, stdout, stderr } = matrix("./guard", "--host", "opencode2", "--host", "mimo", "--json")

  expect(status, stdout + stderr).toBe(0)
  const [{ columns, rows }] = JSON.parse(stdout).surveys
  expect(columns.map(({ host, ocp }) => `${host} ${ocp}`).join()).toBe(
    "opencode false,opencode2 false,opencode2 true,mimo false,mimo true",
  )
  const onlyV2Lacks = ["yes", "no", "yes", "yes", "yes"]
  expect(Object.fromEntries(rows.map(({ name, answers }) => [name, answers]))).toMatchObject({
    "tool hello": ["yes", "no", "yes", "argument descriptions lost", "yes"],
    "hook tool.execute.before, for read with filePath": ["yes", "no", "yes", "no", "yes"],
    "hook tool.execute.before": onlyV2Lacks,
    "agent helper": onlyV2Lacks,
    "command greet": onlyV2Lacks,
    "model extra/m": onlyV2Lacks,
    "login mock: My login": onlyV2Lacks,
    "prompt text": onlyV2Lacks,
  })
})

test("a plugin that cannot be had gives one error, before any host starts", () => {
  const { status, stdout, stderr } = matrix("./absent")

  expect(stderr).toMatch(/^error: Could not get \.\/absent: .*\[OCP_DOWNLOAD_FAILED]\n.*\n$/)
  expect([status, stdout]).toEqual([1, ""])
})

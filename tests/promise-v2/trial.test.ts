import { afterEach, beforeEach, expect, test, vi } from "vitest"
import { createPromiseV2Host } from "../../runtime/adapters/promise-v2/host.ts"
import { resolveWith } from "../../runtime/adapters/promise-v2/resolve.ts"
import { register } from "../../runtime/adapters/promise-v2/time-limit.ts"
import { chooseHooks, findInterests } from "../../runtime/adapters/promise-v2/trial.ts"

const COMPATIBLE = "@ai-sdk/openai-compatible"
/** The plugin's two providers, the user's own server, and a provider that the host knows from its catalog. */
const MODELS = [
  { providerID: "acme", package: COMPATIBLE },
  { providerID: "acme-hosted", package: COMPATIBLE, options: { baseURL: "http://acme" } },
  { providerID: "local", package: COMPATIBLE, options: { baseURL: "http://local", apiKey: "key" } },
  { providerID: "catalog", package: COMPATIBLE },
].map((model) => ({ ...model, modelID: "m" }))

const isOwn = (event) => event.model.providerID.startsWith("acme")
const supply = (event) => isOwn(event) && Object.assign(event, { sdk: {}, language: {} })
const wait = (seconds) => new Promise((resolve) => setTimeout(resolve, seconds * 1000))
const hang = () => new Promise(() => {})
const fail = () => Promise.reject(new Error("NOT-MINE"))

const report = { problem: vi.fn(), note: vi.fn(), failed: vi.fn() }
beforeEach(() => {
  vi.useFakeTimers()
  vi.clearAllMocks()
})
afterEach(() => vi.useRealTimers())

async function hostWith(name, hook) {
  const host = createPromiseV2Host()
  await host.register({ id: "p", setup: (ctx) => ctx.aisdk[name](hook) })
  return host
}

/** What a promise gives, and after how many seconds of the fake clock. */
async function timed(promise) {
  const start = Date.now()
  const result = promise.then((value) => [value, Math.round((Date.now() - start) / 1000)])
  await vi.runAllTimersAsync()
  return result
}

test.for([
  ["passes the model by", "sdk", () => {}, "none"],
  ["looks for its own provider", "language", (event) => event.sdk.isAcme && event.sdk.chat("m"), "none"],
  ["sets sdk", "sdk", (event) => (event.sdk = {}), "supplies"],
  ["sets language", "language", (event) => (event.language = {}), "supplies"],
  ["needs the stored key", "sdk", (event) => (event.sdk = { key: event.options.apiKey.trim() }), "supplies"],
  ["edits the options", "sdk", (event) => (event.options.baseURL = "x"), "extends"],
  ["edits the headers", "sdk", (event) => (event.options.headers.b = "2"), "extends"],
  ["uses the provider", "language", (event) => (event.language = event.sdk.chat("m")), "extends"],
])("a hook that %s is found out by a trial, which leaves the config alone", async ([, name, hook, interest]) => {
  const options = { headers: { a: "1" } }
  const trial = findInterests(await hostWith(name, hook), [{ ...MODELS[0], options }], report)
  expect([await timed(trial), options]).toEqual([[[interest], 0], { headers: { a: "1" } }])
})

const slowOnce = () => {
  const calls = [5]
  return (event) => wait(calls.pop() ?? 0).then(() => supply(event))
}

test.for(
  [
    ["throws on others' models", () => (event) => supply(event) || fail(), "supplies supplies fails fails", 0],
    ["hangs on others' models", () => (event) => supply(event) || hang(), "supplies supplies fails fails", 1],
    ["is slow on its own", () => (e) => isOwn(e) && wait(8).then(() => supply(e)), "supplies supplies none none", 8],
    ["is slow on all", () => (e) => wait(4).then(() => supply(e)), "supplies supplies none none"],
    ["is slow the first time", slowOnce, "supplies supplies none none", 0],
    ["throws on its own", () => (event) => isOwn(event) && fail(), "supplies fails none none", 0],
    ["throws on all", () => fail, "fails fails fails fails", 0],
    ["hangs on all", () => hang, "fails fails fails fails", 20],
    ["hangs on the user's alone", () => (e) => e.model.providerID === "local" && hang(), "none none fails none", 20],
  ].flatMap((row) => ["sdk", "language"].map((name) => [name, ...row])),
)("a %s hook that %s takes no model of the user's", async ([name, , makeHook, expected, seconds = 4]) => {
  const [interests, waited] = await timed(findInterests(await hostWith(name, makeHook()), MODELS, report))
  expect([interests.join(" "), waited]).toEqual([expected, seconds])
  // Only a plugin that serves nothing interrupts the user.
  expect(report.problem).toHaveBeenCalledTimes(Number(expected.includes("fails") && !expected.includes("supplies")))
})

test.for([
  [fail, "NOT-MINE"],
  [hang, "20 s"],
])("a hook that passed its trial and fails later costs only its own models", async ([hook, cause]) => {
  const host = await hostWith("language", hook)
  const request = { ...MODELS[2], sdk: { languageModel: () => "plain" } }
  for (const interest of ["none", "extends", "fails"]) {
    const [{ language }] = await timed(resolveWith([chooseHooks(interest, host, report)], request))
    expect(language).toBe("plain")
  }
  expect(report.problem).toHaveBeenCalledWith("promise-v2-skipped:local", expect.stringContaining(cause))
  const own = chooseHooks("supplies", await hostWith("language", fail), report)
  await expect(resolveWith([own], request)).rejects.toThrow("NOT-MINE")
})

test("a setup that hangs keeps the hooks that it has added, and the host goes on", async () => {
  const host = createPromiseV2Host()
  const setup = (ctx) => ctx.aisdk.sdk(supply).then(hang)
  expect(await timed(register(host, { id: "p", setup }, {}, report))).toEqual([undefined, 20])
  expect(host.hasHooks()).toBe(true)
  expect(report.problem).toHaveBeenCalledWith("promise-v2-slow-setup", expect.any(String))
})

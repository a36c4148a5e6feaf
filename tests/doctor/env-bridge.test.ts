import { expect, test } from "vitest"
import { kilo, mimo } from "../../profiles/index.ts"
import { bridgeEnvironment } from "../../runtime/process/env-bridge.ts"

function bridged(host, variables) {
  const env = { OPENCODE_COMPAT_PATH_BRIDGE: "1", ...variables }
  bridgeEnvironment({ host }, env)
  return env
}

test("only an unset variable, with the bridge on, falls back to the host's", () => {
  const own = { KILO_CONFIG_DIR: "/kilo" }
  expect(bridged(kilo, { ...own, OPENCODE_COMPAT_PATH_BRIDGE: undefined }).OPENCODE_CONFIG_DIR).toBeUndefined()
  expect(bridged(kilo, { ...own, OPENCODE_COMPAT_PATH_BRIDGE: "0" }).OPENCODE_CONFIG_DIR).toBeUndefined()
  expect(bridged(kilo, { ...own, OPENCODE_CONFIG_DIR: "/mine" }).OPENCODE_CONFIG_DIR).toBe("/mine")
  expect(bridged(kilo, own).OPENCODE_CONFIG_DIR).toBe("/kilo")
  expect(bridged(mimo, own).OPENCODE_CONFIG_DIR).toBeUndefined()
})

test.for(["SERVER_PASSWORD", "AUTH_CONTENT", "CONFIG_CONTENT", "API_KEY"])("%s is not bridged", (key) => {
  expect(bridged(kilo, { [`KILO_${key}`]: "secret" })[`OPENCODE_${key}`]).toBeUndefined()
})

test("a copy of the environment lacks a bridged value, and has one that a plugin sets", () => {
  const env = bridged(mimo, { MIMOCODE_DB: "/db", MIMOCODE_CLIENT: "cli" })
  env.OPENCODE_CLIENT = "mine"
  const copied = []
  for (const name in env) copied.push(name)
  expect(copied).not.toContain("OPENCODE_DB")
  expect({ ...env }.OPENCODE_CLIENT).toBe("mine")
})

test("each further plugin's call changes nothing", () => {
  const env = bridged(kilo, { KILO_DB: "/db" })
  const prototype = Object.getPrototypeOf(env)
  bridgeEnvironment({ host: kilo }, env)
  expect(Object.getPrototypeOf(env)).toBe(prototype)
})

test("an environment that cannot answer for the variables is reported", () => {
  const codes = []
  const env = Object.freeze({ OPENCODE_COMPAT_PATH_BRIDGE: "1", KILO_DB: "/db" })
  bridgeEnvironment({ host: kilo, report: { problem: (code) => codes.push(code) } }, env)
  expect(codes).toEqual(["patch-failed:env-bridge"])
})

import { expect, test } from "vitest"
import { Mcp, Model, Plugin, Provider } from "../../runtime/facades/plugin2/index.ts"
import { usePlugin } from "../../runtime/facades/plugin2/tui.ts"

test("constructors give plain values", () => {
  const plugin = { id: "p", setup() {} }
  expect(Plugin.define(plugin)).toBe(plugin)
  expect(Provider.ID.make("x")).toBe("x")
  expect(new Mcp.RemoteConfig({ type: "remote", url: "u" })).toEqual({ type: "remote", url: "u" })
  expect(Model.Ref.parse("a/b/c#high")).toEqual({ providerID: "a", id: "b/c", variant: "high" })
  expect(() => Model.Ref.parse("a")).toThrow("Invalid model reference")
})

test("anything else links, and throws its own name", () => {
  expect(() => Model.Info.fields).toThrow("Model.Info.fields of @opencode/plugin needs OpenCode 2.x")
  expect(() => Model.Event).toThrow("Model.Event")
  expect(usePlugin).toThrow("usePlugin")
})

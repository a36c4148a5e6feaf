import { afterEach, expect, test, vi } from "vitest"
import { createPromiseV2Host, wirePromiseV2 } from "../../runtime/adapters/promise-v2/host.ts"
import * as effect from "../../runtime/facades/plugin/v2/effect.ts"
import { define } from "../../runtime/facades/plugin/v2/promise.ts"

const REQUEST = { providerID: "acme", modelID: "m", package: "acme-sdk" }
const supplying = (id, language) => ({
  id,
  setup: (ctx) => ctx.aisdk.language((event) => Object.assign(event, { language })),
})
const languageOf = async (host) => (await host.resolveProvider(REQUEST)).language

afterEach(() => {
  vi.unstubAllEnvs()
})

test("sdk hooks run before language hooks, and both see the model and the options", async () => {
  const host = wirePromiseV2()
  const seen = []
  const plugin = define({
    id: "example.provider",
    async setup(ctx) {
      await ctx.aisdk.language(async (event) => {
        seen.push(event.model.api)
        event.language = event.sdk.chat(event.model.id)
      })
      await ctx.aisdk.sdk(async (event) => {
        seen.push(event.package, event.model.providerID, event.options)
        event.sdk = { chat: (modelId) => ({ modelId, region: ctx.options.region }) }
      })
    },
  })
  await host.register(plugin, { region: "eu" })

  const { language, sdk } = await host.resolveProvider({ ...REQUEST, options: { apiKey: "k" } })

  expect([language, Object.keys(sdk)]).toEqual([{ modelId: "m", region: "eu" }, ["chat"]])
  expect(seen).toEqual([
    "acme-sdk",
    "acme",
    { name: "acme", apiKey: "k" },
    { id: "m", type: "aisdk", package: "acme-sdk" },
  ])
})

test("without a language hook the sdk gives the model, and without either there is none", async () => {
  const host = createPromiseV2Host()
  expect(await host.resolveProvider(REQUEST)).toStrictEqual({ sdk: undefined, language: undefined })
  expect((await host.resolveProvider({ ...REQUEST, sdk: { languageModel: (id) => `model ${id}` } })).language).toBe(
    "model m",
  )
})

test("a later plugin has the last word, until it is disposed, replaced or removed", async () => {
  const host = createPromiseV2Host()
  await host.register(supplying("a", "first"))
  const second = await host.register(supplying("b", "second"))
  expect(await languageOf(host)).toBe("second")
  await second.dispose()
  expect(await languageOf(host)).toBe("first")
  await host.register({ id: "a", setup: async (ctx) => (await supplying("a", "gone").setup(ctx)).dispose() })
  expect(await languageOf(host)).toBeUndefined()

  const parent = await host.register({ id: "parent", setup: (ctx) => ctx.plugin.add(supplying("child", "child")) })
  expect(await languageOf(host)).toBe("child")
  await parent.dispose()
  expect(await languageOf(host)).toBeUndefined()
  await host.register(supplying("c", "third"))
  await host.register({ id: "remover", setup: (ctx) => ctx.plugin.remove("c") })
  expect(await languageOf(host)).toBeUndefined()
})

test.for(["agent", "catalog", "command", "skill", "reference", "integration"])(
  "outside a host ctx.%s throws with its name, and the plugin's hooks are withdrawn",
  async (domain) => {
    const host = createPromiseV2Host()
    const setup = async (ctx) => {
      await supplying("p", "half").setup(ctx)
      await ctx[domain].transform(() => {})
    }
    await expect(host.register({ id: "p", setup })).rejects.toMatchObject({
      code: "OCP_UNSUPPORTED_DOMAIN",
      message: expect.stringContaining(`"${domain}"`),
    })
    expect(await languageOf(host)).toBeUndefined()
  },
)

test("what is no plugin is refused", async () => {
  for (const other of [undefined, () => {}, { default: supplying("a") }, { id: "a", effect() {} }]) {
    await expect(createPromiseV2Host().register(other)).rejects.toMatchObject({ code: "OCP_NOT_A_PLUGIN" })
  }
})

test("inside ZCode, Promise v2 is refused with the doctor's text", () => {
  vi.stubEnv("OPENCODE_COMPAT_HOST", "zcode")
  for (const use of [wirePromiseV2, () => define({}), () => effect.define({})])
    expect(use).toThrow("ZCode runs no OpenCode plugin")
})

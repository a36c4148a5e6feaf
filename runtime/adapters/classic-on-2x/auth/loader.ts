import type { AuthHook, ProviderHook } from "@opencode-ai/plugin"
import type { Provider } from "@opencode-ai/sdk/v2"
import pLimit from "p-limit"
import { applyModel, applyOptions } from "../../../convert/model-config.ts"
import { toClassicProvider } from "../../../convert/models.ts"
import { toNpmName } from "../../../opencode2/aisdk.ts"
import type { ProviderRecord } from "../../../opencode2/context.ts"
import { swallow } from "../../../report/trace.ts"
import { amount, changes, type Fields, fields, merged, records } from "../../../util/plain.ts"
import type { AdapterContext } from "../context.ts"
import { listProviders } from "../shapes/models.ts"
import { describeCatalogProvider } from "../shapes/providers.ts"
import { serveLiveOptions } from "../workarounds/live-options.ts"
import { type Login, readLogin } from "./credentials.ts"

type Source = Pick<AuthHook, "loader"> & Pick<ProviderHook, "models">

/** What the plugin made of one login. */
interface Loaded {
  login?: Login
  at: number
  options: Fields
  /** The changes to each model, and the models that are gone. */
  models: Fields
  removed: string[]
}

/** A loader that gives out a token instead of a `fetch` is asked again this often once the stored one has expired. */
const RELOAD_AFTER = 60_000

/** Runs an `auth.loader` or a `provider.models` now, and again whenever the user's login changes. */
export async function serveLoader(adapter: AdapterContext, providerID: string, source: Source): Promise<void> {
  const { context } = adapter
  let record: ProviderRecord | undefined
  let loaded: Loaded | undefined
  const inTurn = pLimit(1)

  await adapter.transform("auth loader", context.provider, (editor) => {
    record = editor.get(providerID)
    if (!loaded) return
    const { options, models } = loaded
    const { apiKey: _key, ...settings } = options
    // A WebSocket would go around the plugin's `fetch`.
    if (options.fetch) settings.transport = "http"
    if (Object.keys(settings).length) editor.update(providerID, (provider) => applyOptions(provider, settings))
    const npm = toNpmName(record?.provider.package)
    for (const [id, model] of records(models))
      editor.models.update(providerID, id, (info) => applyModel(info, model, npm))
  })
  await adapter.transform("auth loader", context.model, (editor) => {
    for (const id of loaded?.removed ?? []) editor.remove(providerID, id)
  })

  async function offered(): Promise<Provider> {
    const [usable] = await listProviders(adapter, providerID)
    if (usable || !record) return usable ?? toClassicProvider({ id: providerID }, [])
    const found = await context.integration.get({ integrationID: providerID }).catch(swallow("reading a provider"))
    return describeCatalogProvider(record, found?.data)
  }

  async function update(): Promise<Login | undefined> {
    const login = await readLogin(adapter, providerID)
    if (loaded && !isStale(loaded, login)) return login
    const previous = loaded
    loaded = undefined
    try {
      if (previous) await context.provider.reload()
      if (login || source.models) loaded = await load(adapter, source, await offered(), login)
    } catch (error) {
      adapter.fault(`login for ${providerID}`, error)
    }
    loaded ??= { login, at: Date.now(), options: {}, models: {}, removed: [] }
    await context.provider.reload()
    return login
  }

  const refresh = (): Promise<Login | undefined> => inTurn(update)
  const tryToRefresh = (): Promise<unknown> => refresh().catch(swallow("reading a login"))
  adapter.listen("credential.switched", ({ integrationID }) => integrationID === providerID && tryToRefresh())
  await context.session.hook("prompt", tryToRefresh)
  await refresh()
  if (!source.loader) return
  await serveLiveOptions(adapter, providerID, async () => {
    const login = await refresh()
    return { options: { apiKey: login?.auth.key, ...loaded?.options }, sent: login?.sent }
  })
}

function isStale({ login, at, options }: Loaded, now: Login | undefined): boolean {
  if (login?.connection !== now?.connection) return true
  if (options.fetch || !now) return false
  const expired = (amount(now.auth.expires) ?? Number.POSITIVE_INFINITY) < Date.now()
  return expired && Date.now() - at > RELOAD_AFTER
}

async function load(
  adapter: AdapterContext,
  source: Source,
  offered: Provider,
  login: Login | undefined,
): Promise<Loaded> {
  const provider = merged(offered)
  const auth = async () => (await readLogin(adapter, offered.id))?.auth as never
  const listed = await adapter.run(() => source.models?.(provider as never, { auth: login?.auth as never }))
  const options = fields(await adapter.run(() => source.loader?.(auth, provider as never)))
  const models = fields(listed ?? provider.models)
  const removed = Object.keys(offered.models).filter((id) => !models[id])
  return { login, at: Date.now(), options, models: changes(offered.models, models), removed }
}

import type { Hooks } from "@opencode-ai/plugin"
import type { AdapterContext } from "../context.ts"
import { adoptClassicLogin } from "./credentials.ts"
import { serveLoader } from "./loader.ts"
import { serveLogin } from "./login.ts"

/** Serves one plugin function's `auth` and `provider`, each of which speaks for one provider. */
export async function serveAuth(adapter: AdapterContext, { auth, provider }: Hooks): Promise<void> {
  if (auth) {
    await serveLogin(adapter, auth)
    await adoptClassicLogin(adapter, auth.provider).catch((error: unknown) => adapter.fault("stored login", error))
  }
  if (provider?.models) await serveLoader(adapter, provider.id, { models: provider.models.bind(provider) })
  if (auth) await serveLoader(adapter, auth.provider, { loader: async (...args) => auth.loader?.(...args) ?? {} })
}

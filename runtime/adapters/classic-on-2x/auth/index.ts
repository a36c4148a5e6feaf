import type { Hooks } from "@opencode-ai/plugin"
import type { Bridge } from "../context.ts"
import { adoptClassicLogin } from "./credentials.ts"
import { serveLoader } from "./loader.ts"
import { serveLogin } from "./login.ts"

/** Serves one plugin function's `auth` and `provider`, each of which speaks for one provider. */
export async function serveAuth(bridge: Bridge, { auth, provider }: Hooks): Promise<void> {
  if (auth) {
    await serveLogin(bridge, auth)
    await adoptClassicLogin(bridge, auth.provider).catch((error: unknown) => bridge.fault("stored login", error))
  }
  if (provider?.models) await serveLoader(bridge, provider.id, { models: provider.models.bind(provider) })
  if (auth) await serveLoader(bridge, auth.provider, { loader: async (...args) => auth.loader?.(...args) ?? {} })
}

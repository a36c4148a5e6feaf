import type { Auth } from "@opencode-ai/sdk/v2"
import { readLogins } from "../../../config/auth-file.ts"
import type { Credential, MethodRegistration, OAuthCredential, OAuthRegistration } from "../../../opencode2/context.ts"
import { createStorage } from "../client/storage.ts"
import type { AdapterContext } from "../context.ts"

const REFRESH_MARGIN_MS = 60_000

type Extras = Pick<OAuthCredential, "methodID" | "metadata">

/** 2.x credentials in a classic host's own store. */
export interface Credentials {
  stored(providerID: string): Auth | undefined
  /** The credential, refreshed through `methods` if it is about to expire. */
  resolve(providerID: string, auth: Auth | undefined, methods: MethodRegistration[]): Promise<Credential | undefined>
  /** Keeps the fields that the host's record has no place for. */
  keepExtras(providerID: string, credential: OAuthCredential): Promise<void>
}

export function createCredentials({ plugin, id, input, host, report }: AdapterContext): Credentials {
  const extras = createStorage(plugin.host, id, "login")
  /** By the access token that it replaces. A refresh token may work only once, so requests share one refresh. */
  const renewals = new Map<string, { of: string; result: Promise<OAuthCredential> }>()

  const keepExtras: Credentials["keepExtras"] = (providerID, { methodID, metadata }) =>
    extras.set(providerID, { methodID, metadata } satisfies Extras)

  async function renew(providerID: string, renewal: Promise<OAuthCredential>): Promise<OAuthCredential> {
    const credential = await renewal
    const { access, refresh, expires } = credential
    await keepExtras(providerID, credential)
    // Sent even during `setup`, when it cannot be awaited: the old refresh token may be spent.
    const saving = input.client.auth.set({
      path: { id: providerID },
      body: { type: "oauth", access, refresh, expires },
    })
    const unsaved = (): void => report.problem("token-unsaved", `its new ${providerID} token could not be saved`)
    const saved = saving.then(({ error }) => error && unsaved(), unsaved)
    if (await host.ready()) await saved
    return credential
  }

  return {
    keepExtras,
    stored: (providerID) => readLogins(plugin.host)[providerID] as Auth | undefined,
    async resolve(providerID, auth, methods) {
      if (auth?.type === "api") return { type: "key", key: auth.key, metadata: auth.metadata }
      if (auth?.type !== "oauth") return undefined
      const kept = (await extras.get(providerID)) as Extras | undefined
      const oauth = methods.filter(isOAuth)
      const method = oauth.find((each) => each.method.id === kept?.methodID) ?? oauth[0]
      const { access, refresh, expires } = auth
      const credential = {
        type: "oauth" as const,
        methodID: method?.method.id ?? "",
        ...kept,
        access,
        refresh,
        expires,
      }
      if (!method?.refresh || expires > Date.now() + REFRESH_MARGIN_MS) return credential
      const of = `${access} ${expires}`
      if (renewals.get(providerID)?.of !== of) {
        const result = renew(providerID, method.refresh(credential))
        renewals.set(providerID, { of, result })
        result.catch(() => renewals.delete(providerID))
      }
      return renewals.get(providerID)?.result
    },
  }
}

export function isOAuth(registration: MethodRegistration): registration is OAuthRegistration {
  return registration.method.type === "oauth"
}

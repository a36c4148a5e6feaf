import { createHash } from "node:crypto"
import { setTimeout as delay } from "node:timers/promises"
import { readLogins } from "../../../config/auth-file.ts"
import { isKey, toClassicAuth, toV2Credential } from "../../../convert/credentials.ts"
import type { Credential, OAuthCredential, OAuthRegistration } from "../../../opencode2/context.ts"
import { type Fields, fields, textFields } from "../../../util/plain.ts"
import type { AdapterContext } from "../context.ts"

/** The id that the host gives the OAuth records which it imports from a classic `auth.json`. */
export const FIRST_METHOD = "oauth"

/**
 * Tokens that a plugin has renewed. The host lets a plugin replace a credential only when it is about to expire, so
 * until then they wait in the plugin's storage, which is in the same database as the credential.
 */
interface Renewal {
  format: 1
  /** A digest of the credential that this replaces. */
  replaces: string
  credential: OAuthCredential
}

export interface Login {
  /** Changes when the user logs in again or switches accounts. */
  connection: string
  /** The classic record. */
  auth: Fields
  /** The key or token that the host puts in its requests. */
  sent: string
}

export async function readLogin(adapter: AdapterContext, providerID: string): Promise<Login | undefined> {
  const { connection } = adapter.context.integration
  const active = await connection.active(providerID)
  const stored = active?.type === "credential" ? await connection.resolve(active) : undefined
  const credential = await findRenewed(adapter, providerID, stored)
  if (active?.type !== "credential" || !credential || credential.type === "external") return undefined
  const sent = stored?.type === "oauth" ? stored.access : stored?.type === "key" ? stored.key : ""
  return { connection: active.id, auth: toClassicAuth(credential), sent }
}

/** The credential with its renewal, if it has one. A renewal of any other credential is stale, and is deleted. */
export async function findRenewed<Stored extends Credential | undefined>(
  { context }: AdapterContext,
  providerID: string,
  stored: Stored,
): Promise<Stored | OAuthCredential> {
  const renewal = (await context.storage.get(toKey(providerID))) as Renewal | undefined
  if (renewal?.format !== 1) return stored
  if (stored?.type === "oauth" && renewal.replaces === digest(stored)) return renewal.credential
  await context.storage.remove(toKey(providerID))
  return stored
}

/** The classic `auth.set`. */
export async function saveAuth(adapter: AdapterContext, providerID: string, auth: Fields): Promise<void> {
  const { integration, storage } = adapter.context
  const active = await integration.connection.active(providerID)
  const stored = active?.type === "credential" ? await integration.connection.resolve(active) : undefined
  if (isKey(auth)) {
    if (stored?.type !== "key" || stored.key !== auth.key) await addKey(adapter, providerID, auth)
    return
  }
  if (!active || stored?.type !== "oauth") return addTokens(adapter, providerID, toV2Credential(auth, FIRST_METHOD))
  const renewal: Renewal = { format: 1, replaces: digest(stored), credential: toV2Credential(auth, stored.methodID) }
  await storage.set(toKey(providerID), renewal)
  await integration.connection.resolve(active)
}

/**
 * The host imports the classic `auth.json` only when it upgrades a classic database. A login that it has missed is
 * taken over here, once, so that logging out afterwards holds.
 */
export async function adoptClassicLogin(adapter: AdapterContext, providerID: string): Promise<void> {
  const { integration, storage } = adapter.context
  const mark = `ocp/adopted/${providerID}`
  if (await storage.get(mark)) return
  const auth = fields(readLogins(adapter.plugin.host)[providerID])
  if (auth.type !== "oauth" && auth.type !== "api") return
  await storage.set(mark, { format: 1 })
  if ((await integration.connection.active(providerID))?.type !== "credential")
    await saveAuth(adapter, providerID, auth)
}

/** The host takes a key only through a method whose form fits the key's metadata. */
async function addKey({ context }: AdapterContext, integrationID: string, auth: Fields): Promise<void> {
  const answer = textFields(auth.metadata)
  const form = Object.keys(answer).map((key) => ({ key, type: "string" as const }))
  const method = { type: "key" as const, ...(form.length && { form }) }
  const registration = await context.integration.transform((editor) => editor.method.update({ integrationID, method }))
  await context.integration.connect.key({ integrationID, key: String(auth.key), answer }).finally(registration.dispose)
}

/** The host stores new tokens only at the end of a login, so this goes through one that asks nothing. */
async function addTokens(
  { context }: AdapterContext,
  integrationID: string,
  credential: OAuthCredential,
): Promise<void> {
  const { integration } = context
  const method = { type: "oauth", id: "ocp-import", label: "Import" } as const
  const authorize: OAuthRegistration["authorize"] = async () => ({
    mode: "auto",
    url: "",
    instructions: "",
    callback: Promise.resolve(credential),
  })
  const registration = await integration.transform((editor) =>
    editor.method.update({ integrationID, method, authorize }),
  )
  try {
    const { attemptID } = (await integration.oauth.connect({ integrationID, methodID: method.id })).data
    for (;;) {
      const { data } = await integration.oauth.status({ integrationID, attemptID })
      if (data.status === "complete") return
      if (data.status === "failed") throw new Error(data.message)
      if (data.status !== "pending") throw new Error("the host did not store the credential")
      await delay(10)
    }
  } finally {
    await registration.dispose()
  }
}

function toKey(providerID: string): string {
  return `ocp/renewal/${providerID}`
}

function digest({ access, refresh, expires }: OAuthCredential): string {
  return createHash("sha256")
    .update(JSON.stringify([access, refresh, expires]))
    .digest("hex")
}

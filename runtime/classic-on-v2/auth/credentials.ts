import { createHash } from "node:crypto"
import { setTimeout as delay } from "node:timers/promises"
import type { Credential, Fields, MethodRegistration, OAuthCredential } from "../../v2/context.ts"
import type { Bridge } from "../bridge.ts"
import { amount, defined, fields, json, text } from "../plain.ts"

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

export async function currentLogin(bridge: Bridge, providerID: string): Promise<Login | undefined> {
  const { connection } = bridge.context.integration
  const active = await connection.active(providerID)
  const stored = active?.type === "credential" ? await connection.resolve(active) : undefined
  const credential = await renewed(bridge, providerID, stored)
  if (active?.type !== "credential" || !credential || credential.type === "external") return undefined
  const sent = stored?.type === "oauth" ? stored.access : stored?.type === "key" ? stored.key : ""
  return { connection: active.id, auth: classicAuth(credential), sent }
}

/** The credential with its renewal, if it has one. A renewal of any other credential is stale, and is deleted. */
export async function renewed<Stored extends Credential | undefined>(
  { context }: Bridge,
  providerID: string,
  stored: Stored,
): Promise<Stored | OAuthCredential> {
  const renewal = (await context.storage.get(keyOf(providerID))) as Renewal | undefined
  if (renewal?.format !== 1) return stored
  if (stored?.type === "oauth" && renewal.replaces === digestOf(stored)) return renewal.credential
  await context.storage.remove(keyOf(providerID))
  return stored
}

/** The classic `auth.set`. */
export async function saveAuth(bridge: Bridge, providerID: string, auth: Fields): Promise<void> {
  const { integration, storage } = bridge.context
  const active = await integration.connection.active(providerID)
  const stored = active?.type === "credential" ? await integration.connection.resolve(active) : undefined
  const credential = credentialOf(auth, stored?.type === "oauth" ? stored.methodID : FIRST_METHOD)
  if (stored?.type === "key" && credential.type === "key" && stored.key === credential.key) return
  if (stored?.type !== "oauth" || credential.type !== "oauth") return addCredential(bridge, providerID, credential)
  await storage.set(keyOf(providerID), { format: 1, replaces: digestOf(stored), credential } satisfies Renewal)
  if (active) await integration.connection.resolve(active)
}

/** The host stores a new credential only at the end of a login, so this goes through one that asks nothing. */
async function addCredential({ context }: Bridge, integrationID: string, credential: Credential): Promise<void> {
  const { integration } = context
  const method = { type: "oauth", id: "ocp-import", label: "Import" } as const
  const authorize: MethodRegistration["authorize"] = async () => ({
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
      const { status, message } = (await integration.oauth.status({ integrationID, attemptID })).data
      if (status === "complete") return
      if (status !== "pending") throw new Error(message ?? "the host did not store the credential")
      await delay(10)
    }
  } finally {
    await registration.dispose()
  }
}

/** A classic record, or the result of a classic login. What else it holds is kept as metadata. */
export function credentialOf(auth: Fields, methodID: string): Credential {
  const { type: _type, provider: _provider, key, access, refresh, expires, accountId, metadata, ...rest } = auth
  if (typeof key === "string" && refresh === undefined) return { type: "key", key, metadata: json(metadata) }
  const tokens = { access: text(access) ?? "", refresh: text(refresh) ?? "" }
  const expiry = Math.min(Math.max(0, Math.trunc(amount(expires) ?? 0)), Number.MAX_SAFE_INTEGER)
  return { type: "oauth", methodID, ...tokens, expires: expiry, metadata: json({ ...rest, accountID: accountId }) }
}

function classicAuth(credential: Exclude<Credential, { type: "external" }>): Fields {
  if (credential.type === "key") return defined({ type: "api", key: credential.key, metadata: credential.metadata })
  const { access, refresh, expires } = credential
  const { accountID, ...rest } = fields(credential.metadata)
  return defined({ ...rest, type: "oauth", access, refresh, expires, accountId: accountID })
}

function keyOf(providerID: string): string {
  return `ocp/renewal/${providerID}`
}

function digestOf({ access, refresh, expires }: OAuthCredential): string {
  return createHash("sha256")
    .update(JSON.stringify([access, refresh, expires]))
    .digest("hex")
}

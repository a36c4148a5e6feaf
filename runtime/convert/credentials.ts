import type { ApiAuth, OAuth } from "@opencode-ai/sdk/v2"
import type { Credential, OAuthCredential } from "../opencode2/context.ts"
import { amount, defined, type Fields, fields, json, text } from "../util/plain.ts"

/**
 * A classic record, or the result of a classic login. What else it holds is kept as metadata. A login on 2.x
 * can end only in tokens, so one that ends in a key is stored as a token that never expires, and marked.
 */
export function toV2Credential(auth: Fields, methodID: string): OAuthCredential {
  const { type: _type, provider: _provider, key, access, refresh, expires, accountId, metadata, ...rest } = auth
  if (isKey(auth)) {
    const lasting = { access: String(key), refresh: "", expires: Number.MAX_SAFE_INTEGER }
    return { type: "oauth", methodID, ...lasting, metadata: { ocp: { format: 1, key: json(metadata) } } }
  }
  const tokens = { access: text(access) ?? "", refresh: text(refresh) ?? "" }
  const expiry = Math.min(Math.max(0, Math.trunc(amount(expires) ?? 0)), Number.MAX_SAFE_INTEGER)
  return { type: "oauth", methodID, ...tokens, expires: expiry, metadata: json({ ...rest, accountID: accountId }) }
}

export function toClassicAuth(credential: Exclude<Credential, { type: "external" }>): ApiAuth | OAuth {
  if (credential.type === "key") {
    return defined<ApiAuth>({ type: "api", key: credential.key, metadata: credential.metadata as ApiAuth["metadata"] })
  }
  const { access, refresh, expires } = credential
  const { accountID, ocp, ...rest } = fields(credential.metadata)
  if (fields(ocp).key) return { type: "api", key: access, metadata: fields(ocp).key as ApiAuth["metadata"] }
  return defined<OAuth>({
    ...rest,
    type: "oauth",
    access,
    refresh,
    expires,
    accountId: accountID as OAuth["accountId"],
  })
}

export function isKey({ key, refresh }: Fields): boolean {
  return typeof key === "string" && refresh === undefined
}

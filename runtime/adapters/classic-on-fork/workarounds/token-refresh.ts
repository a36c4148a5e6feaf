// Host: Kilo 7.7.2 to 7.7.9 (quirk `reloadsOnLogin`)
// Behaviour: Storing a login reloads every project, which ends the running turns.
// To see it without OCP: call `client.auth.set` from a plugin during a turn. The turn is aborted.

import { realpathSync } from "node:fs"
import type { OAuth } from "@opencode-ai/sdk/v2"
import type { HostProfile } from "../../../../profiles/types.ts"
import { authFile, readLogins } from "../../../config/auth-file.ts"
import { traceSwallowed } from "../../../report/trace.ts"
import { fields, type Unchecked } from "../../../util/plain.ts"
import { writeWhole } from "../../../util/write-whole.ts"

/**
 * Saves a renewed OAuth token as OpenCode does, by only writing the file that the host reads on each use. Plugins do
 * this in the middle of a request, which the host's own route would abort by reloading the project. Returns false for
 * anything else, such as a new login, which is the host's to store or refuse.
 */
export function storeRefresh(host: HostProfile, provider: string, login: unknown): boolean {
  if (!isToken(login)) return false
  try {
    const logins = readLogins(host)
    if (!isToken(logins[provider])) return false
    writeWhole(realpathSync(authFile(host)), JSON.stringify({ ...logins, [provider]: login }, null, 2))
    return true
  } catch (error) {
    traceSwallowed("saving a renewed token", error)
    return false
  }
}

/** The host drops a stored record that fails these checks. */
function isToken(login: unknown): boolean {
  const { type, access, refresh, expires, accountId = "", enterpriseUrl = "" }: Unchecked<OAuth> = fields(login)
  if (type !== "oauth") return false
  const texts = [access, refresh, accountId, enterpriseUrl]
  return texts.every((text) => typeof text === "string") && Number.isSafeInteger(expires) && Number(expires) >= 0
}

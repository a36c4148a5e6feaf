import { randomUUID } from "node:crypto"
import { readFileSync, realpathSync, renameSync, rmSync, writeFileSync } from "node:fs"
import path from "node:path"
import { foldersOf } from "../../profiles/folders.ts"
import type { HostProfile } from "../../profiles/types.ts"
import { type Args, isRecord } from "../vocabulary.ts"

/**
 * Saves a renewed OAuth token as OpenCode does, by only writing the file that the host reads on each use. Plugins do
 * this in the middle of a request, which the host's own route would abort by reloading the project. Returns false for
 * anything else, such as a new login, which is the host's to store or refuse.
 */
export function storeRefresh(host: HostProfile, provider: string, login: unknown): boolean {
  if (!isToken(login)) return false
  let draft: string | undefined
  try {
    const file = realpathSync(path.join(foldersOf(host).data, "auth.json"))
    const logins = JSON.parse(readFileSync(file, "utf8")) as Args
    if (!isToken(logins[provider])) return false
    draft = `${file}.${randomUUID()}`
    writeFileSync(draft, JSON.stringify({ ...logins, [provider]: login }, null, 2), { mode: 0o600 })
    renameSync(draft, file)
    return true
  } catch {
    if (draft) rmSync(draft, { force: true })
    return false
  }
}

/** The host drops a stored record that fails these checks. */
function isToken(login: unknown): boolean {
  if (!isRecord(login) || login.type !== "oauth") return false
  const { access, refresh, expires, accountId = "", enterpriseUrl = "" } = login
  const texts = [access, refresh, accountId, enterpriseUrl]
  return texts.every((text) => typeof text === "string") && Number.isSafeInteger(expires) && Number(expires) >= 0
}

import { readFileSync } from "node:fs"
import path from "node:path"
import { OcpError } from "../../profiles/error.ts"
import { locateFolders } from "../../profiles/folders.ts"
import type { HostProfile } from "../../profiles/types.ts"
import type { Fields } from "../util/plain.ts"

/** Where a classic host keeps its logins. It reads the file at each use. */
export function authFile(host: HostProfile): string {
  return path.join(locateFolders(host).data, "auth.json")
}

/** The logins by provider. */
export function readLogins(host: HostProfile): Fields {
  try {
    return { ...JSON.parse(readFileSync(authFile(host), "utf8") || "{}") }
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return {}
    // The parser's own message quotes the text around the fault, which here is a credential.
    throw error instanceof SyntaxError
      ? new OcpError("OCP_STORAGE_UNREADABLE", `${authFile(host)} is damaged.`, "Correct that file, or log in again.")
      : error
  }
}

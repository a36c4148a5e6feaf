import type { HostProfile } from "../../profiles/types.ts"
import { ConfigEditor } from "../config-editor.ts"
import { isResident, RESIDENT_SPEC } from "../plugin-list.ts"
import { writeUserFile } from "../user-file.ts"

/** Lists the resident again where a newer list hides it. */
export function stayListed(host: HostProfile): void {
  const editor = new ConfigEditor({ cwd: process.cwd(), env: process.env })
  const entries = editor.listed(host).filter(isResident)
  if (!entries.length || entries.some((entry) => !entry.hidden)) return
  editor.add(host, "global", JSON.stringify(RESIDENT_SPEC), "first")
  for (const [file, text] of editor.drafts) writeUserFile(file, text)
}

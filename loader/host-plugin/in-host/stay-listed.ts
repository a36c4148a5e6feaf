import type { HostProfile } from "../../../profiles/types.ts"
import { ConfigEditor } from "../../config/editor.ts"
import { mergeLists } from "../../config/global-lists.ts"
import { locateHostPlugin, readState } from "../../config/host-plugin-state.ts"
import { remove } from "../../fs/files.ts"
import { assertWritable, writeUserFile } from "../../fs/user-file.ts"

/** Merges OCP's list with one that hides it, or that it hides. Returns the ids of the entries that were copied. */
export function stayListed(host: HostProfile): string[] {
  // A broken project config must not stand in the way.
  const editor = new ConfigEditor({
    cwd: process.cwd(),
    env: { ...process.env, [`${host.envPrefix}_DISABLE_PROJECT_CONFIG`]: "1" },
  })
  const copied = mergeLists(host, editor, { ...readState(locateHostPlugin(host, process.env))?.made })
  for (const file of editor.drafts.keys()) assertWritable(file)
  for (const [file, text] of editor.drafts) writeUserFile(file, text)
  editor.emptied.forEach(remove)
  return copied.map(({ entry }) => entry.id)
}

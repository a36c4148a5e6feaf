import { createHash } from "node:crypto"
import path from "node:path"
import { ownCache } from "../../../profiles/folders.ts"
import { opencode } from "../../../profiles/opencode.ts"
import type { HostProfile } from "../../../profiles/types.ts"
import { writeWhole } from "../../util/write-whole.ts"

export const PROGRAM = "opencode"

/** Writes the script named `opencode` that starts the running host, and gives its path. */
export function writeLauncher(host: HostProfile): string {
  const program = `'${process.execPath.replaceAll("'", `'\\''`)}'`
  // Plugins compare the version with OpenCode's releases, so it is the one whose API they are served.
  // A plugin that means to update or remove OpenCode must not do that to another program.
  // The SDK waits for the line by which OpenCode says that it listens, and a fork puts its own name there.
  const script = `#!/bin/sh
# Written by OCP, for plugins that run opencode. It is safe to delete.
case $1 in
  -v | --version) echo ${opencode.program.version}; exit ;;
  upgrade | update | uninstall) echo "OCP does not let a plugin $1 ${host.name}." >&2; exit 1 ;;
  serve)
    folder=$(mktemp -d) && mkfifo "$folder/output" || exit
    {
      rm -r "$folder"
      while IFS= read -r line; do
        case $line in *" server listening "*) line="opencode server listening \${line#* server listening }" ;; esac
        printf '%s\\n' "$line"
      done
    } <"$folder/output" &
    exec >"$folder/output" ;;
esac
exec ${program} "$@"
`
  const file = path.join(ownCache(), "bin", createHash("sha256").update(script).digest("hex").slice(0, 12), PROGRAM)
  writeWhole(file, script, 0o700)
  return file
}

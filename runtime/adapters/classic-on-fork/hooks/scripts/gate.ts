// The way from a MiMo script's sandbox to OCP. A tool would not do: some of MiMo's agents have a fixed list of tools,
// and each call counts against the script's limit. But every script may read the temporary folder, which MiMo does
// through `Bun.file`. So the prelude reads a path that holds its request, and gets the answer as that file's text.

import { randomUUID } from "node:crypto"
import { tmpdir } from "node:os"
import path from "node:path"
import { shared } from "../../../../process/shared-state.ts"
import { interceptCalls } from "../../../../process/wrap.ts"
import type { Fields } from "../../../../util/plain.ts"
import { Recent } from "../../../../util/recent.ts"

/** A rejection reaches the script as an error with the same message. */
type Answer = (request: Fields) => Promise<Fields>

const FOLDER = "ocp-gate-"
const GATE_PATH = new RegExp(`${FOLDER}([\\w-]{36})[\\\\/]`)

export interface Gate {
  /** The folder, which never exists on disk, with a separator at its end. */
  path: string
  wasUsed: boolean
  close(): void
}

export function openGate(answer: Answer): Gate {
  const gates = shared("classic.script-gates.1", interceptReads)
  const id = randomUUID()
  const gate = { path: path.join(tmpdir(), FOLDER + id, path.sep), wasUsed: false, close: () => void gates.delete(id) }
  gates.set(id, (request) => {
    gate.wasUsed = true
    return answer(request)
  })
  return gate
}

/** Runs once in a process, before its first guarded script. The host calls no hook for a script that is aborted. */
function interceptReads(): Map<string, Answer> {
  const gates = new Recent<string, Answer>(1024)
  interceptCalls("Bun.file", (args, open) => {
    const match = typeof args[0] === "string" ? GATE_PATH.exec(args[0]) : null
    const answer = match && gates.get(match[1] as string)
    if (!answer) return open(args)
    const request = JSON.parse(decodeURIComponent(match.input.slice(match.index + match[0].length)))
    return { size: 0, exists: async () => true, bytes: async () => Buffer.from(JSON.stringify(await answer(request))) }
  })
  return gates
}

import { KNOWN_DIFFERENCES } from "../../../profiles/differences.ts"
import { opencode2 } from "../../../profiles/opencode2.ts"
import type { Leeway } from "../compare.ts"
import type { Oracle } from "../judge.ts"
import type { Inventory } from "./inventory.ts"
import type { Tour } from "./tour.ts"

const LEEWAY: Leeway = {
  ownWords: [
    // Made up anew in each run.
    "event session.created *:slug",
    "hook session.retry decision *:delay",
    "event pty.* *.pid",
    "event credential.switched *:credentialID",
    // MiMo makes up a project's id, where the others take a commit's.
    "* *projectID",
    "value location *:project.id",
    // The host's release.
    "event session.created *:version",
    "value app *:version",
    "value app *:channel",
    // What the host tells its model.
    "hook session.title messages *.text",
    "hook session.prompt prompt child/*:text",
    "event session.inbox.enqueued child/*.text",
    // 2.x makes up an address for a model that the AI SDK serves.
    "hook session.model.request baseURL switched/*",
  ],
  unsteady: [],
}

/** Makes the tour on bare OpenCode 2.x the measure of the classic hosts. */
export function createOracle({ items }: Inventory, { record, methods }: Tour): Oracle {
  return {
    host: opencode2.id,
    record,
    items: [...new Set([...items, ...methods.map((path) => `call ${path}`)])],
    leeway: LEEWAY,
    known: KNOWN_DIFFERENCES["2.x"],
  }
}

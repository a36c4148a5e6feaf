import { KNOWN_DIFFERENCES } from "../../../profiles/differences.ts"
import { opencode } from "../../../profiles/opencode.ts"
import { OPENCODE_TOOLS } from "../../../profiles/tools/opencode.ts"
import type { Oracle } from "../judge.ts"
import { listItems } from "./inventory.ts"
import { LEEWAY } from "./leeway.ts"
import type { Tour } from "./tour.ts"

/** Makes the tour on bare OpenCode 1.x the measure of the others. */
export function createOracle({ record, tools }: Tour): Oracle {
  // The tour's own tools stand for any plugin's and any MCP server's. The copies that its clients add are left out.
  const offered = tools.filter((tool) => tool in OPENCODE_TOOLS || ["own", "tour_echo"].includes(tool))
  return {
    host: opencode.id,
    record,
    items: listItems(offered, Object.keys(record)),
    leeway: LEEWAY,
    known: KNOWN_DIFFERENCES.classic,
  }
}

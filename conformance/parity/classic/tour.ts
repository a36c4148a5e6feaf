import { setTimeout as sleep } from "node:timers/promises"
import { withTimeout } from "es-toolkit/promise"
import { getMessage } from "../../../profiles/error.ts"
import type { HostProfile } from "../../../profiles/types.ts"
import { Sandbox } from "../../sandbox.ts"
import { matches, type TourRecord } from "../record.ts"
import { CONVERSATIONS, RESTARTS, type Stop } from "./conversations.ts"
import { EDITING } from "./edits.ts"
import { Guide } from "./guide.ts"
import { createRecord } from "./observe.ts"
import { PROJECT_CALLS, RESTARTING_CALLS } from "./project-calls.ts"
import { SESSION_CALLS } from "./session-calls.ts"
import { LOG, prepareHost } from "./setting.ts"
import { PATIENCE } from "./user.ts"
import { Visitor } from "./visitor.ts"

export interface Tour {
  record: TourRecord
  /** The tools that the host offered to a model beside the recorder's own. */
  tools: string[]
  /** Each stop that did not come to its end, with the reason. */
  failures: string[]
}

/** 2.x refuses a summary without these headings. */
const SUMMARY = "## Objective\n- Tour\n\n## Next Move\n1. None"

/** Takes the tour on one host. `only` picks stops by pattern; the first one always runs. */
export function takeTour(profile: HostProfile, only = ["*"]): Promise<Tour> {
  return Sandbox.use(async (box) => {
    const guide = new Guide(await prepareHost(box, profile))
    box.model.override = ({ isAgent, system, text, tools }) => {
      // MiMo and 2.x ask for a summary with the agent's tools and history, as MiMo does for a checkpoint.
      if (/Write a continuation summary|You MUST summarize|Update the existing checkpoint/.test(text)) return SUMMARY
      if (text.includes("EDITED-experimental.session.compacting-prompt")) return SUMMARY
      if (text.includes("checkpoint-writer mode")) return "done"
      if (isAgent || text.includes("Play structured")) return undefined
      if (tools.StructuredOutput) return { tool: "StructuredOutput", args: { title: "A title" } }
      return /\btitle\b/i.test(system) ? "A title" : SUMMARY
    }
    await guide.startHost()
    const failures: string[] = []
    for (const [index, [name, stop]] of listStops(guide).entries()) {
      if (index && !matches(only, name)) continue
      await withTimeout(() => stop(guide), 2 * PATIENCE).catch((error) =>
        failures.push(`${name}: ${getMessage(error)}`),
      )
    }
    for (let before = ""; before !== box.read(LOG); await sleep(1_000)) before = box.read(LOG) ?? ""
    const tools = new Set(box.model.requests.flatMap(({ tools }) => (tools.own ? Object.keys(tools) : [])))
    return { record: createRecord(guide), tools: [...tools], failures }
  })
}

function listStops(guide: Guide): [string, Stop][] {
  const visitors = [new Visitor(guide, "client"), new Visitor(guide, "client/v2")]
  const forEachClient = (calls: typeof SESSION_CALLS): [string, Stop][] =>
    visitors.flatMap((visitor) =>
      Object.entries(calls).map(([name, call]): [string, Stop] => [`${visitor.tag}.${name}`, () => call(visitor)]),
    )
  return [
    ...Object.entries({ ...CONVERSATIONS, ...EDITING }),
    ...forEachClient({ ...SESSION_CALLS, ...PROJECT_CALLS }),
    ...Object.entries(RESTARTS),
    ...forEachClient(RESTARTING_CALLS),
  ]
}

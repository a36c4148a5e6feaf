import { describe, expect, test } from "vitest"
import { supportedHosts } from "../../profiles/index.ts"
import { hostInSandbox } from "../support/sandbox.ts"
import { converse, listConversations } from "./conversation.ts"
import { groups } from "./groups.ts"
import { hasPassed, readRecord } from "./record.ts"

// A failure that is mended fails here too, until write-compatibility.ts has recorded the pass.
describe.for(supportedHosts)("after ocp install, on the first start of $name", (profile) => {
  for (const group of groups) {
    test(`the conversations with ${group.map(({ spec }) => spec).join(", ")} end as recorded`, async () => {
      const { host } = await hostInSandbox(profile, { service: true })
      const recorded = listConversations(group).map(({ id }) =>
        hasPassed(readRecord().withOcp, id, profile.id) ? { id } : { id, failure: expect.any(String) },
      )

      expect(await converse(host, group, "ocp")).toEqual(recorded)
    }, 600_000)
  }
})

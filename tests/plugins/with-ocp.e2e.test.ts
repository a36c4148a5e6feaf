import { describe, expect, test } from "vitest"
import { play } from "../../conformance/scenario.ts"
import { hostInSandbox, hostModes } from "../support/sandbox.ts"
import { groups } from "./scenarios.ts"

describe.for(hostModes)("after ocp install, on the first start of $title", ({ profile, service }) => {
  for (const group of groups) {
    test(`${group.map(({ id }) => id).join(", ")} each show their effect`, async () => {
      const { host } = await hostInSandbox(profile, { service })

      expect(await play(host, group, "ocp")).toEqual(group.map(({ id }) => ({ id })))
    })
  }
})

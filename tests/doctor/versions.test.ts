import { expect, test } from "vitest"
import { checkHostVersion } from "../../loader/doctor/checks/versions.ts"
import { kilo, mimo, opencode, opencode2 } from "../../profiles/index.ts"

test.for([
  [opencode, "1.14.33", "host-too-old: opencode upgrade"],
  [opencode, "1.14.34", ""],
  [opencode, "0.0.0-dev-202612", ""],
  [opencode2, "2.0.9", "host-too-old: opencode upgrade"],
  [opencode2, "2.99.0", ""],
  [opencode2, "3.0.0", "host-newer: ocp matrix --host opencode2"],
  [kilo, "7.0.33", "host-too-old: opencode upgrade"],
  [kilo, "7.7.2", ""],
  [mimo, "0.0.1", ""],
  [kilo, undefined, ""],
])("doctor names a host that is too old or of a newer major, and no other (%#)", ([host, version, expected]) => {
  const findings = []
  checkHostVersion({ host, command: "opencode", found: (finding) => findings.push(finding) }, version)
  expect(findings.map(({ code, fix }) => `${code}: ${fix}`).join()).toBe(expected)
})

import fc from "fast-check"

export const word = fc.stringMatching(/^[a-z][a-z0-9]{0,6}$/)
export const whole = fc.integer({ min: 1, max: 1_000_000 })
export const words = fc.dictionary(word, word, { minKeys: 1, maxKeys: 3, noNullPrototype: true })

/** A record whose `optional` fields come and go. */
export const record = (required, optional = {}) =>
  fc.record({ ...required, ...optional }, { requiredKeys: Object.keys(required), noNullPrototype: true })

export const tokens = record({
  input: whole,
  output: whole,
  reasoning: whole,
  cache: record({ read: whole, write: whole }),
})
export const modelRef = record({ providerID: word, id: word }, { variant: fc.constantFrom("low", "high") })
export const effect = fc.constantFrom("allow", "ask", "deny")
export const rule = record({
  action: fc.constantFrom("*", "shell", "subagent", "edit", "mcp_*"),
  resource: fc.constantFrom("*", "git *", "a.env"),
  effect,
})

export const forAll = (...parts) => fc.assert(fc.property(...parts), { seed: 7, numRuns: 200 })

const same = (name) => name
const keep = (_name, args) => args
/** Tool names that are alike on both sides. */
export const names = {
  isBuiltin: () => true,
  id: same,
  input: keep,
  classicName: same,
  classicArgs: keep,
  hostName: same,
  hostArgs: keep,
}
export const project = { directory: "/a", worktree: "/a", toolNames: names }

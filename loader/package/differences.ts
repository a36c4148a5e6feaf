// Which of the known differences between hosts a plugin's code touches. None of it is run.

import { memoize } from "es-toolkit/function"
import { KNOWN_DIFFERENCES } from "../../profiles/differences.ts"
import type { Dialect } from "../../runtime/plugin/context.ts"
import type { UsedDifference } from "../../runtime/report/differences.ts"

export function findDifferences(scripts: string[], dialect: Dialect): UsedDifference[] {
  if (dialect === "promise-v2") return []
  const names = memoize((word: string) => scripts.some((script) => script.includes(word)))
  return KNOWN_DIFFERENCES[dialect]
    .filter(({ signs = [] }) => signs.some((sign) => sign.split(" ").every(names)))
    .map(({ id, hosts, what }) => ({ id, hosts, what }))
}

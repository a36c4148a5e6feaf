import { assertEffectV2 } from "../../../../adapters/promise-v2/support.ts"

export function define<Plugin>(plugin: Plugin): Plugin {
  assertEffectV2()
  return plugin
}

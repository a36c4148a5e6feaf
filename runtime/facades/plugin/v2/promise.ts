import { assertPromiseV2 } from "../../../adapters/promise-v2/support.ts"

export function define<Plugin>(plugin: Plugin): Plugin {
  assertPromiseV2()
  return plugin
}

// The preload for the stock npm command. Every Node that npm starts inherits it, so it acts on one import only.

import Module from "node:module"
import { type ReifierClass, withOcp } from "./wrapper.ts"

const loader = Module as unknown as { _load(request: string, ...rest: unknown[]): unknown }
const load = loader._load
const wrapped = new Map<unknown, ReifierClass>()

loader._load = function (request, ...rest) {
  const loaded = load.call(this, request, ...rest)
  if (request !== "@npmcli/arborist" || typeof loaded !== "function") return loaded
  if (!wrapped.has(loaded)) wrapped.set(loaded, withOcp(loaded as ReifierClass))
  return wrapped.get(loaded)
}

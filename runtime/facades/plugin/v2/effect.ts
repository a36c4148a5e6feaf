export { define } from "./effect/plugin.ts"

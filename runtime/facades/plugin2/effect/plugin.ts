export { define } from "../promise/plugin.ts"

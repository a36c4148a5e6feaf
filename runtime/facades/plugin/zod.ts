// The real package brings zod with it. The resident gives this copy to plugin files that rely on that.
export * from "zod"
export { default } from "zod"

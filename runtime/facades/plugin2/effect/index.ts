export * from "../effect.ts"

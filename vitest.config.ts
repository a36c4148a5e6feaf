import path from "node:path"
import { defineConfig } from "vitest/config"

export default defineConfig({
  resolve: { alias: { "@opencode/plugin": path.resolve(import.meta.dirname, "runtime/facades/plugin2") } },
  test: {
    projects: [
      {
        extends: true,
        test: { name: "unit", include: ["tests/**/*.test.ts"], exclude: ["**/*.e2e.test.ts"], testTimeout: 60_000 },
      },
      {
        extends: true,
        test: { name: "e2e", include: ["tests/**/*.e2e.test.ts"], testTimeout: 300_000, hookTimeout: 600_000 },
      },
    ],
    maxWorkers: 2,
  },
})

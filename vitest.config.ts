import { defineConfig } from "vitest/config"

export default defineConfig({
  test: {
    projects: [
      { test: { name: "unit", include: ["tests/**/*.test.ts"], exclude: ["**/*.e2e.test.ts"], testTimeout: 60_000 } },
      { test: { name: "e2e", include: ["tests/**/*.e2e.test.ts"], testTimeout: 300_000, hookTimeout: 600_000 } },
    ],
    maxWorkers: 2,
  },
})

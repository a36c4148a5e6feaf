import type { Project } from "@yarnpkg/core"
import { PROTOCOL, type Require, unwrap, type Yarn } from "./yarn.ts"

/**
 * `yarn patch` would find a plugin twice, published and adapted, and refuse to choose. It is shown the published one
 * alone, so a patch holds nothing of OCP's, and the patched package is adapted like any other. Yarn has no hook for this.
 */
export function patchPublishedPackages(require: Require, yarn: Yarn): void {
  const project = require("@yarnpkg/core").Project.prototype
  const { commands = [] } = require("@yarnpkg/plugin-patch").default
  const command = commands.find(({ paths }) => paths?.some(([word]) => word === "patch"))?.prototype
  const [execute, restoreInstallState] = [command.execute, project.restoreInstallState]

  async function restorePublished(this: Project, ...args: Parameters<Project["restoreInstallState"]>): Promise<void> {
    project.restoreInstallState = restoreInstallState
    await this.restoreInstallState(...args)
    for (const { reference, locatorHash } of this.storedPackages.values())
      if (reference.startsWith(PROTOCOL) && unwrap(yarn, reference)) this.storedPackages.delete(locatorHash)
  }

  command.execute = function (this: unknown): unknown {
    project.restoreInstallState = restorePublished
    return execute.call(this)
  }
}

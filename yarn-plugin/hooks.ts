import type { Descriptor, FetchOptions, Hooks, IdentHash, LocatorHash, Package, Project } from "@yarnpkg/core"
import { hasTypes, isFacade } from "../loader/package/assets.ts"
import { bringsApi, isForHosts, isPlugin } from "../loader/package/recognize.ts"
import { build } from "../loader/project/embedded.ts"
import { isFromRegistry } from "../loader/project/folder.ts"
import { needsEntries } from "../loader/project/installed.ts"
import { PROTOCOL, withFiles, wrap, type Yarn } from "./yarn.ts"

/** Ranges that lead to the user's own source, or are taken care of. */
const LEFT_ALONE = /^(workspace|link|portal|ocp):/

/**
 * Yarn shows a hook a dependency's name and range, and no manifest. A plugin is wrapped at once when the lockfile has it
 * wrapped, or a workspace asks for it by a telling name. Any other is found when the install is over, which then runs
 * once more.
 */
export function createHooks(yarn: Yarn): Hooks {
  const { structUtils } = yarn
  const known = new WeakMap<Project, Set<IdentHash>>()

  function listPlugins(project: Project): Set<IdentHash> {
    const locked = (): Package[] =>
      [...project.originalPackages.values()].filter(({ reference }) => reference.startsWith(PROTOCOL))
    const plugins = known.get(project) ?? new Set(locked().map(({ identHash }) => identHash))
    known.set(project, plugins)
    return plugins
  }

  /** Of a transitive package the lockfile knows enough to say whether its zip is worth opening. */
  async function needsWrapping(pkg: Package, isDirect: boolean, options: FetchOptions): Promise<boolean> {
    const name = structUtils.stringifyIdent(pkg)
    const declared = [...pkg.dependencies.values(), ...pkg.peerDependencies.values()]
    const dependencies = Object.fromEntries(declared.map((each) => [structUtils.stringifyIdent(each), each.range]))
    if (!isDirect && !needsEntries({ name, dependencies }, false)) return false
    // A library that is built on the API gets no entries, but it may count on the API's implicit dependencies.
    const mayNeedImplicitDependencies = isPlugin({ name, dependencies }) && bringsApi({ dependencies })
    return mayNeedImplicitDependencies || withFiles(yarn, pkg, options, ({ read }) => isForHosts(read))
  }

  function listDirect(project: Project): Set<IdentHash> {
    const maps = project.workspaces.flatMap(({ manifest }) => [manifest.dependencies, manifest.devDependencies])
    return new Set(maps.flatMap((map) => [...map.keys()]))
  }

  return {
    // Before it resolves, Yarn forgets the wrapped packages that it read from the lockfile.
    validateProject: (project) => void listPlugins(project),

    async reduceDependency(dependency, project, parent, initial, { resolver, resolveOptions }): Promise<Descriptor> {
      const name = structUtils.stringifyIdent(dependency)
      const plugins = listPlugins(project)
      const isDirect = project.tryWorkspaceByLocator(parent) !== null
      const isWanted = plugins.has(dependency.identHash) || (isDirect && needsEntries({ name }, false))
      if (!isFacade(name) && !isWanted) return dependency
      if (LEFT_ALONE.test(dependency.range) || project.tryWorkspaceByDescriptor(dependency)) return dependency

      if (isFacade(name)) {
        const isChosen = dependency.range !== initial.range && !initial.range.startsWith("catalog:")
        if (isChosen || (isDirect && !hasTypes(name)) || !isFromRegistry(dependency.range)) return dependency
        return structUtils.makeDescriptor(dependency, PROTOCOL + build)
      }
      plugins.add(dependency.identHash)
      const bound = resolver.bindDescriptor(dependency, parent, resolveOptions)
      return structUtils.makeDescriptor(dependency, wrap(yarn, structUtils.stringifyDescriptor(bound)))
    },

    async afterAllInstalled(project, options) {
      const [plugins, direct] = [listPlugins(project), listDirect(project)]
      const { cache, report } = options
      const fetcher = options.fetcher ?? project.configuration.makeFetcher()
      const cacheOptions = { skipIntegrityCheck: true }
      const fetchOptions = { project, cache, report, fetcher, cacheOptions, checksums: project.storedChecksums }
      const before = plugins.size
      // By descriptor, because that has the name under which an aliased package is asked for.
      for (const { descriptorHash, identHash } of project.storedDescriptors.values()) {
        const pkg = project.originalPackages.get(project.storedResolutions.get(descriptorHash) as LocatorHash)
        // A package for one platform is some command's binary.
        if (!pkg || pkg.conditions || plugins.has(identHash) || LEFT_ALONE.test(pkg.reference)) continue
        if (await needsWrapping(pkg, direct.has(identHash), fetchOptions)) plugins.add(identHash)
      }
      if (plugins.size === before) return
      report.reportInfo(yarn.MessageName.UNNAMED, "OCP has found a new plugin, and installs once more to adapt it")
      await project.install(options)
    },
  }
}

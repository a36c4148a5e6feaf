import type { Descriptor, FetchOptions, Locator, Package, ResolveOptions, Resolver } from "@yarnpkg/core"
import { FACADES, isFacade, readFacadeManifest } from "../loader/package/assets.ts"
import { inspectPackage } from "../loader/package/inspect.ts"
import { inspectUnlessLibrary } from "../loader/project/adapt.ts"
import { loadEmbeddedAssets } from "../loader/project/embedded.ts"
import { PROTOCOL, unwrap, withFiles, wrap, type Yarn } from "./yarn.ts"

export function createResolver(yarn: Yarn): new () => Resolver {
  const { structUtils, LinkType, isYarn3 } = yarn

  function toInner({ range }: Descriptor): Descriptor | undefined {
    const source = unwrap(yarn, range)
    return source ? structUtils.parseDescriptor(source, true) : undefined
  }

  function resolveFacade(locator: Locator, options: ResolveOptions): Package {
    const name = structUtils.stringifyIdent(locator)
    const { version = null, dependencies } = readFacadeManifest(loadEmbeddedAssets(), name)
    const languageName = options.project.configuration.get("defaultLanguageName")
    const maps = { dependencies: new Map(), peerDependencies: new Map(), bin: new Map() }
    const meta = { dependenciesMeta: new Map(), peerDependenciesMeta: new Map() }
    const bare = { ...locator, version, languageName, linkType: LinkType.HARD, conditions: null, ...maps, ...meta }
    return addDependencies(bare, dependencies ?? {}, options)
  }

  /** Under Plug'n'Play a package can import only what it declares, so it is made to declare all that it imports. */
  async function resolveAdapted(locator: Locator, inner: Locator, options: ResolveOptions): Promise<Package> {
    const published = await options.resolver.resolve(inner, options)
    const inspected = await withFiles(yarn, inner, options.fetchOptions as FetchOptions, ({ read }) =>
      inspectUnlessLibrary(() => inspectPackage(read)),
    )
    const peers = [...published.peerDependencies.values()].map(structUtils.stringifyIdent)
    const facades = [...(inspected?.facades ?? []), ...peers.filter(isFacade)]
    const versions = Object.fromEntries(facades.map((name) => [name, FACADES[name]?.version as string]))
    return addDependencies({ ...published, ...locator }, { ...inspected?.implicitDependencies, ...versions }, options)
  }

  /** Adds the dependencies that a package lacks. A peer on the API gives way; any other keeps one as its default. */
  function addDependencies(pkg: Package, ranges: Record<string, string>, { project }: ResolveOptions): Package {
    const copy = structUtils.copyPackage(pkg)
    for (const [name, range] of Object.entries(ranges)) {
      const wanted = structUtils.makeDescriptor(structUtils.parseIdent(name), range)
      if (isFacade(name)) {
        copy.peerDependencies.delete(wanted.identHash)
        copy.peerDependenciesMeta.delete(name)
      }
      if (copy.dependencies.has(wanted.identHash)) continue
      copy.dependencies.set(wanted.identHash, isYarn3 ? wanted : project.configuration.normalizeDependency(wanted))
    }
    return copy
  }

  return class implements Resolver {
    supportsDescriptor = ({ range }: Descriptor): boolean => range.startsWith(PROTOCOL)
    supportsLocator = ({ reference }: Locator): boolean => reference.startsWith(PROTOCOL)
    shouldPersistResolution = (): boolean => false
    bindDescriptor = (descriptor: Descriptor): Descriptor => descriptor

    getResolutionDependencies(descriptor: Descriptor): Record<string, Descriptor> {
      const inner = toInner(descriptor)
      const named = inner ? { inner } : {}
      return (isYarn3 ? Object.values(named) : named) as Record<string, Descriptor>
    }

    async getCandidates(descriptor: Descriptor, resolved: Record<string, Package>): Promise<Locator[]> {
      const [inner] = resolved instanceof Map ? resolved.values() : Object.values(resolved)
      const reference = inner ? wrap(yarn, structUtils.stringifyLocator(inner)) : descriptor.range
      return [structUtils.makeLocator(descriptor, reference)]
    }

    async getSatisfying(descriptor: Descriptor, resolved: Record<string, Package>, locators: Locator[]) {
      if (isYarn3) return null as never
      const [only] = await this.getCandidates(descriptor, resolved)
      return { locators: locators.filter(({ locatorHash }) => locatorHash === only?.locatorHash), sorted: false }
    }

    async resolve(locator: Locator, options: ResolveOptions): Promise<Package> {
      const source = unwrap(yarn, locator.reference)
      return source
        ? resolveAdapted(locator, structUtils.parseLocator(source, true), options)
        : resolveFacade(locator, options)
    }
  }
}

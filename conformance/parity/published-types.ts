import { fileURLToPath } from "node:url"
import { API, type Checker, SignatureKind, type Type } from "typescript/sync"

/** Questions about the types that a package publishes, answered by the compiler. */
export interface PublishedTypes {
  /** A type that the source file exports. */
  find(name: string): Type
  /** By name, without `undefined`. */
  members(type: Type): [string, Type][]
  /** The parameters of a function type; undefined for any other type. */
  parameters(type: Type): [string, Type][] | undefined
  /** The values that a field of a union has, such as the `type` of each event. */
  tags(type: Type, field: string): string[]
  checker: Checker
}

/** `source` is a TypeScript file that exports the types in question. */
export function readPublishedTypes<T>(source: URL, read: (types: PublishedTypes) => T): T {
  const file = fileURLToPath(source)
  const api = new API()
  try {
    const { options } = api.parseCommandLine(["--strict", "--module", "nodenext", "--skipLibCheck"])
    const program = api.createProgram([file], options)
    const { checker } = program.getProject()
    const module = checker.getSymbolAtLocation(program.getSourceFile(file) as never)
    const describe = (symbol: Parameters<Checker["getAliasedSymbol"]>[0]): [string, Type] => [
      symbol.name,
      checker.getNonNullableType(checker.getTypeOfSymbol(symbol)),
    ]
    return read({
      checker,
      find(name) {
        const symbol = module && checker.getMemberInModuleExports(module, name)
        if (!symbol) throw new Error(`${file} exports no ${name}`)
        return checker.getDeclaredTypeOfSymbol(checker.getAliasedSymbol(symbol))
      },
      members: (type) => checker.getPropertiesOfType(type).map(describe),
      parameters: (type) => checker.getSignaturesOfType(type, SignatureKind.Call)[0]?.getParameters().map(describe),
      tags(type, field) {
        const values = checker.getTypeOfPropertyOfType(type, field)
        const each = values?.isUnionType() ? values.getTypes() : []
        return each.map((value) => JSON.parse(checker.typeToString(value)))
      },
    })
  } finally {
    api.close()
  }
}

// The library's declared types, as the compiler resolves them. Which file declares them makes no difference.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import ts from "typescript";
import { temporaryFolder } from "../../support/index.ts";
import { DIST, PACKAGE_ROOT } from "../build.ts";

const USER_PROGRAM = fileURLToPath(new URL("user-program.ts", import.meta.url));

/** `npm test` builds no declarations. They are then made elsewhere, since other tests are using dist/. */
function declarationFolder(): string {
  if (existsSync(join(DIST, "types"))) return join(DIST, "types");
  const folder = temporaryFolder();
  const tsc = createRequire(import.meta.url).resolve("typescript/bin/tsc");
  const project = join(PACKAGE_ROOT, "tsconfig.types.json");
  execFileSync(process.execPath, [tsc, "--project", project, "--outDir", folder], { stdio: "inherit" });
  return folder;
}

/** A fact for each member of each exported type, and the errors that a user's program gets against those types. */
export function inspectTypes(): { facts: string[]; errors: string[] } {
  const entry = join(declarationFolder(), "index.d.ts");
  const program = ts.createProgram([entry, USER_PROGRAM], {
    strict: true,
    module: ts.ModuleKind.NodeNext,
    lib: ["lib.es2023.d.ts"],
    types: [],
    skipDefaultLibCheck: true,
    paths: { "config-sync-stabilizer": [entry] },
  });
  const errors = ts
    .getPreEmitDiagnostics(program)
    .map((error) => ts.flattenDiagnosticMessageText(error.messageText, "\n"));
  return { facts: describeExports(program, entry), errors };
}

function describeExports(program: ts.Program, entry: string): string[] {
  const checker = program.getTypeChecker();
  const exported = checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(entry)!)!);
  const resolved = exported.map((symbol) => ({
    name: symbol.name,
    symbol: symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol,
  }));
  const named = resolved.filter(({ symbol }) => symbol.flags & ts.SymbolFlags.Type);
  const names = new Map(named.map(({ name, symbol }) => [checker.getDeclaredTypeOfSymbol(symbol), name]));

  /** An exported type goes by its name. Any other is spelt out, since its name may change. */
  function describe(path: string, type: ts.Type): string[] {
    return names.has(type) ? [`${path} is ${names.get(type)}`] : spellOut(path, type);
  }

  function spellOut(path: string, type: ts.Type): string[] {
    if (type.isUnion()) {
      const defined = type.types.filter(({ flags }) => !(flags & ts.TypeFlags.Undefined));
      // A set of strings may gain members. Any other union, once widened, breaks the code that reads it.
      const count = defined.every((member) => member.isStringLiteral()) ? [] : [`${path} has ${defined.length} forms`];
      return [...(defined.length > 1 ? count : []), ...defined.flatMap((member) => describe(path, member))];
    }
    const [argument] = checker.getTypeArguments(type as ts.TypeReference) ?? [];
    if (checker.isArrayType(type)) return describe(`${path}[]`, argument!);
    if (type.symbol?.name === "Promise") return describe(`${path}.then`, argument!);
    if (!(type.flags & ts.TypeFlags.Object) || type.symbol?.name === "Date") {
      return [`${path} is ${checker.typeToString(type)}`];
    }
    const values = type.getStringIndexType();
    return [
      ...(values ? describe(`${path}[key]`, values) : []),
      ...type.getCallSignatures().flatMap((signature) => describeCall(path, signature)),
      ...type.getConstructSignatures().flatMap((signature) => describeCall(`new ${path}`, signature)),
      ...type
        .getProperties()
        .filter(({ name }) => name !== "prototype" && !name.startsWith("#"))
        .flatMap((property) => {
          const mark = property.flags & ts.SymbolFlags.Optional ? "?" : "";
          return describe(`${path}.${property.name}${mark}`, checker.getTypeOfSymbol(property));
        }),
    ];
  }

  function describeCall(path: string, signature: ts.Signature): string[] {
    const parameters = signature.parameters.flatMap((parameter, index) =>
      describe(`${path}(argument ${index + 1})`, checker.getTypeOfSymbol(parameter)),
    );
    return [...parameters, ...describe(`${path}()`, signature.getReturnType())];
  }

  return resolved.flatMap(({ name, symbol }) => [
    ...(symbol.flags & ts.SymbolFlags.Value ? spellOut(name, checker.getTypeOfSymbol(symbol)) : []),
    ...(symbol.flags & ts.SymbolFlags.Type ? spellOut(name, checker.getDeclaredTypeOfSymbol(symbol)) : []),
  ]);
}

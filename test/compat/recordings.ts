// Reads and writes the folders, one for each release, that hold what was recorded from it.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { Document, isCollection, parse, visit } from "yaml";

const HERE = fileURLToPath(new URL(".", import.meta.url));

export const VERSION = /^\d+\.\d+\.\d+$/;

export class Recording {
  constructor(readonly version: string) {}

  path(file = ""): string {
    return join(HERE, this.version, file);
  }

  list(folder: string): string[] {
    return readdirSync(this.path(folder)).sort();
  }

  text(file: string): string {
    return readFileSync(this.path(file), "utf8");
  }

  read(file: string): any {
    return parse(this.text(file));
  }

  writeRaw(file: string, content: string | Buffer) {
    mkdirSync(dirname(this.path(file)), { recursive: true });
    writeFileSync(this.path(file), content);
  }

  /** Writes YAML. To keep it short, a map of plain values takes one line, and so does a manager's list of fields. */
  write(file: string, value: unknown) {
    const document = new Document(value, { aliasDuplicateObjects: false });
    visit(document, {
      Map(_, map, path) {
        const isPlain = path.length > 1 && !map.items.some((pair) => isCollection(pair.value));
        map.flow = isPlain || map.has("fieldsV1");
      },
    });
    this.writeRaw(file, document.toString({ lineWidth: 0 }));
  }
}

export const RECORDINGS = readdirSync(HERE)
  .filter((name) => VERSION.test(name))
  .map((version) => new Recording(version));

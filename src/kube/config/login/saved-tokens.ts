import { readFileSync, rmSync, writeFileSync } from "node:fs";
import yaml, { type Document } from "yaml";
import { decodeText } from "../../../util/decode.ts";
import { messageOf } from "../../../util/errors.ts";
import { asObject, asObjects, type JsonObject } from "../../../util/json.ts";
import type { Context } from "../kubeconfig.ts";

/**
 * The `config` of a user's auth provider, in the kubeconfig that it came from. An issuer may accept a refresh token only
 * once, so each program that uses one must save the next, and read what the others have saved.
 */
export class SavedTokens {
  readonly #context: Context;

  constructor(context: Context) {
    this.#context = context;
  }

  read(): JsonObject {
    const loaded = asObject(asObject(this.#context.user["auth-provider"]).config);
    try {
      return { ...loaded, ...this.#open().config };
    } catch {
      return loaded;
    }
  }

  /** Changes these fields and nothing else, under the lock file that kubectl takes. */
  write(tokens: Readonly<Record<string, string>>): void {
    const file = this.#context.userSource?.file;
    if (!file) return;
    try {
      writeFileSync(`${file}.lock`, "", { flag: "wx" });
      try {
        const { document, path, isJson } = this.#open();
        for (const [field, value] of Object.entries(tokens)) document.setIn([...path, field], value);
        writeFileSync(file, isJson ? `${JSON.stringify(document, null, 2)}\n` : document.toString({ lineWidth: 0 }));
      } finally {
        rmSync(`${file}.lock`);
      }
    } catch (error) {
      throw new Error(`cannot save the new oidc tokens in ${file}: ${messageOf(error)}`, { cause: error });
    }
  }

  #open(): { document: Document; path: unknown[]; config: JsonObject; isJson: boolean } {
    const { file = "", name } = this.#context.userSource ?? {};
    const text = decodeText(readFileSync(file), "YAML or JSON");
    const document = yaml.parseDocument(text, { merge: true, uniqueKeys: false, logLevel: "silent" });
    const users = document.errors.length > 0 ? [] : asObjects(asObject(document.toJS()).users);
    const index = users.findIndex((user) => String(user.name) === name);
    if (index < 0) throw new Error(`the user ${name} is no longer there`);
    const config = asObject(asObject(asObject(users[index]?.user)["auth-provider"]).config);
    const path = ["users", index, "user", "auth-provider", "config"];
    return { document, path, config, isJson: text.trimStart().startsWith("{") };
  }
}

// Reads a notification file. Its keys are a stored format: a later version may add to them, and must accept these.
import { resolve } from "node:path";
import { parseLabelSelector } from "../../kube/label-selector.ts";
import { isDNS1123Label } from "../../kube/validation.ts";
import {
  CHATS,
  GIT_HOSTS,
  isChat,
  isGitHost,
  type ChatDestination,
  type Destination,
  type GitHostDestination,
  type NotifyConfig,
  type SecretFile,
  type WebhookDestination,
} from "../../notify/destination.ts";
import { parseRepository, type Repository } from "../../notify/repository.ts";
import { isHttpUrl } from "../../notify/secrets.ts";
import { STATUS_OF } from "../../stabilizing/condition.ts";
import { messageOf, UserError } from "../../util/errors.ts";
import type { TextFile } from "../../util/read-text.ts";
import { parseYaml } from "../files/yaml-documents.ts";
import { Fields } from "./fields.ts";

const MOST_DESTINATIONS = 500;
const TYPES = [...GIT_HOSTS, ...CHATS, "webhook"] as const;
const COMMON_KEYS = ["name", "type", "syncs", "caFile"];
const DEFAULT_REASONS = ["Failed", "Blocked", "TimedOut"];
/** These have their API in one place, which people often leave out of its address. */
const API_PATHS = { github: "", gitlab: "/api/v4", gitea: "/api/v1" };

export interface ParsedFile {
  readonly config: NotifyConfig;
  /** Every file that it names, with `file:line` of where it does. */
  readonly secrets: readonly { readonly file: SecretFile; readonly place: string }[];
}

/** Relative paths start from `folder`. Throws a `UserError` with file, line and cause. */
export function parseNotifyFile(file: TextFile, folder: string): ParsedFile {
  const documents = parseYaml(file).map((document) => new Fields(document, [], document.value, "a notification file"));
  const [first] = documents;
  // A file is briefly empty while it is being rewritten. Refuse that, so that a reload does not drop its deliveries.
  if (!first) throw new UserError(`${file.name}:1: it is empty; write "cluster" and "destinations", which may be []`);
  for (const document of documents) {
    if (document.has("apiVersion")) throw document.error("this is a Kubernetes object; give the file that it holds");
    document.allowOnly(["cluster", "destinations"]);
  }
  const cluster = nameIn(documents.find((each) => each.has("cluster")) ?? first, "cluster");
  const other = documents.find((each) => each.has("cluster") && each.text("cluster") !== cluster);
  if (other) throw other.error('an earlier document has another "cluster"; keep one', "cluster");

  const listing = documents.filter((each) => each.has("destinations"));
  const entries = (listing.length > 0 ? listing : [first]).flatMap((each) =>
    each.mappings("destinations", "a destination"),
  );
  const excess = entries[MOST_DESTINATIONS];
  if (excess) throw excess.error(`a file may have ${MOST_DESTINATIONS} destinations; shard the controller`);
  const reader = new DestinationReader(folder);
  const destinations = withLinkLimits(entries.map((entry) => reader.read(entry)));
  return { config: { cluster, destinations }, secrets: reader.secrets };
}

/** A chat with no `repositories` links only to those that the file's git hosts list, if it has any. */
function withLinkLimits(destinations: readonly Destination[]): Destination[] {
  const listed = destinations.filter(isGitHost).flatMap(({ repositories }) => repositories);
  return destinations.map((each) =>
    isChat(each) && !each.repositories && listed.length > 0 ? { ...each, repositories: listed } : each,
  );
}

class DestinationReader {
  readonly secrets: { file: SecretFile; place: string }[] = [];
  readonly #names = new Set<string>();
  readonly #folder: string;

  constructor(folder: string) {
    this.#folder = folder;
  }

  read(fields: Fields): Destination {
    const type = TYPES.find((each) => each === fields.text("type").toLowerCase());
    if (!type) throw fields.error(`"type" must be one of ${TYPES.join(", ")}`, "type");
    const own =
      type === "webhook"
        ? this.#webhook(fields)
        : type === "github" || type === "gitlab" || type === "gitea"
          ? this.#gitHost(fields, type)
          : this.#chat(fields, type);
    const name = nameIn(fields, "name");
    if (this.#names.has(name)) throw fields.error(`another destination is called ${name}; rename one`, "name");
    this.#names.add(name);
    const caFile = fields.has("caFile") ? this.#secret(fields, "caFile", "certificates") : undefined;
    return { ...own, name, caFile, ...(fields.has("syncs") && syncsIn(fields.mapping("syncs"))) };
  }

  #gitHost(fields: Fields, type: GitHostDestination["type"]): Omit<GitHostDestination, "name"> {
    const logins = type === "github" ? ["tokenFile", "app"] : ["tokenFile"];
    fields.allowOnly([...COMMON_KEYS, "url", ...logins, "repositories"], `a ${type} destination`);
    const { origin, pathname, search, hostname } = urlIn(fields);
    if (search) throw fields.error('"url" is the base of the API, and cannot have a query', "url");
    if (hostname === "github.com")
      throw fields.error('"url" is the base of the API; write https://api.github.com', "url");
    const base = origin + pathname.replace(/\/+$/, "");
    const url = /\/api\/v\d$/.test(base) ? base : base + API_PATHS[type];
    return { type, url, login: this.#login(fields, oneOf(fields, logins)), repositories: repositoriesIn(fields) };
  }

  #login(fields: Fields, key: string): GitHostDestination["login"] {
    if (key === "tokenFile") return { tokenFile: this.#secret(fields, key, "token") };
    const app = fields.mapping("app");
    app.allowOnly(["id", "privateKeyFile"]);
    return { app: { id: app.id("id"), privateKeyFile: this.#secret(app, "privateKeyFile", "privateKey") } };
  }

  #chat(fields: Fields, type: ChatDestination["type"]): Omit<ChatDestination, "name"> {
    if (fields.has("url"))
      throw fields.error(`a chat's address is a secret; put it in a file, and give "urlFile"`, "url");
    fields.allowOnly([...COMMON_KEYS, "urlFile", "reasons", "repositories"], `a ${type} destination`);
    return {
      type,
      urlFile: this.#secret(fields, "urlFile", "url"),
      reasons: fields.has("reasons") ? reasonsIn(fields) : DEFAULT_REASONS,
      repositories: fields.has("repositories") ? repositoriesIn(fields) : undefined,
    };
  }

  #webhook(fields: Fields): Omit<WebhookDestination, "name"> {
    fields.allowOnly([...COMMON_KEYS, "url", "urlFile", "secretFile"], "a webhook destination");
    const url =
      oneOf(fields, ["url", "urlFile"]) === "url" ? urlIn(fields).href : this.#secret(fields, "urlFile", "url");
    return { type: "webhook", url, secretFile: this.#secret(fields, "secretFile", "signingKeys") };
  }

  #secret(fields: Fields, key: string, holds: SecretFile["holds"]): SecretFile {
    const text = fields.text(key);
    // What is not plainly a path may be the secret itself, pasted in the wrong place.
    const name = /^\.{0,2}\/[\w./ -]+$/.test(text) ? `the ${key} ${text}` : `the ${key}`;
    const file = { path: resolve(this.#folder, text), holds, name };
    this.secrets.push({ file, place: fields.placeOf(key) });
    return file;
  }
}

function oneOf(fields: Fields, keys: readonly string[]): string {
  const [key, second] = keys.filter((each) => fields.has(each));
  if (second) throw fields.error(`give "${key}" or "${second}", not both`, second);
  if (!key) throw fields.error(`this destination needs ${keys.map((each) => `"${each}"`).join(" or ")}; add it`);
  return key;
}

function nameIn(fields: Fields, key: string): string {
  const name = fields.text(key);
  if (/^[a-z\d][\w.-]{0,62}$/i.test(name)) return name;
  throw fields.error(`"${key}" must be up to 63 letters, digits and -_. that start with a letter or a digit`, key);
}

function urlIn(fields: Fields): URL {
  const text = fields.text("url");
  if (!isHttpUrl(text)) throw fields.error('"url" must be an address that starts with https:// or http://', "url");
  const url = new URL(text);
  if (url.username || url.password) throw fields.error('"url" has a login in it; secrets belong in files', "url");
  return url;
}

function repositoriesIn(fields: Fields): Repository[] {
  return fields.texts("repositories").map((text, index) => {
    const repository = parseRepository(text);
    if (repository) return repository;
    const shape = "write a repository or a prefix, such as https://github.com/acme/, with no wildcard";
    throw fields.error(`this is not the URL of a repository; ${shape}`, "repositories", index);
  });
}

function reasonsIn(fields: Fields): string[] {
  const all = Object.keys(STATUS_OF);
  return fields.texts("reasons").map((text, index) => {
    const reason = all.find((each) => each.toLowerCase() === text.toLowerCase());
    if (!reason) throw fields.error(`each of "reasons" must be one of ${all.join(", ")}`, "reasons", index);
    return reason;
  });
}

function syncsIn(syncs: Fields): Pick<Destination, "namespaces" | "selector"> {
  syncs.allowOnly(["namespaces", "selector"]);
  const namespaces = syncs.has("namespaces") ? syncs.texts("namespaces") : undefined;
  const bad = namespaces?.findIndex((namespace) => !isDNS1123Label(namespace)) ?? -1;
  if (bad >= 0) throw syncs.error("this is not a namespace's name; for all, leave the list out", "namespaces", bad);
  const selector = syncs.has("selector") ? syncs.text("selector") : "";
  try {
    return { namespaces, selector: parseLabelSelector(selector) };
  } catch (error) {
    throw syncs.error(messageOf(error), "selector");
  }
}

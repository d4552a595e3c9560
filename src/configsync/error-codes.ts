// Every error code of Config Sync 1.24, and what it means for a commit. docs/sync-errors.md gives the reasons.

/**
 * fatal: the commit cannot be applied, or an object of it was not.
 * transient: the reconciler stopped before the apply, and starts again by itself.
 * dependencyWait: the applier skipped some objects until those that they depend on are ready, and will retry.
 * unknownKind: the objects of a kind that the cluster does not serve were left out, and the rest is applied.
 * note: everything is applied.
 */
export type ErrorClass = "fatal" | "transient" | "dependencyWait" | "unknownKind" | "note";

export interface ErrorCode {
  readonly class: ErrorClass;
  /** The sections of the status in which it has that class. Config Sync puts it in no other, so there it is fatal. */
  readonly sections?: readonly string[];
  /** For a note, the words that come before the names of its objects. */
  readonly note?: string;
}

const FATAL: ErrorCode = { class: "fatal" };

const allFatal = (codes: string): [string, ErrorCode][] => codes.split(" ").map((code) => [code, FATAL]);

export const ERROR_CODES: ReadonlyMap<string, ErrorCode> = new Map([
  ["1021", { class: "unknownKind", sections: ["source"] }],
  ["1067", { class: "note", sections: ["source"], note: "Config Sync cannot record the declared fields of" }],
  ["2005", { class: "note", sections: ["sync"], note: "Config Sync is fighting another writer over" }],
  // The applier gives every failure this code, so errors.ts also requires the wording of a wait.
  ["2009", { class: "dependencyWait", sections: ["sync"] }],
  ["2016", { class: "transient", sections: ["source", "rendering"] }],

  // The source cannot be fetched, read or parsed.
  ...allFatal("1006 1054 2001 2003 2004 2010"),
  // Rendering failed.
  ...allFatal("1068 2015"),
  // An object is invalid.
  ...allFatal("1005 1010 1011 1029 1031 1034 1036 1043 1045 1047 1048 1050 1052 1053 1056 1057 1058 1061 1065 1069"),
  // A cluster or namespace selector is invalid, or cannot be evaluated.
  ...allFatal("1004 1013 1014 1066 2017"),
  // The source breaks a rule of the hierarchical format.
  ...allFatal("1003 1007 1009 1017 1019 1020 1027 1032 1038 1039 1041 1042 1044 1046 1055 2012"),
  // Another sync manages an object; the commit would prune every Namespace; a kind went away after its apply.
  ...allFatal("1060 2006 2008"),
  // A request to the API server failed or was refused.
  ...allFatal("2002 2013"),
  // A bug in Config Sync, or an error with no code of its own.
  ...allFatal("9998 9999"),
  // Only `nomos vet` or the reconciler's log shows these.
  ...allFatal("1064 1070 2014"),
]);

/** A code that is not in the table is fatal. */
export function classOf(code: string, section: string): ErrorClass {
  const known = ERROR_CODES.get(code);
  return known?.sections?.includes(section) ? known.class : "fatal";
}

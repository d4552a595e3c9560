type LogMethod = (fields: Record<string, unknown>, message: string) => void;

/** The part of a structured logger that the engine uses. Fields never hold credentials or an object's data. */
export interface Log {
  readonly debug: LogMethod;
  readonly info: LogMethod;
  readonly warn: LogMethod;
  readonly error: LogMethod;
}

const ignore: LogMethod = () => {};

export const silent: Log = { debug: ignore, info: ignore, warn: ignore, error: ignore };

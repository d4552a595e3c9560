/** An error that the user can fix. Its message is one line that names the cause and the fix. */
export class UserError extends Error {
  override readonly name: string = "UserError";
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Also true of an error that quotes one. */
export function isStackOverflow(error: unknown): boolean {
  return messageOf(error).endsWith("Maximum call stack size exceeded");
}

// The values of the flags that command.ts declares, once they are parsed.

export interface NotifyTestFlags {
  readonly notify: string;
  readonly dryRun?: boolean;
  readonly repository?: string;
  readonly commit?: string;
}

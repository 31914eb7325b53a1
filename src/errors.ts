/** Wrong usage or unreadable input: one clear line for the user, and exit code 2. */
export class InputError extends Error {}

const SYSTEM_REASONS: Record<string, string> = {
  ENOENT: 'no such file or directory',
  EACCES: 'permission denied',
  EPERM: 'permission denied',
  EEXIST: 'it already exists',
  EISDIR: 'it is a directory',
  ENOTDIR: 'not a directory',
  ENOSPC: 'no space left on device',
  EROFS: 'read-only file system',
};

export function errorCode(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error ? String(error.code) : undefined;
}

export function reasonOf(error: unknown): string {
  return SYSTEM_REASONS[errorCode(error) ?? ''] ?? (error instanceof Error ? error.message : String(error));
}

export function inUnits(bytes: number) {
  return bytes < 2 ** 30 ? `${(bytes / 2 ** 20).toFixed(1)} MB` : `${(bytes / 2 ** 30).toFixed(1)} GB`;
}

/**
 * How much one checkpoint may record, given the room that is left under a limit. It may always record a little, so
 * that edits to source files are still reviewed while the room is used up.
 */
export function checkpointRoom(room: number) {
  // A recorded file is stored twice, in the sandbox and in the database, and those often share a disk.
  return Math.max(2 * 2 ** 20, Math.floor(room / 2));
}

const MB = 1024 * 1024;

/** The largest file that the file tools open and a checkpoint records. Both sides hold such a file in memory. */
export const MAX_FILE_BYTES = 10 * MB;

/** Of a command's output, this much of the start and this much of the end are kept. */
export const OUTPUT_KEPT_BYTES = 2 * MB;

/** What one checkpoint sends to the server. The rest is listed as left out, and goes with later checkpoints. */
export const MAX_CHECKPOINT_FILES = 5000;
export const MAX_CHECKPOINT_BYTES = 100 * MB;

/** Background jobs that may run at once in one sandbox. */
export const MAX_JOBS = 16;

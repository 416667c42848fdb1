/** The console reads this too, so the file imports nothing. */
export const largestRepairBytes = 16 * 1024 * 1024;

package dev.highwater.soak;

import java.util.function.LongSupplier;

/**
 * The handles on a part's process.
 *
 * @param kill sends SIGKILL, and returns once the process is gone
 * @param restart starts it again on the same data
 */
record Victim(LongSupplier pid, Runnable kill, Runnable restart) {}
